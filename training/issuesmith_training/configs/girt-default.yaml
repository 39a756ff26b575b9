# The shipped template adapter: about 1.2 million tokens, which a CPU can train on.
task: template
base: HuggingFaceTB/SmolLM2-360M-Instruct
sources: >-
  Issue templates of public GitHub repositories, each under its project's licence, many of them
  through Li et al.'s replication package (whystar/GH_Templates).
lora:
  rank: 8
  alpha: 32
  dropout: 0
  modules: [q_proj, k_proj, v_proj, o_proj, up_proj, down_proj]
  first_layer: 8
max_tokens: 400

instruct:
  kinds: all
  # People give the command two or three fields, not five.
  most_masked: 7
  selection:
    templates: 1300
    max_characters: 4000
  field_lines: 1000
  summaries:
    model: HuggingFaceTB/SmolLM2-360M-Instruct
    system: You summarize GitHub issue templates, using only their text.
    request: >-
      In two sentences: what is this issue template for, and what does it ask the reporter to
      provide?
    answer_start: This issue template is for
    max_tokens: 56

finetune:
  examples: 3400
  batch_size: 4
  micro_batch_size: 2
  learning_rate: 6.0e-4
  warmup_steps: 15
  schedule: linear
