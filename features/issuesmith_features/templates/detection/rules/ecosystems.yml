# Languages and their package managers. docs/templates.md explains the keys.
# A signal's value is the first group of its pattern.

- name: Python
  manifests: [pyproject.toml, setup.cfg, setup.py, requirements.txt, Pipfile, environment.yml]
  suffixes: [py]
  render: python
  trace_name: traceback
  version_lookup: pip show {package}
  runtimes: [{name: Python, command: python --version}]
  package:
    - {file: pyproject.toml, text: '^\[(?:project|tool\.poetry)\].*\n(?:(?:[^\[\n].*)?\n){0,80}?name *= *["'']([\w.-]+)'}
    - {file: setup.cfg, text: '^name *= *([\w.-]+)'}
    - {file: setup.py, text: '(?:^ {0,8}|setup\()name *= *["'']([\w.-]+)["'']'}
  published_package:
    - {readme: '\b(?:pip3? install|uv add|poetry add|conda install)(?: -{1,2}(?:U|upgrade|user|c conda-forge))* ["'']?({name})(?![\w./-])'}
    - {readme: '(?:pypi\.(?:python\.)?org/(?:project|pypi)|shields\.io/pypi/v|badge\.fury\.io/py)/({name})(?![\w-])'}
  command_tables:
    - {file: pyproject.toml, text: '^\[(?:project|tool\.poetry)\.scripts\].*\n((?:(?:[^\[\n].*)?\n){0,20})'}
    - {file: pyproject.toml, text: '^scripts(?:\.| *= *\{)(.{1,300})'}
    - {file: setup.py, text: 'console_scripts["'']: *\[([^\]]{1,600})'}
    - {file: setup.cfg, text: '^console_scripts *=((?:\n[ \t].*){1,20})'}
  requires:
    - {file: pyproject.toml, text: '^(?:requires-python|python) *= *["'']([^"''\n]{1,40})'}
    - {file: 'setup.{py,cfg}', text: 'python_requires *= *["'']?([>~][=\d., <!*]{2,80})'}
  entry_points: ['{,src/}{name}/cli.py', '{,src/}{name}/main.py', '{,src/}{name}/__main__.py']

- name: Deno
  manifests: [deno.json, deno.jsonc]
  suffixes: [ts]
  render: typescript
  runtimes: [{name: Deno, command: deno --version}]

- name: Node.js
  manifests: [package.json]
  suffixes: [js, mjs, cjs, ts, jsx, tsx, vue, svelte]
  render: javascript
  version_lookup: npm ls {package}
  runtimes: [{name: Node.js, command: node --version}]
  package:
    - {file: package.json, text: '\A(?![\s\S]*"private": *true)[\s\S]{0,2000}?"name": *"([@\w./-]+)"'}
  published_package:
    - {readme: '\b(?:npm (?:i|install|add)|(?:yarn|pnpm|bun) add)(?: -{1,2}[\w-]{1,12}){0,3} ({name})(?![\w./-])'}
    - {readme: '(?:npmjs\.(?:com|org)/package|shields\.io/npm/v)/({name})(?![\w/-])'}
  command_tables: [{file: package.json, text: '"bin": *\{([^}]{1,600})'}]
  command:
    - {file: package.json, text: '\A(?=[\s\S]*"bin": *")[\s\S]{0,2000}?"name": *"(?:@[\w.-]+/)?([\w-]+)"'}
  requires:
    - {file: package.json, text: '"node": *"([>^~\d][^"\n]{0,40})"'}
  entry_points: ['{,src/}cli.{js,ts}', 'bin/{name}{,.js}']

- name: Rust
  manifests: [Cargo.toml]
  suffixes: [rs]
  compiled: true
  render: rust
  trace_name: backtrace (set `RUST_BACKTRACE=1`)
  version_lookup: cargo tree --invert {package} --depth 0
  runtimes: [{name: Rust, command: rustc --version}]
  package:
    - {file: Cargo.toml, text: '^\[package\].*\n(?:(?:[^\[\n].*)?\n){0,60}?name *= *"([\w-]+)'}
  command:
    - {file: Cargo.toml, text: '^\[\[bin\]\].*\n(?:[^\[\n].*\n){0,6}?name *= *"([\w-]+)'}
    - {file: Cargo.toml, text: '^\[package\].*\n(?:(?:[^\[\n].*)?\n){0,60}?name *= *"([\w-]++)(?=[\s\S]{0,5000}^clap\b)'}
  requires:
    - {file: Cargo.toml, text: '^rust-version *= *"([\d.]+)'}
  entry_points: ['src/{cli,args,cli/mod}.rs', src/main.rs]

- name: Go
  manifests: [go.mod]
  suffixes: [go]
  compiled: true
  render: go
  version_lookup: go list -m {package}
  runtimes: [{name: Go, command: go version}]
  package: [{file: go.mod, text: '^module ([\w./-]+)'}]
  command: [{readme: '\bgo install \S{1,80}/({name})(?:/v\d+)?@'}]
  requires: [{file: go.mod, text: '^go ([\d.]+)'}]
  entry_points: ['cmd/root.go', 'cmd/{name}/main.go', main.go]

- name: Kotlin
  manifests: [build.gradle.kts, settings.gradle.kts]
  suffixes: [kt]
  render: kotlin
  runtimes: [{name: Kotlin}, {name: Java, command: java -version}]

- name: Java
  manifests: [pom.xml, build.gradle, settings.gradle, build.gradle.kts, settings.gradle.kts]
  suffixes: [java]
  render: java
  runtimes: [{name: Java, command: java -version}]
  requires:
    - {file: pom.xml, text: '<(?:maven\.compiler\.(?:release|source)|java\.version)>([\d.]+)<'}
    - {file: 'build.gradle{,.kts}', text: 'sourceCompatibility *= *["'']?(?:JavaVersion\.VERSION_(?:1_)?)?([\d.]+)'}

- name: Scala
  manifests: [build.sbt, build.mill, build.sc]
  suffixes: [scala]
  render: scala
  runtimes: [{name: Scala}, {name: Java, command: java -version}]

- name: Clojure
  manifests: [deps.edn, project.clj]
  suffixes: [clj, cljs, cljc]
  render: clojure
  runtimes: [{name: Clojure}, {name: Java, command: java -version}]

- name: .NET
  manifests: ['*.csproj', '*.fsproj', Directory.Build.props, global.json]
  markers: ['*.sln', '*.slnx']
  suffixes: [cs, fs, vb]
  render: csharp
  runtimes: [{name: .NET, hint: 'The target framework, such as `net8.0`.'}]

- name: PowerShell
  manifests: ['*.psd1']
  suffixes: [ps1, psm1]
  render: powershell
  runtimes: [{name: PowerShell, command: $PSVersionTable.PSVersion}]
  requires: [{file: '*.psd1', text: '^[ \t]{0,8}PowerShellVersion {0,20}= *["'']([\d.]+)'}]

- name: Ruby
  manifests: ['*.gemspec', Gemfile]
  suffixes: [rb]
  render: ruby
  trace_name: backtrace
  version_lookup: gem list --exact {package}
  runtimes: [{name: Ruby, command: ruby --version}]
  package: [{file: '*.gemspec', text: '\.name {0,30}= *["'']([\w-]+)["'']'}]
  command: [{file: '*.gemspec', text: '\.executables {0,30}(?:=|<<) *(?:%w[\[(]|\[?["''])([\w-]+)'}]
  requires: [{file: '*.gemspec', text: 'required_ruby_version.{0,40}?["'']([>~][^"''\n]{1,20})'}]

- name: PHP
  manifests: [composer.json]
  suffixes: [php]
  render: php
  version_lookup: composer show {package}
  runtimes: [{name: PHP, command: php --version}]
  package: [{file: composer.json, text: '"name" ?: *"([\w.-]+/[\w.-]+)"'}]
  command: [{file: composer.json, text: '"bin": *\[\s{0,20}"(?:bin/)?([\w-]+)"'}]
  requires: [{file: composer.json, text: '"require" ?: *\{[^}]{0,3000}"php" ?: *"([^"\n]{1,40})"'}]

- name: Swift
  manifests: [Package.swift, '*.podspec']
  markers: ['*.xcodeproj/', '*.xcworkspace/']
  suffixes: [swift, m]
  compiled: true
  render: swift
  runtimes: [{name: Swift, command: swift --version}, {name: Xcode, command: xcodebuild -version}]
  requires: [{file: Package.swift, text: 'swift-tools-version: ?([\d.]+)'}]

- name: Dart
  manifests: [pubspec.yaml]
  suffixes: [dart]
  compiled: true
  render: dart
  runtimes: [{name: Dart, command: dart --version}]
  requires: [{file: pubspec.yaml, text: '^ {1,4}sdk: *["'']?([>^][^"''\n#]{1,30})'}]

- name: Elixir
  manifests: [mix.exs]
  suffixes: [ex, exs]
  render: elixir
  version_lookup: mix deps
  runtimes: [{name: Elixir, command: elixir --version}, {name: Erlang/OTP, hint: '`elixir --version` shows it too.'}]
  package: [{file: mix.exs, text: '\bapp: :(\w+)'}]
  requires: [{file: mix.exs, text: '\belixir: "([^"\n]{1,30})"'}]

- name: Erlang
  manifests: [rebar.config]
  suffixes: [erl]
  render: erlang
  runtimes: [{name: Erlang/OTP}]
  requires: [{file: rebar.config, text: 'minimum_otp_vsn, *"([\d.]+)'}]

- name: Gleam
  manifests: [gleam.toml]
  suffixes: [gleam]
  runtimes: [{name: Gleam, command: gleam --version}]

- name: Haskell
  manifests: ['*.cabal', package.yaml]
  markers: [stack.yaml, cabal.project]
  suffixes: [hs]
  compiled: true
  render: haskell
  runtimes: [{name: GHC, command: ghc --version}]
  command: [{file: '*.cabal', text: '^executable ([\w-]+)'}]

- name: OCaml
  manifests: [dune-project, '*.opam']
  suffixes: [ml]
  compiled: true
  render: ocaml
  runtimes: [{name: OCaml, command: ocaml -version}]

- name: R
  manifests: [DESCRIPTION]
  suffixes: [r, rmd]
  render: r
  trace_name: traceback
  version_lookup: packageVersion("{package}")
  runtimes: [{name: R, command: R.version.string}]
  package: [{file: DESCRIPTION, text: '^Package: ([\w.]+)'}]
  requires: [{file: DESCRIPTION, text: '\bR \((>= ?[\d.]+)\)'}]

- name: Julia
  manifests: [Project.toml]
  suffixes: [jl]
  render: julia
  version_lookup: using Pkg; Pkg.status("{package}")
  runtimes: [{name: Julia, command: julia --version}]
  package: [{file: Project.toml, text: '^name *= *"(\w+)"'}]
  requires: [{file: Project.toml, text: '^julia *= *"([\d.]+)"'}]

- name: Lua
  manifests: ['*.rockspec']
  suffixes: [lua]
  render: lua
  runtimes: [{name: Lua, command: lua -v}]

- name: Perl
  manifests: [Makefile.PL, Build.PL, cpanfile, dist.ini]
  suffixes: [pm, pl]
  render: perl
  runtimes: [{name: Perl, command: perl -v}]

- name: Zig
  manifests: [build.zig.zon, build.zig]
  suffixes: [zig]
  compiled: true
  render: zig
  runtimes: [{name: Zig, command: zig version}]
  requires: [{file: build.zig.zon, text: 'minimum_zig_version *= *"([\d.]+)'}]

- name: Nim
  manifests: ['*.nimble']
  suffixes: [nim]
  compiled: true
  render: nim
  runtimes: [{name: Nim, command: nim --version}]

- name: Crystal
  manifests: [shard.yml]
  suffixes: [cr]
  compiled: true
  render: crystal
  runtimes: [{name: Crystal, command: crystal --version}]

- name: D
  manifests: [dub.json, dub.sdl]
  suffixes: [d]
  compiled: true
  render: d
  runtimes: [{name: Compiler}]

- name: Fortran
  manifests: [fpm.toml]
  suffixes: [f90]
  compiled: true
  runtimes: [{name: Compiler}]

- name: C or C++
  manifests: [CMakeLists.txt, meson.build, configure.ac, conanfile.py, vcpkg.json, xmake.lua]
  suffixes: [c, cc, cpp, cxx, h, hpp]
  compiled: true
  render: cpp
  runtimes: [{name: Compiler, hint: 'Name the compiler too: GCC, Clang or MSVC.'}]
  entry_points: ['{,src/}main.{c,cpp}']

- name: Solidity
  manifests: [foundry.toml]
  suffixes: [sol]
  render: solidity
  runtimes: [{name: Solidity}]

- name: Shell
  manifests: []
  suffixes: [sh, bash, zsh, fish]
  render: shell
  runtimes: [{name: Shell, hint: 'Name the shell too: Bash, Zsh or fish.'}]
