# The large profile. It has no contrastive stage; see docs/training.md.
task: summary
base: HuggingFaceTB/SmolLM2-1.7B-Instruct
lora:
  rank: 4
  alpha: 16
  dropout: 0
  modules: [q_proj, k_proj, v_proj, o_proj, up_proj, down_proj]
  first_layer: 8
finetune:
  examples: 3000
  batch_size: 8
  learning_rate: 4.0e-4
  schedule: linear
  warmup_steps: 10
serving:
  input_tokens: 160
sources: >-
  Public reports, whose text belongs to its authors. GitHub: neovim/neovim-backup,
  brson/rust-issue-archive, Niruthiha's labelled_data_only, ai_repos and Github_Mining_AI,
  nlbse2024/issue-report-classification, GH Archive, JJ/TPF-Grant (GPL-3.0) and av9ash/gitbugs
  (CC BY 4.0). Bugzilla and Jira: xamarin/bugzilla-archives, cyrusimap/BugzillaImport, BLIZZARD by
  Rahman and Roy (MIT), apex-bridge/bugspotter-embedding-benchmark (MIT) and
  SPEAR-SE/LogInBugReportsEmpirical_Data.
