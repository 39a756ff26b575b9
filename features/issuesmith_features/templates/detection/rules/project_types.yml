# Project types. The total weight of a type's matching signals is one input of the classifier,
# which should be retrained after a change here.
# docs/templates.md explains the keys. `fields` names entries of planning/catalog/fields.yml.

# Extensions of another program

- &plugin
  id: vscode-extension
  name: a VS Code extension
  version_label: Extension version
  fields: [steps-ui, os, config, screenshots]
  feature_fields: [mockup]
  dependencies: [{name: VS Code, command: code --version}]
  version_hint: The Extensions view shows it.
  logs_hint: Open View > Output and choose this extension's channel.
  signals:
    - {file: package.json, text: '"engines": *\{[^}]{0,200}"vscode"', weight: 12}
    - {path: .vscodeignore, weight: 8}

- <<: *plugin
  id: jetbrains-plugin
  name: a JetBrains plugin
  version_label: Plugin version
  dependencies: [{name: IDE, hint: 'Name the IDE too; Help > About shows both.'}]
  version_hint: Settings > Plugins shows it.
  logs_hint: The Help menu opens the directory that holds `idea.log`.
  signals:
    - {path: '{,src/main/}resources/META-INF/plugin.xml', weight: 8}
    - {file: 'build.gradle{,.kts}', text: 'org\.jetbrains\.intellij|intellijPlatform', weight: 10}
    - {readme: 'plugins\.jetbrains\.com/plugin/\d+-{name}', weight: 5}

- <<: *plugin
  id: obsidian-plugin
  name: an Obsidian plugin
  version_label: Plugin version
  dependencies: [{name: Obsidian}]
  version_hint: Settings > Community plugins shows it.
  logs_hint: Errors appear in the developer console.
  signals: [{file: manifest.json, text: '"minAppVersion"', weight: 12}, {file: package.json, text: '"obsidian":', weight: 8}]

- &editor
  id: neovim-plugin
  name: a Neovim plugin
  fields: [steps-editor, os, minimal-config]
  dependencies: [{name: Neovim, command: nvim --version}]
  version_hint: The tag or commit that your plugin manager shows.
  logs_hint: '`:messages` shows recent errors.'
  signals:
    - {path: '{lua/*/,lua/*.lua}', weight: 3}
    - {path: '{plugin/*.lua,doc/*.txt}', weight: 2}
    - {path: 'lua/{name}/init.lua', weight: 3}
    - {name: '\bnvim\b', weight: 6}
    - {about: '\b(neovim|nvim)\b', weight: 2}

- <<: *editor
  id: vim-plugin
  name: a Vim plugin
  dependencies: [{name: Vim or Neovim, hint: '`:version` shows it.'}]
  signals:
    - {path: '{plugin,autoload,ftplugin,syntax,colors}/*.vim', weight: 3}
    - {name: '\bvim\b', weight: 5}
    - {about: '\bvim\b', weight: 3}

- <<: *editor
  id: emacs-package
  name: an Emacs package
  dependencies: [{name: Emacs, command: M-x emacs-version}]
  version_hint: '`M-x describe-package` shows it.'
  logs_hint: '`M-x toggle-debug-on-error` gives a backtrace.'
  signals: [{path: '{,lisp/}{name}{,.el}.el', weight: 8}, {path: '{Cask,Eask}', weight: 4}, {name: '\.el$|emacs', weight: 5}]

- id: shell-plugin
  name: a shell plugin
  fields: [steps-command, os, terminal, config]
  signals:
    - {path: '{*.plugin.zsh,plugins/*/*.plugin.zsh,*.zsh-theme,*.tmux,functions/*.fish}', weight: 6}
    - {about: '\b(zsh|fish|tmux|bash) (plugin|theme|prompt)|\b(plugin|theme) for (zsh|fish|tmux)', weight: 4}

- id: browser-extension
  name: a browser extension
  version_label: Extension version
  fields: [steps-page, browser-os, screenshots, logs-browser]
  feature_fields: [mockup]
  version_hint: Your browser's extensions page shows it.
  signals:
    - {file: manifest.json, text: '"manifest_version"', weight: 9}
    - {file: manifest.json, text: '"launch": *\{', weight: -9}  # A site's entry in Chrome's store.
    - {file: package.json, text: '"(web-ext|wxt|plasmo|webextension-polyfill|@types/chrome)"', weight: 4}
    - {readme: 'addons\.mozilla\.org/|chrome(webstore\.google\.com|\.google\.com/webstore)', weight: 3}
    - {about: '\b(browser|chrome|firefox|web) ?(extension|add-?on)\b|\buserscript', weight: 5}

- id: home-assistant-integration
  name: a Home Assistant integration
  version_label: Integration version
  fields: [steps-ui, device, config]
  dependencies: [{name: Home Assistant, hint: Settings > About shows it.}]
  logs_hint: Enable debug logging on the integration's page first.
  signals: [{path: 'custom_components/*/', weight: 12}, {path: hacs.json, weight: 8}]

- id: wordpress-plugin
  name: a WordPress plugin or theme
  fields: [steps-ui, browser, screenshots]
  feature_fields: [mockup]
  dependencies: [{name: WordPress, hint: Tools > Site Health > Info shows it.}, {name: PHP}]
  signals:
    - {readme: '^\W{0,4}Tested up to:', weight: 10}
    - {file: composer.json, text: '"wordpress-(plugin|theme)"', weight: 10}
    - {about: '\bwordpress (plugin|theme)|(plugin|theme) for wordpress', weight: 7}

- id: minecraft-mod
  name: a Minecraft mod or plugin
  fields: [steps-ui, plugins, screenshots]
  dependencies: [{name: Minecraft}, {name: Mod loader or server}]
  logs_hint: Paste `logs/latest.log` and any crash report.
  signals:
    - {path: '**/resources/{fabric.mod.json,paper-plugin.yml,plugin.yml}', weight: 8}
    - {about: '\bminecraft\b.{0,60}\b(mod|plugin)\b|\b(mod|plugin)\b.{0,60}\bminecraft', weight: 7}

- &engine
  id: unity-package
  name: a Unity package
  fields: [steps-project, os, screenshots]
  dependencies: [{name: Unity}]
  signals: [{file: package.json, text: '"unity": *"', weight: 12}, {about: '\bfor unity(3d)?\b', weight: 6}]

- <<: *engine
  id: godot-addon
  name: a Godot add-on
  dependencies: [{name: Godot}]
  signals: [{path: 'addons/*/plugin.cfg', weight: 6}, {about: '\bfor godot\b|godot.{0,12}(add-?on|plugin)', weight: 6}]

- <<: *engine
  id: blender-addon
  name: a Blender add-on
  dependencies: [{name: Blender}]
  signals: [{path: '{,*/}blender_manifest.toml', weight: 10}, {about: 'blender add-?on|add-?on for blender', weight: 7}]

- <<: *plugin
  id: gnome-extension
  name: a GNOME Shell extension
  version_label: Extension version
  dependencies: [{name: GNOME Shell, command: gnome-shell --version}]
  version_hint: The Extensions app shows it.
  logs_hint: ''
  signals: [{path: '{,*/}{extension.js,metadata.json}', weight: 2}, {readme: 'extensions\.gnome\.org/extension', weight: 6}, {about: 'gnome[ -]shell extension|extension for (the )?gnome', weight: 9}]

# Infrastructure

- id: github-action
  name: a GitHub Action
  version_label: Action version
  fields: [steps-workflow, runner]
  version_hint: The tag or commit after the action's name in `uses`.
  logs_hint: Re-run the job with debug logging, or link to a public run.
  signals:
    - {path: 'action.{yml,yaml}', weight: 4}
    - {name: '\bactions?\b|^setup-', weight: 5}
    - {about: '\b(github|this) action\b(?!s)', weight: 4}
    - {file: package.json, text: '"@actions/core"', weight: 4}

- id: helm-chart
  name: a Helm chart
  fields: [steps-command, values]
  dependencies: [{name: Kubernetes, command: kubectl version}, {name: Helm, command: helm version --short}]
  version_label: Chart version
  version_hint: '`helm list` shows it in the CHART column.'
  components: {label: Chart, path: '{,*/}*/Chart.yaml'}
  signals:
    - {path: Chart.yaml, weight: 10}
    - {path: '*/{,*/}Chart.yaml', weight: 3}
    - {name: '\b(helm|charts)\b', weight: 3}
    - {about: '\bhelm charts?\b', weight: 3}

- id: kubernetes-operator
  name: a Kubernetes operator
  fields: [steps-server, manifests, install]
  dependencies: [{name: Kubernetes, command: kubectl version}]
  version_hint: The tag of the image that is running.
  logs_hint: '`kubectl logs` on the controller''s pod prints them.'
  signals:
    - {file: go.mod, text: 'sigs\.k8s\.io/controller-runtime v\S+$', weight: 4}
    - {path: '{config/crd/,PROJECT}', weight: 4}
    - {name: '-(operator|controller)$', weight: 4}
    - {about: '(kubernetes|k8s).{0,40}\b(operator|controller|add-?on)|\b(operator|controller)\b.{0,40}(kubernetes|k8s)', weight: 6}

- &terraform
  id: terraform-provider
  name: a Terraform provider
  fields: [steps-terraform]
  dependencies: [{name: Terraform, command: terraform version}]
  version_label: Provider version
  version_hint: '`terraform version` lists it.'
  logs_hint: Run with `TF_LOG=DEBUG` for details.
  signals: [{name: '^terraform-provider-', weight: 14}, {file: go.mod, text: 'terraform-plugin-(sdk|framework)', weight: 6}]

- <<: *terraform
  id: terraform-module
  name: a Terraform module
  dependencies: [{name: Terraform and provider, command: terraform version}]
  version_label: Module version
  version_hint: The `version` or `ref` in your `module` block.
  signals: [{path: '*.tf', weight: 8}, {name: '^terraform-', weight: 3}]

- id: ansible-role
  name: an Ansible role or collection
  fields: [steps-playbook, os]
  dependencies: [{name: Ansible, command: ansible --version}]
  version_hint: '`ansible-galaxy role list` or `ansible-galaxy collection list` shows it.'
  logs_hint: Run the playbook with `-vvv` for details.
  signals: [{path: '{galaxy.yml,tasks/main.yml}', weight: 10}, {name: '^ansible-(role|collection)', weight: 6}]

- id: nix-module
  name: a Nix configuration or module
  fields: [steps-command, os, config]
  dependencies: [{name: Nix, command: nix --version}]
  version_hint: The revision in your lock file or channel.
  signals: [{path: '{module.nix,modules/*.nix}', weight: 5}, {about: '\bnix(os)? (module|flake|configuration|overlay)', weight: 6}]

- id: container-image
  name: a container image
  version_label: Image version
  fields: [steps-server, host, compose]
  dependencies: [{name: Docker or Podman, command: docker --version}]
  version_hint: The image's tag; for `latest`, its digest or the day that you pulled it.
  logs_hint: '`docker logs` with the container''s name prints them.'
  signals:
    - {path: '{Dockerfile,Containerfile}', weight: 2}
    - {name: '^docker-|-docker$', weight: 5}
    - {about: '\b(docker|container) images?\b|\b(containerized|dockerized)\b|\bin a (\w+ )?docker container', weight: 3}

# Hardware

- id: embedded-library
  name: an embedded library
  fallback: library
  fields: [steps-code, board, toolchain, os]
  feature_fields: [usage-code, board]
  logs_hint: Include the serial output.
  signals:
    - {path: '{library.properties,library.json,idf_component.yml,zephyr/module.yml}', weight: 8}
    - {about: '\b(arduino|esp32|esp8266|microcontrollers?|embedded systems|no_std)\b', weight: 3}

- id: firmware
  name: firmware
  fields: [steps-ui, board, config, photos]
  feature_fields: [board]
  version_label: Firmware version
  logs_hint: Include the serial output, if you can capture it.
  signals:
    - {path: '{platformio.ini,sdkconfig.defaults,prj.conf,west.yml,*.ino,*/*.ino,*.ioc}', weight: 6}
    - {about: '\bfirmware\b(?! (update|flash|analysis))', weight: 6}
    - {name: firmware, weight: 4}

# Applications

- id: game
  name: a game
  fields: [steps-ui, os, gpu, screenshots, sample-save]
  signals:
    - {about: '\b(video|strategy|puzzle|platform|arcade|adventure|role-playing|racing|sandbox|board|rhythm|\w+-based) game\b(?! (engine|framework|dev))|\b(roguelike|first-person shooter|(port|clone|remake) of the (\w+ ){0,2}game(?! (engine|framework|of life)))\b', weight: 7}
    - {path: '{project.godot,ProjectSettings/}', weight: 5}
    - {file: '{CMakeLists.txt,meson.build,vcpkg.json}', text: '\b(sdl[23]|sfml|raylib)', weight: 2}
    - {readme: '\b(gameplay|multiplayer|original game|save ?games?)\b', weight: 2}

- id: cross-platform-app
  name: an app for phones and desktops
  platforms: [Android, iOS, Windows, macOS, Linux]
  fields: [steps-ui, os, device, install, screenshots]
  feature_fields: [mockup]
  prerequisites: [{path: '{,app/}{windows,linux,macos,desktopApp}/'}, {path: '{,app/}{android,ios,iosApp}/'}]
  signals:
    - {path: '{,app/}{android/app/,ios/Runner/,lib/main.dart}', weight: 9}
    - {path: 'app/pubspec.yaml', weight: 9}
    - {path: '{,app/}fastlane/', weight: 3}
    - {about: '\b(app|application|client|player)\b', weight: 3}

- id: mobile-app
  name: a mobile app
  platforms: [Android, iOS]
  fields: [steps-ui, os, device, install, screenshots]
  feature_fields: [mockup]
  logs_hint: Add a crash report if you have one.
  signals:
    - {path: '{,app/}{android/app/,ios/Runner/,lib/main.dart}', weight: 6}
    - {path: '{app/build.gradle,app/build.gradle.kts,app/src/main/AndroidManifest.xml}', weight: 4}
    - {file: 'app/build.gradle{,.kts}', text: 'android[.-]?application', weight: 4}
    - {path: '{,app/}fastlane/metadata/', weight: 3}
    - {about: '\b(android|ios|iphone|ipad|phone)\b', weight: 2}
    - {about: '\b(library|sdk|framework|plugin for)\b', weight: -2}
    - {path: '*.xcodeproj/', weight: 1}
    - {readme: 'play\.google\.com/store/apps|f-droid\.org/(\w+/)?packages|apps\.apple\.com|testflight\.apple', weight: 3}
    - {about: '\b(android|ios|iphone|mobile) (app|application|client)\b(?!s)|\b(app|application|client|player|reader)\b.{0,40}\bfor (android|ios|iphone)', weight: 4}
    - {about: '\b(app|application)\b[\s\S]{0,200}\b(swiftui|jetpack compose)\b', weight: 2}
    - {file: package.json, text: '"(expo|react-native) (start|run-android)', weight: 5}

- id: desktop-app
  name: a desktop app
  has_executable: true
  fields: [steps-ui, os, install, screenshots]
  feature_fields: [mockup]
  signals:
    - {file: '*.desktop', text: '^Terminal=true', weight: -6}
    - {about: '\b(terminal(?! emulator)|tui|command[- ]line)\b', weight: -3}
    - {about: '\b(gui|graphical|macos|wayland)\b', weight: 2}
    - {path: '{,*/}{src-tauri/,electron-builder.*,forge.config.*,wails.json}', weight: 8}
    - {file: package.json, text: '"electron(-builder)?":', weight: 6}
    - {path: '**/*.{desktop,desktop.in,metainfo.xml,metainfo.xml.in,appdata.xml,appdata.xml.in}', weight: 4}
    - {file: '{CMakeLists.txt,meson.build}', text: 'find_package\( ?Qt|dependency\(.(gtk|libadwaita)', weight: 3}
    - {file: configure.ac, text: '\bgtk(\+-[23]\.0|4)\b', weight: 2}
    - {file: '{pyproject.toml,setup.py,requirements.txt}', text: '\b(pyqt[56]|pyside[26]|wxpython|pygobject)\b', weight: 2}
    - {file: '*.csproj', text: '<(UseWPF|UseWindowsForms|UseWinUI)>true|>WinExe<', weight: 6}
    - {path: '*.xcodeproj/', weight: 1}
    - {readme: 'flathub\.org/(\w+/)?apps|\.appimage\b|\.dmg\b|brew install --cask|apps\.microsoft\.com', weight: 3}
    - {about: '\b(desktop|macos|mac|windows|gtk|qt|menu ?bar|tray) (app|application|client|utility|software)\b(?!s)|\b(app|application|utility) for (macos|mac|windows|linux)|\bmenu ?bar\b|terminal emulator', weight: 4}

- id: documentation
  name: a documentation site
  is_content: true
  has_releases: false
  signals:
    - {path: '{mkdocs.yml,docusaurus.config.*,_config.yml,book.toml,hugo.toml,hugo.yaml,antora.yml}', weight: 2}
    - {name: '\b(docs?|documentation|website|handbook|book|guide|blog)$|\.(github\.io|org)$', weight: 6}
    - {path: '{content/,book.toml,source/conf.py,SUMMARY.md,src/SUMMARY.md,_posts/}', weight: 3}
    - {about: '\b(documentation|website|handbook) (site )?(for|of)\b(?! (detail|more|usage|all|full|the full))|source (code |files )?(for|of) .{0,40}(site|documentation|book)\b', weight: 3}

- id: collection
  name: a list or a collection of data
  is_content: true
  has_releases: false
  signals: [{name: '^awesome-', weight: 10}, {about: '\b(curated|collaborative) (list|collection)\b', weight: 6}]

- id: site-theme
  name: a site theme
  fields: [steps-page, browser-os, config, screenshots]
  feature_fields: [mockup]
  signals:
    - {path: theme.toml, weight: 8}
    - {about: '\b(hugo|jekyll|hexo|sphinx|mkdocs|zola)( \w+)? theme|theme for (hugo|jekyll|hexo|sphinx|mkdocs|zola)', weight: 8}

- id: web-server
  name: a server with a web interface
  has_executable: true
  fallback: server
  runtime: interpreted
  fields: [steps-ui, host, browser, install, config, screenshots]
  feature_fields: [mockup]
  version_hint: The release or image tag, or the commit if you built it yourself.
  signals:
    - &self-hosted {about: '\bself-?host(ed|able|ing)?\b|\bhost (it )?yourself|\bon your (own )?server', weight: 4}
    - &compose {readme: 'docker run .{0,80}(-p |--publish|-d )|docker[ -]compose up|^ {2,8}ports:', weight: 2}
    - &port {file: Dockerfile, text: '^EXPOSE\b', weight: 2}
    - &service {path: '**/{name}.service{,.*}', weight: 3}
    - {about: '\bweb[- ]?(based|ui|interface|gui|app)|\bdashboard', weight: 4}
    - {path: '{,*/}{ui,web,webui,web-ui,webapp,frontend,static,www,client}/{package.json,*.html,js/,css/}', weight: 2}
    - {path: '{manage.py,artisan,config/routes.rb,index.php,public/index.php}', weight: 6}
    - {file: requirements.txt, text: '^(flask|django|gradio|streamlit)\b', weight: 3}
    - {file: package.json, text: '"(prisma|drizzle-orm|better-sqlite3|sequelize|typeorm)"', weight: 2}
    - &library {about: '\b(library|framework|sdk|middleware)\b', weight: -3}

- id: server
  name: a server
  has_executable: true
  runtime: interpreted
  fields: [steps-server, host, install, config]
  feature_fields: [usage-config]
  version_hint: The release or image tag, or the commit if you built it yourself.
  signals:
    - *self-hosted
    - *compose
    - *port
    - *service
    - *library
    - {about: '\b(server|daemon|proxy|gateway|broker|exporter|bot|pooler|load balancer)\b(?![ -](side|free|library|client|driver|framework|sdk))', weight: 4}
    - {path: 'src/main/resources/application.{properties,yml,yaml}', weight: 3}
    - {file: requirements.txt, text: '^(fastapi|gunicorn|uvicorn)\b', weight: 3}
    - {file: package.json, text: '"start": *"(node|nodemon|nest|tsx|ts-node) ', weight: 3}
    - {file: '*.csproj', text: 'Microsoft\.NET\.Sdk\.Web', weight: 4}

- id: web-app
  name: a web app
  has_releases: false
  fields: [steps-page, browser-os, screenshots, logs-browser]
  feature_fields: [mockup]
  version_hint: If you host it yourself, the release or commit. Otherwise, the URL of the site.
  signals:
    - {path: '{index.html,public/index.html,next.config.*,nuxt.config.*,angular.json,src/routes/}', weight: 3}
    - {file: package.json, text: '"private": *true', weight: 1}
    - {path: '{netlify.toml,vercel.json}', weight: 2}
    - {file: package.json, text: '^ {2,4}"(types|exports)":', weight: -2}
    - {about: '\b(web|online|browser-based) ?(app|application|editor|tool|client|interface|ui)\b(?!s)|\bpwa\b|\bin (your|the) browser', weight: 4}

# Tools and libraries

- id: language-tool
  name: a compiler, linter or formatter
  has_executable: true
  fallback: cli
  runtime: interpreted
  fields: [steps-source, os, install, config]
  feature_fields: [usage-command]
  signals:
    - {about: '\b(compiler|interpreter|transpiler|linter|code formatter|type checker|minifier|static analy(sis|[sz]er)|(is an?|^an?) [\w ,-]{0,50}(programming|scripting) language)\b', weight: 6}
    - {name: '(lint(er)?|.fmt|format(ter)?)$|^eslint-', weight: 4}

- id: build-tool
  name: a build tool
  has_executable: true
  fallback: cli
  is_dependency: true
  runtime: interpreted
  fields: [steps-project, os, config]
  feature_fields: [usage-config]
  signals:
    - {about: '\b(build (tool|system)|bundler|site generator|test runner|task runner|package manager|(webpack|vite|rollup|babel|gradle|maven)( \w+)? (plugin|loader)|loader (module )?for webpack)\b', weight: 6}
    - {name: '^(vite|rollup|babel|postcss)-plugin-|-(loader|(gradle|maven|webpack)-plugin)$|^gradle-.*plugin$', weight: 6}

- id: cli
  name: a command-line tool
  has_executable: true
  runtime: interpreted
  fields: [steps-command, os, install]
  feature_fields: [usage-command]
  signals:
    - {about: '\b(command[- ]line|cli|tui|terminal|n?curses)\b(?! (argument|parser|apps|applications|interfaces|emulator))', weight: 3}
    - {about: '\b(tool|utility)\b', weight: 1}
    - {name: '\bcli$|ctl$', weight: 3}
    - {file: '{pyproject.toml,setup.py,setup.cfg}', text: '^\[(project|tool\.poetry)\.scripts\]|^scripts\.|console_scripts', weight: 3}
    - {file: '{pyproject.toml,setup.py,setup.cfg}', text: 'Environment :: Console', weight: 1}
    - {file: '{package.json,composer.json}', text: '"bin": *[\[{"]', weight: 3}
    - {file: Cargo.toml, text: 'command-line-utilities|^\[\[bin\]\]', weight: 2}
    - {file: '*.csproj', text: '<PackAsTool>true|<OutputType>Exe<', weight: 5}
    - {path: '{src/main.rs,*/src/main.rs,src/bin/,main.go,cmd/*/,exe/*,src/main.c,src/main.zig,main.py,bin/*.dart}', weight: 3}
    - {path: 'cmd/{name}/', weight: 2}
    - {readme: '^[ \t]{0,8}(usage:\s{1,8}|\$ |npx )(?-i:{name})\s', weight: 2}
    - {file: '*.desktop', text: '^Terminal=true', weight: 6}
    - {path: '{man/,completions/,*.1,doc/*.1,.goreleaser.*}', weight: 2}
    - {readme: '\b(brew|pipx|cargo|go|scoop|winget|uv tool) install .{0,60}{name}|npm (i|install) (-g|--global) ', weight: 3}

- id: browser-library
  name: a browser library
  fallback: library
  fields: [steps-sandbox, browser-os, screenshots, logs-browser]
  feature_fields: [usage-code]
  components: &packages {label: Package, path: '{packages,crates}/*/{package.json,Cargo.toml,pubspec.yaml,pyproject.toml,composer.json}'}
  is_dependency: true
  version_hint: The exact version that your project depends on.
  prerequisites: [{path: package.json}]
  signals:
    - {file: package.json, text: '"peerDependencies": *\{[^}]{0,600}"(react|react-dom|vue|svelte|@angular/core|solid-js)"', weight: 4}
    - {file: package.json, text: '"peerDependencies": *\{[^}]{0,600}"react-native"', weight: -4}
    - {file: package.json, text: '"(unpkg|jsdelivr|browserslist)":', weight: 3}
    - {file: package.json, text: '"browser":', weight: 2}
    - {path: '{karma.conf.*,.browserslistrc,.storybook/}', weight: 2}
    - {about: '\b(browsers?|html5?|dom|css|canvas|webgl|react(?! native)|vue|svelte|angular|web components?)\b', weight: 3}
    - {about: '\b(library|framework|components?)\b', weight: 2}

- id: mobile-library
  name: a mobile library
  fallback: library
  platforms: [Android, iOS]
  fields: [steps-project, os, device]
  feature_fields: [usage-code]
  components: *packages
  is_dependency: true
  version_hint: The exact version that your project depends on.
  logs_hint: Include the device's log if the app crashes.
  signals:
    - {name: '^(react-native|flutter|expo|capacitor|cordova)[-_]', weight: 6}
    - {about: '\b(react native|flutter|android|ios|uikit|swiftui|jetpack compose)\b', weight: 3}
    - {about: '\b(library|sdk|plugins?|components?|framework|module)\b', weight: 3}
    - {file: package.json, text: '"peerDependencies": *\{[^}]{0,600}"react-native"', weight: 5}
    - {file: pubspec.yaml, text: '^  plugin:', weight: 6}
    - {path: '{,packages/*/}{*.podspec,android/build.gradle}', weight: 3}
    - {path: '{library,lib,{name},{name}-*}/src/{main,androidMain}/AndroidManifest.xml', weight: 4}
    - {file: Package.swift, text: '\.iOS\(', weight: 2}
    - {path: '{,app/}fastlane/metadata/', weight: -3}

- id: library
  name: a library
  runtime: always
  fields: [steps-code, os]
  feature_fields: [usage-code]
  components: *packages
  is_dependency: true
  version_hint: The exact version that your project depends on.
  signals:
    - {about: '\b(library|framework|sdk|crate|(?<!key )bindings|(api|http|python|go|rust|java|ruby|php) client|client for|orm|middleware)\b', weight: 4}
    - {readme: '\b(cargo add|go get|composer require|dotnet add package|install\.packages|bundle add|pub add) |<dependency>|^ {0,8}(test)?implementation[ (]|\.package\(url', weight: 3}
    - {readme: '^ {0,8}(>>> )?(import {name}|from {name}[\w.]* import)|^import .{0,80} from ["''][@\w/-]{0,30}{name}|= require\(.{name}.\)', weight: 3}
    - {file: '{pyproject.toml,setup.py,setup.cfg}', text: 'Software Development :: Libraries', weight: 1}
    - {path: '{*.gemspec,*.podspec,*.cabal,*.rockspec,*.opam,Package.swift,src/lib.rs,include/*/,Project.toml,DESCRIPTION,mix.exs,doc.go}', weight: 2}
    - {about: '(?:^|\bis )an? (?:(?!for |with |your |to )[\w/+#.,-]{1,20} ){0,6}(library|framework|sdk)\b(?! and (cli|command))', weight: 2}
    - {file: composer.json, text: '"autoload"', weight: 2}
    - {readme: '^ {0,8}(#include [<"]|use \w+(::|\\)|using [A-Z])|docs\.rs/|pkg\.go\.dev/|javadoc\.io/|nuget\.org/packages|hexdocs\.pm/', weight: 2}
    - {file: '{pyproject.toml,setup.py,setup.cfg}', text: '^\[(project|tool\.poetry)\.scripts\]|console_scripts', weight: -1}
    - {path: src/main.rs, weight: -3}
    - {path: main.go, weight: -4}  # A package that is `main` cannot be imported.

# The fallback type.
- id: project
  name: a project
  has_executable: true
  runtime: interpreted
  fields: [os]
  signals: []
