# Kinds of issue. `name_patterns` match the kind's name in a command, label or title tag, best
# label first. `customization` selects which project-specific fields the form gets.

bug:
  file: bug_report
  name: Bug report
  about: Report something in {name} that does not work as it should
  name_patterns: [bugs?, bug report, defects?, problem]
  fields: [happened, steps, expected, version, logs, context]
  customization: setup
  content_overrides:
    name: Correction
    about: Report something in {name} that is wrong, out of date or broken
    fields: [happened-content, page, suggestion]
    customization: none

feature:
  file: feature_request
  name: Feature request
  about: Suggest something that {name} should be able to do
  name_patterns: [feature requests?, enhancements?, (new )?features?, feat, improvement, ideas?, proposal, suggestion]
  fields: [problem, solution, alternatives, context]
  customization: usage
  content_overrides:
    name: Suggestion
    about: Suggest something to add to {name}
    fields: [addition-content, reason-content]
    customization: none

question:
  file: question
  name: Question
  about: Ask how to do something with {name}
  name_patterns: [questions?, support, usage]
  title_pattern: '^(how (do|can|to|should|would)\b|is (it possible|there a way)\b)'
  fields: [question, tried, version]
  customization: version

docs:
  file: documentation
  name: Documentation
  about: Report documentation that is wrong, unclear or missing
  name_patterns: [documentation, docs?]
  title_pattern: '\b(documentation|docs|readme|typo)\b'
  fields: [page, docs-problem, suggestion]

performance:
  file: performance
  name: Performance problem
  about: Report that {name} is too slow or uses too much memory
  name_patterns: [performance, perf]
  title_pattern: '\b(slow(er|down|ly)?|performance|memory leak|high (cpu|memory))\b'
  fields: [slow, steps, measurements, version, hardware]
  customization: setup

installation:
  file: installation
  name: Installation problem
  about: Report that {name} does not install or build
  name_patterns: [installation, install, setup]
  title_pattern: '\b(fails? to|cannot|can.t|unable to) (install|build|compile)\b|\b(install(ation)?|build) (fail|error)'
  fields: [install-steps, version, logs, context]
  customization: setup

task:
  file: task
  name: Task
  about: Track maintenance work on {name}
  name_patterns: [tasks?, chore, maintenance]
  fields: [task, done]
  from_history: false
