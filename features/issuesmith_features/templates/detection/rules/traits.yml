# Frameworks and dependencies, independent of the project type. A trait applies if the weights of
# its matching signals total 3 or more. docs/templates.md explains the keys.

- name: runs on PyTorch
  fields: [gpu]
  dependencies: [{name: PyTorch, command: pip show torch}]
  signals: [{file: &python '{pyproject.toml,setup.py,setup.cfg,requirements.txt}', text: '(^|["'' ])torch *([<>=~"'']|$)|^import torch'}]

- name: runs on TensorFlow
  fields: [gpu]
  dependencies: [{name: TensorFlow, command: pip show tensorflow}]
  prerequisites: [{about: 'tensorflow|keras'}]
  signals: [{file: *python, text: '\btensorflow\b'}]

- name: runs on JAX
  fields: [gpu]
  dependencies: [{name: JAX, command: pip show jax}]
  prerequisites: [{about: '\bjax\b'}]
  signals: [{file: *python, text: '\bjax\b'}]

- name: uses the GPU
  project_types: [library, browser-library, cli, desktop-app, server, web-server]
  fields: [gpu]
  signals:
    - {about: '\b(gpu[- ](accelerated|based)|on (the |your )?gpus?|cuda|rocm|vulkan|opengl|webgpu|directx|game engine)\b'}
    - {path: '**/*.{cu,wgsl,hlsl}'}
    - {file: Cargo.toml, text: '^(wgpu|vulkano|ash)\b'}

- name: works with language models
  fields: [model]
  signals: [{about: '\b(llms?|large language models?|ollama|chatgpt)\b'}]

- name: extends Django
  dependencies: [{name: Django, command: python -m django --version}]
  signals: [{name: '\bdjango'}, {about: '\bfor django\b'}]

- name: extends Flask
  dependencies: [{name: Flask, command: flask --version}]
  signals: [{name: '^flask-'}]

- name: extends pytest
  dependencies: [{name: pytest, command: pytest --version}]
  signals: [{name: '^pytest-'}]

- name: extends Sphinx
  dependencies: [{name: Sphinx, command: sphinx-build --version}]
  signals: [{name: '^sphinx(contrib)?-'}, {about: 'sphinx (extension|theme)'}]

- name: extends Jupyter
  fields: [browser]
  dependencies: [{name: Jupyter, command: jupyter --version}]
  signals: [{about: 'jupyter(lab)? (extension|widget)'}, {name: '^(jupyter|ipy)'}]

- name: extends Rails
  dependencies: [{name: Rails, command: rails --version}]
  signals: [{file: '*.gemspec', text: '\.add_(runtime_)?dependency[ (]+["''](rails|railties|activerecord|actionpack)["'']'}]

- name: extends Laravel
  dependencies: [{name: Laravel, command: php artisan --version}]
  signals: [{name: laravel}, {about: '\bfor laravel\b'}, {file: composer.json, text: '"laravel": *\{'}]

- name: extends Symfony
  dependencies: [{name: Symfony}]
  signals: [{file: composer.json, text: '"symfony-bundle"'}]

- name: extends Spring Boot
  dependencies: [{name: Spring Boot}]
  signals: [{about: 'spring[ -]boot'}]

- name: builds on React Native
  project_types: [mobile-library]
  dependencies: [{name: React Native}]
  signals: [{name: 'react-native'}, {about: '\breact native\b'}]

- name: builds on React
  project_types: [library, browser-library]
  dependencies: [{name: React}]
  signals: [{file: package.json, text: '"peerDependencies": *\{[^}]{0,600}"react"'}]

- name: builds on Vue
  project_types: [library, browser-library]
  dependencies: [{name: Vue}]
  signals: [{file: package.json, text: '"peerDependencies": *\{[^}]{0,600}"vue"'}]

- name: builds on Angular
  project_types: [library, browser-library]
  dependencies: [{name: Angular, command: ng version}]
  signals: [{file: package.json, text: '"peerDependencies": *\{[^}]{0,600}"@angular/core"'}]

- name: builds on Svelte
  project_types: [library, browser-library]
  dependencies: [{name: Svelte}]
  signals: [{file: package.json, text: '"peerDependencies": *\{[^}]{0,600}"svelte"'}]

- name: extends ESLint
  dependencies: [{name: ESLint, command: npx eslint --version}]
  signals: [{name: '^eslint-(plugin|config)'}]

- name: extends webpack
  dependencies: [{name: webpack, command: npm ls webpack}]
  signals: [{file: package.json, text: '"peerDependencies": *\{[^}]{0,600}"webpack"'}]

- name: extends Gradle
  dependencies: [{name: Gradle, command: ./gradlew --version}]
  signals: [{about: '\bgradle plugin'}]

- name: extends Maven
  dependencies: [{name: Maven, command: mvn --version}]
  signals: [{file: pom.xml, text: '<packaging>maven-plugin'}]

- name: is a Hugo theme
  dependencies: [{name: Hugo, command: hugo version}]
  project_types: [site-theme]
  signals: [{about: '\bhugo\b'}]

- name: is a Jekyll theme
  dependencies: [{name: Jekyll, command: bundle exec jekyll --version}]
  project_types: [site-theme]
  signals: [{about: '\bjekyll\b'}]

- name: builds on Flutter
  project_types: [library, mobile-library]
  diagnostics: flutter doctor -v
  signals: [{file: pubspec.yaml, text: 'sdk: flutter'}, {about: '\bflutter\b'}]

- name: is built with Xcode
  project_types: [mobile-library]
  dependencies: [{name: Xcode, command: xcodebuild -version}]
  signals: [{path: Package.swift}]

- name: builds on ROS
  dependencies: [{name: ROS}]
  signals: [{about: '\bROS ?2?\b'}]

- name: runs as an R package
  diagnostics: sessionInfo()
  signals: [{file: DESCRIPTION, text: '^Package: '}]

- name: works with Kubernetes
  project_types: [cli, library, server, web-server, desktop-app]
  dependencies: [{name: Kubernetes, command: kubectl version}]
  signals: [{about: '(?<!such as )(?<!like )\b(kubernetes|k8s|kubectl)\b'}]

- name: works with a database
  fields: [database]
  signals: [{about: '\b(orm(?![/-])|query builder|(sql|database|schema) migrations?|(sql|database|postgres(ql)?|mysql|redis|mongodb) (driver|client|toolkit|adapter|extension))\b'}]

- name: is used in a browser
  fields: [browser, screenshots]
  project_types: [server]
  signals: [{about: '\bweb[- ](based|ui|interface|app)'}]

- name: runs in a container
  project_types: [server, web-server]
  bundles_runtime: true
  signals: [{path: '{docker-compose,compose}.{yml,yaml}'}, {readme: 'docker (run|compose up)'}]

- name: has a configuration file
  fields: [config]
  project_types: [desktop-app]
  signals: [{readme: '\bconfig(uration)? file|\.config/'}]

- name: can be configured
  fields: [config]
  project_types: [cli]
  signals:
    - {readme: '(?<!\bno )\bconfig(uration)? (file|option)|^#{1,4} configuration|\.config/|\.{name}rc\b|{name}\.(toml|ya?ml|conf)\b'}
    - {path: '{,src/,internal/,pkg/,{name}/,src/{name}/}config{,/*}.{rs,go,py,ts,js}'}

- name: draws in the terminal
  fields: [terminal]
  project_types: [cli, library]
  signals:
    - {about: '\b(tui|terminal|shell prompt|ncurses)\b'}
    - {file: '{Cargo.toml,go.mod}', text: '\b(ratatui|crossterm|bubbletea|tcell)\b'}

- name: talks to hardware
  fields: [board]
  project_types: [cli, library, desktop-app, server]
  signals: [{about: '\b(usb|bluetooth|zigbee|serial port|gpio|3d printers?|flashing|microcontrollers?|esp32|chips)\b'}]

- name: reads users' files
  fields: [sample]
  project_types: [cli, library, desktop-app]
  signals: [{about: '\b(pdf|docx|xlsx|epub|image|video|audio|csv) (files?|documents?|processing|converter|editor|parser|viewer)\b|\bconverts? .{0,30}\b(files|documents)\b'}]
