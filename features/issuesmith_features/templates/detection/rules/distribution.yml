# Install methods and platforms. An entry applies if any of its signals matches.
# `{name}` expands to the names of the repository, its package and its command.

install_methods:
  - {name: pip, signals: [{readme: '\bpip3? install .{0,40}{name}'}]}
  - {name: pipx, signals: [{readme: '\bpipx (install|run) .{0,40}{name}'}]}
  - {name: uv, signals: [{readme: '\b(uv tool install|uvx) .{0,40}{name}'}]}
  - {name: conda, signals: [{readme: '\b(conda|mamba) install .{0,40}{name}'}]}
  - {name: npm, signals: [{readme: '\b(npm (i|install)|npx) .{0,40}{name}'}]}
  - {name: Cargo, signals: [{readme: '\bcargo b?install .{0,40}{name}'}]}
  - {name: go install, signals: [{readme: '\bgo install .{0,60}{name}'}]}
  - {name: RubyGems, signals: [{readme: '\bgem install .{0,20}{name}'}]}
  - {name: Composer, signals: [{readme: '\bcomposer (global )?require .{0,40}{name}'}]}
  - {name: dotnet tool, signals: [{readme: '\bdotnet tool install '}]}
  - {name: Homebrew, signals: [{readme: '\bbrew install .{0,40}{name}'}]}
  - {name: MacPorts, signals: [{readme: '\bport install .{0,20}{name}'}]}
  - name: Linux distribution package
    signals:
      - {readme: '\b((apt|apt-get|dnf|yum|zypper|apk) (install|add)|(pacman|yay|paru) -S\w*) (-\S+ ){0,3}{name}(?![\w-])'}
      - {readme: 'repology\.org/|aur\.archlinux\.org/packages'}
  - {name: Nix, signals: [{readme: '\b(nix-env|nix (run|profile|shell)|nix-shell) .{0,50}{name}'}]}
  - {name: Snap, signals: [{readme: '\bsnap install .{0,20}{name}|snapcraft\.io/{name}'}, {path: '{,snap/}snapcraft.yaml'}]}
  - {name: Flatpak, signals: [{readme: 'flatpak install |flathub\.org/(\w+/)?apps'}]}
  - {name: AppImage, signals: [{readme: '\bappimage\b'}]}
  - {name: WinGet, signals: [{readme: '\bwinget install .{0,40}{name}'}]}
  - {name: Scoop, signals: [{readme: '\bscoop install .{0,20}{name}'}]}
  - {name: Chocolatey, signals: [{readme: '\bchoco install .{0,20}{name}'}]}
  - {name: Microsoft Store, signals: [{readme: 'apps\.microsoft\.com|microsoft\.com/store'}]}
  - {name: App Store, signals: [{readme: '(apps|itunes)\.apple\.com'}]}
  - {name: TestFlight, signals: [{readme: 'testflight\.apple\.com'}]}
  - {name: Google Play, signals: [{readme: 'play\.google\.com/store/apps'}]}
  - {name: F-Droid, signals: [{readme: 'f-droid\.org/(\w+/)?(packages|app)'}]}
  - name: Docker
    signals:
      - {readme: '\b(docker|podman) (run|pull) .{0,200}{name}|docker[ -]compose up|(hub\.docker\.com/r|docker/pulls)/'}
  - {name: Helm, signals: [{readme: '\bhelm (install|upgrade|repo add) '}, {path: '{,deploy/}{charts,helm}/{,*/}Chart.yaml'}]}
  - {name: Install script, signals: [{readme: '\b(curl|wget|irm) .{0,80}{name}.{0,80}\| ?(sudo )?(sh|bash|iex)\b'}]}
  - name: Download from a release
    signals: [{readme: '{name}/releases(?=/latest|/download|\))'}, {path: '{,*/}{.,}goreleaser.{yml,yaml}'}]
  - {name: Built from source, signals: [{readme: '\bfrom (the )?source\b|git clone .{0,80}{name}'}]}

# `example` is the placeholder of the operating system field. An app runs only on a platform if
# that platform alone matches `exclusive_signals`, and no `portable` signal matches.
platforms:
  - name: Android
    example: Android 15
    signals: [{about: '\bandroid\b'}, &android {path: '{,app/}android/'}]
    exclusive_signals: [*android, {path: '{settings.gradle,settings.gradle.kts,app/build.gradle,app/build.gradle.kts}'}]
  - name: iOS
    example: iOS 18
    signals: [{about: '\b(ios|iphone)\b'}, &ios {path: '{,app/}{ios,iosApp}/'}]
    exclusive_signals: [*ios, {path: '{*.xcodeproj/,Package.swift,*.podspec}'}, {about: '\b(ios|multiplatform)\b'}]
  - name: Linux
    example: Ubuntu 24.04
    signals: [{readme: '\b(linux|ubuntu|debian|fedora)\b'}, {path: '{,app/}linux/'}]
  - name: macOS
    example: macOS 15
    signals: [{readme: '\b(macos|mac os|os x|osx)\b'}, {path: '{,app/}macos/'}]
    exclusive_signals: [{path: '*.xcodeproj/'}]
  - name: Windows
    example: Windows 11
    signals: [{readme: '\b(?-i:Windows)\b'}, {path: '{,app/}windows/'}]
    exclusive_signals: [{path: '{,*/,*/*/}App.xaml'}]
portable: [{about: '\b(linux|cross.?platform)\b'}, {path: '{CMakeLists.txt,Cargo.toml,package.json,pubspec.yaml,go.mod,pyproject.toml,meson.build,pom.xml,**/*.axaml}'}]

# Files that are read besides the README and the ecosystems' manifests.
other_manifests: [manifest.json, Chart.yaml, Dockerfile]
desktop_entries: ['{,*/,*/*/}*.desktop']
manual_pages: ['{,man/,doc/,docs/,man/man1/}{name}.1{,.in,.md,.scd}']
guides: ['{,.github/,docs/}contributing.{md,rst}', '{,docs/,doc/}troubleshooting.{md,mdx,rst}', '{,.github/,docs/}support.{md,rst}']

# Signals that extract the project's own commands.
version_commands:
  - {readme: '(?:^[ \t]{0,8}|[`$>] ?)((?-i:{name}) --version)(?:`|[ \t]*$| +#)'}
usage_lines:
  - {readme: '^[ \t]{0,8}(?:usage:\s{1,8}|\$ )((?-i:{name})) [-\[<\w]'}
  - {file: '*.1{,.in}', text: '^\.B ((?-i:{name}))$'}
# Declarations of a `--version` flag that takes no value.
version_flags:
  - {file: '*.py', text: '["'']--version["''],[^()]{0,100}action=["'']version["'']|^@(click\.)?version_option\((?![^()]{0,100}["'']-)'}
  - {file: '*.rs', text: '\A(?![\s\S]*disable_version_flag)[\s\S]*?^#\[(command|clap)\((?:[^\]]{0,300},)?\s{0,20}version *[,)=]'}
  - {file: '*.go', text: 'cobra\.Command\{[^}]{0,600}\sVersion:|\.Bool(Var)?P?\((&[\w.]{1,40}, )?"version"'}
  - {file: '*.{js,ts}', text: '^[ \t]{0,8}(program)?\.version\([\w.]{0,40}version\)'}
  - {file: '*.{c,cpp}', text: '\{ ?"version", {1,20}no_argument'}
  - {file: '*.rs', text: '^ {4,12}\.version\((clap::)?(crate_version!|env!\("CARGO_PKG_VERSION)'}
  - {readme: '^[ \t|*`-]{0,12}(?:\w[`,/ |]{1,5})?--version[`*]{0,2}(?:[,/] ?-\w)?[\s|:]{1,40}(?:print|show|display|output)\w{0,2} [\w'' ]{0,30}version'}
  - {file: '*.1{,.*}', text: '\\?-\\?-version(\\f[RP]|["*`]){0,2}\s{1,8}(?:print|show|display|output)\w{0,2} [\w'' ]{0,30}version'}
diagnostics_commands:
  - {readme: '(?:^[ \t]{0,8}|[`$>] ?)((?:python3? -m |npx )?(?-i:{name}) (?:--)?(?:doctor|diagnostics|debug-?info|envinfo))(?:`|[ \t]*$| +#)'}
  - {readme: '(:checkhealth {name}(?![\w.-])|python3? -m {name}[\w.]{0,30}\.collect_env|\b{name}\.show_versions\(\))'}
