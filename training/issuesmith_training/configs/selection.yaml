# The shipped selection adapter: sentences, error line, type and versions. It trains on one CPU core.
task: selection
base: sentence-transformers/all-MiniLM-L6-v2
lora: { rank: 16, alpha: 32, dropout: 0, modules: [query, key, value, dense], first_layer: 2 }
encoder_dropout: 0
finetune:
  batch_size: 4
  micro_batch_size: 1
  learning_rate: 1.2e-3
  schedule: linear
  warmup_steps: 20
sources: >-
  Public GitHub reports, whose text belongs to its authors, with labels that a model wrote and no
  person checked. Collected by neovim/neovim-backup, brson/rust-issue-archive, Niruthiha's
  labelled_data_only, ai_repos and Github_Mining_AI, nlbse2024/issue-report-classification, GH Archive,
  JJ/TPF-Grant (GPL-3.0) and av9ash/gitbugs (CC BY 4.0).
