# All field definitions, in display order.
# docs/templates.md explains the keys. {name}, {render} and {trace} come from the repository.

# Bugs

happened:
  label: Describe the bug
  description: What went wrong? Include any error message.
  required: true
  name_pattern: 'description|what happened|(actual|current|observed) (behaviou?r|result)'
  description_pattern: 'bug|problem|issue|happen|wrong'
happened-content:
  topic: happened
  label: What is wrong?
  description: Quote the text that is wrong or out of date, or say what is broken.
  required: true

steps:
  label: Steps to reproduce
  description: The shortest steps that show the problem.
  placeholder: "1.\n2.\n3."
  required: true
  name_pattern: 'repro(s|duc\w+)?( steps| case)?|steps( to reproduce)?|m[cr]v?e|test case|(minimal|small|complete|runnable|code) (\w+ )?(example|sample|snippet|project|script)|(复现|操作)(步骤|方式|方法)'
steps-ui: &steps
  topic: steps
  label: Steps to reproduce
  description: What do you do in {name} to make the problem appear?
  placeholder: "1.\n2.\n3."
  required: true
steps-code:
  topic: steps
  label: Minimal reproduction
  description: The shortest complete code that shows the problem, so that we can run it as it is.
  render: '{render}'
  required: true
steps-command:
  <<: *steps
  description: The exact commands that you ran, with any input that they need.
  placeholder: ''
steps-server:
  <<: *steps
  description: How do you run {name}, and which requests or actions make the problem appear?
steps-source:
  <<: *steps
  description: The smallest source file that shows the problem, and the exact command that you ran on it.
  placeholder: ''
steps-project:
  <<: *steps
  label: Minimal reproduction
  description: A link to a small project that shows the problem, and the steps to see it there.
  placeholder: ''
steps-sandbox:
  <<: *steps
  label: Minimal reproduction
  description: A link to a live example or a small repository, or the shortest code that shows the problem, and the steps to see it.
  placeholder: ''
steps-page:
  <<: *steps
  description: The URL of a page where it happens, and what you do there.
steps-editor:
  <<: *steps
  description: Start the editor with only {name} enabled. Which file do you open, and what do you type?
steps-workflow:
  <<: *steps
  label: Workflow that reproduces it
  description: The job that uses the action, with its inputs. Leave out secrets.
  placeholder: ''
  render: yaml
steps-terraform:
  <<: *steps
  description: The smallest configuration that shows the problem, and the commands that you ran. Leave out secrets.
  placeholder: ''
steps-playbook:
  <<: *steps
  description: The smallest playbook that shows the problem, with its variables, and the command that you ran. Leave out secrets.
  placeholder: ''

page:
  label: Page or entry
  kind: input
  description: A link to the page, section or entry.
  required: true
  name_pattern: 'page|url|link'

expected:
  label: Expected behavior
  description: What should have happened instead?
  name_pattern: 'expected( behaviou?r| result| output)?'
  request_pattern: 'what (do|did|would) you expect'
  description_pattern: 'expect|should'

# Features and other kinds

problem:
  label: What problem would this solve?
  headline: Is your feature request related to a problem? Please describe.
  description: What are you trying to do with {name}, and what stands in the way?
  required: true
  name_pattern: 'use[ -]?cases?|motivation|problem statement|使用场景'
  request_pattern: 'what are you trying to (do|achieve|accomplish)|why do you (need|want)'
  description_pattern: 'problem|motivat|use case|trying'
solution:
  label: Describe the solution you'd like
  description: What should change?
  required: true
  name_pattern: '(proposed )?solution|proposal'
  description_pattern: 'want|like|solution|should'
usage: &usage
  topic: usage
  label: Example
  description: How you would like to use it.
  name_pattern: '(usage )?example'
usage-code:
  <<: *usage
  description: Code that shows how you would like to use it.
  render: '{render}'
usage-command:
  <<: *usage
  description: The command that you would like to run, and what it would do.
usage-config:
  <<: *usage
  description: The setting or request that you would like to use, and what it would do.
mockup:
  label: Mock-up
  description: If this changes what you see in {name}, drag in a sketch or a screenshot.
  name_pattern: 'mock-?ups?|sketch(es)?'
alternatives:
  label: Alternatives you've considered
  headline: Describe alternatives you've considered
  description: Workarounds or other designs, and why they fall short.
  name_pattern: 'alternatives?( considered)?'
  description_pattern: 'alternativ|workaround|other (solution|option|approach)'

question:
  label: Your question
  description: What are you trying to do with {name}, and where are you stuck?
  required: true
tried:
  label: What have you tried?
  description: The documentation that you read, and the code, commands or settings that you used.
docs-problem:
  label: What is wrong or missing?
  description: Quote the passage, or say what you looked for and did not find.
  required: true
suggestion:
  label: Suggested change
  description: If you know what it should say, write it here.
slow:
  label: What is slow, or uses too much?
  description: Say how large the input is, and whether an earlier version did better.
  required: true
measurements:
  label: Measurements
  description: Times, memory use or a profile, and how you took them.
  name_pattern: 'measurements?|benchmarks?|profile|timings?'
install-steps:
  topic: steps
  label: How did you try to install {name}?
  description: The exact commands or steps, and where they fail.
  required: true
addition:
  label: What would you like added?
  description: Its name, and a link to it.
  required: true
reason:
  label: Why is it needed?
  description: What would you use it for?
addition-content:
  topic: addition
  label: What would you like added?
  description: Describe it, with links to any sources, and say where it would fit.
  required: true
reason-content:
  topic: reason
  label: Why does it belong here?
  description: Who would it help, and how?
task:
  label: What needs doing?
  description: The work, and why it matters now.
  required: true
done:
  label: Done when
  description: How we will know that it is finished.

# The reporter's setup

part:
  label: Component
  kind: input
  description: Which part of {name} is this about?
  name_pattern: 'component|package|chart'
  match_name_in_history: false

version:
  label: '{name} version'
  kind: input
  description: The release that you use, or the commit if you built it from source.
  required: true
  name_pattern: '((app|package|release|exact|library) )?version( number| information| info)?s?|版本号|什么版本|哪个版本'
diagnostics:
  label: Diagnostics
  render: text
runtime:  # The position of dependency version fields.
  label: Runtime version
  kind: input

os:
  label: Operating system
  kind: input
  description: Its name and version.
  name_pattern: '(os|operating systems?|distro|distribution)( version| and version)?|操作系统'
  request_pattern: '\b(what|which) platform'
host:
  topic: os
  label: Host operating system
  kind: input
  description: Its name, version and CPU architecture.
  placeholder: Debian 12, arm64
runner:
  topic: os
  label: Runner
  kind: input
  description: Its operating system, and whether you host it yourself.
  placeholder: ubuntu-latest
browser:
  label: Browser
  kind: input
  description: Its name and version.
  name_pattern: '(web )?browsers?(?! console)( version| and version)?|浏览器'
browser-os:
  topic: browser
  label: Browser and operating system
  kind: input
  description: Their names and versions.
device:
  label: Device model
  kind: input
  description: The make and model of your device.
  name_pattern: '(device|phone)( model| type)?'
board:
  label: Board or device
  kind: input
  description: Its model and hardware revision, and anything attached to it.
  name_pattern: 'board( model| type)?|mcu'
toolchain:
  label: Toolchain
  kind: input
  description: The SDK, IDE or compiler that you build with, and its version.
  name_pattern: 'toolchain|compiler( version)?'
gpu:
  label: GPU and driver
  kind: input
  description: The GPU's model, its memory and the driver's version, if you use one.
  name_pattern: '(gpus?|graphics cards?)( model| type| driver)?( and driver( version)?)?|nvidia-smi|显卡'
hardware:
  label: Hardware
  kind: input
  description: The CPU, and how much memory there is.
  name_pattern: 'hardware|cpu( model| architecture)?|(how much|amount of) (ram|memory)'
model:
  label: Model
  kind: input
  description: The model's exact name, and where it runs.
  name_pattern: '(llm|model)( name)?'
  match_name_in_history: false
  request_pattern: '\b(what|which) (llm|model)s?\b|\b(your|the) model (name|info)|模型'
database:
  label: Database
  kind: input
  description: Its name and version.
  name_pattern: 'database( type| version| engine)?'
terminal:
  label: Terminal and shell
  kind: input
  description: Their names, and tmux or another multiplexer if you use one.
  name_pattern: 'terminal emulator|shell|terminal( emulator)? and shell'
  match_name_in_history: false
  request_pattern: '\b(what|which) (terminal|shell)\b'
install:
  label: Installation method
  kind: input
  description: How did you install {name}?
  name_pattern: '(install(ation)?|deployment) method|how (they|it was|it is) installed( it)?|部署方式|安装方式'
  request_pattern: 'how (did|do|have) you (install|deploy)|how (was|is) \S+ installed|(did|have) you install(ed)? .{0,30}\b(with|via|using|from|through)\b'
regression:
  label: Last working version
  kind: input
  description: If this used to work, the newest version in which it did.
  name_pattern: 'regression|last (known )?(working|good) version|(whether|if) it (worked|used to work)( before)?'
  match_name_in_history: false
  request_pattern: '(did|does) (it|this) (ever |use to )?work (before|previously|(in|with|on) (an? |the )?(older|earlier|previous))|is this a regression|can you bisect'
plugins:
  label: Plugins and extensions
  description: The others that are installed, and whether it still happens without them.
  name_pattern: '(installed|other|enabled) (plugins|extensions|mods)|(plugins|extensions) (are )?(you|installed)'
  request_pattern: '\b(what|which) (other )?(plugins|extensions)\b'

config: &config
  label: Configuration
  description: The settings that differ from the defaults, if any. Leave out secrets.
  render: text
  name_pattern: 'config(uration)?s?( files?)?|settings|配置(?!的)'
minimal-config:
  topic: config
  label: Minimal configuration
  description: The smallest configuration with which it still happens.
  render: '{render}'
values: &values
  topic: config
  label: Values
  description: The chart values that you set. Leave out secrets.
  render: yaml
manifests:
  <<: *values
  label: Manifests
  description: The resources and settings that are involved. Leave out secrets.
compose:
  <<: *values
  label: Container configuration
  description: Your Compose file or `docker run` command. Leave out secrets.
sample:
  label: Sample file
  description: Attach a small file that shows the problem, if you can share one.
  name_pattern: '(sample|example|test|input) (files?|data|documents?)|(data ?set|documents)|(示例|测试|应用)文件'
sample-save:
  topic: sample
  label: Saved game
  description: Attach a save in which it happens, as a zip file.

logs:
  label: Logs
  description: Any relevant output, with the full {trace} if there is one. Leave out secrets.
  render: text
  name_pattern: '((server|debug|error|relevant) )?(logs?|logging)( output| files?)?|(stack|back) ?traces?|trace ?backs?|(full|entire|whole|complete|exact) (error|exception|output)( message)?|error messages?|console( output)?|日志|报错信息'
logs-browser:
  topic: logs
  label: Browser console
  description: Any errors in the console of your browser's developer tools.
  render: text
screenshots:
  label: Screenshots
  description: If the problem can be seen, drag in a screenshot or a recording.
  name_pattern: 'screen ?(shots?|casts?|recordings?|captures?)|(a )?(video|recording|gif)s?|截图|录屏'
  description_pattern: 'screenshot|image|picture|video'
photos:
  topic: screenshots
  label: Photos
  description: If the problem can be seen, drag in a photo or a video.

other:  # The position of custom fields from the history or a request.
  label: Other
context:
  label: Additional context
  description: Anything else that could help.
  name_pattern: '(additional|extra|other) (context|information|notes)|anything else'
  match_name_in_history: false
  description_pattern: 'context|else|other|additional'
