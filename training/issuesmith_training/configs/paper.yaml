# SumLLaMA as its paper states it, for four 40 GB GPUs. "Ours" marks what the paper leaves open.
task: summary
base: codellama/CodeLlama-7b-hf
precision: bf16 # ours
gradient_checkpointing: true # ours
checkpoint_seconds: 600
split: random # 80, 10 and 10 in a hundred
lora: { rank: 8, alpha: 16, dropout: 0.05, modules: [q_proj, v_proj] }
serving: { input_tokens: 300, output_tokens: 30, beams: 10, passes: null }
pretrain:
  epochs: 10
  batch_size: 32
  learning_rate: 1.0e-4
  schedule: cosine
  warmup_steps: 8000
  betas: [0.9, 0.95]
  epsilon: 1.0e-8
  temperature: 0.05 # ours
  pooling: mean # ours
  masking: { whole_below: 0.15, chosen: 0.15, masked: 0.7, kept: 0.15 } # our reading
finetune:
  epochs: 2
  batch_size: 16
  learning_rate: 5.0e-4
  schedule: cosine
