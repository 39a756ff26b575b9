# The small profile: for tests, and for machines with little memory.
task: summary
base: HuggingFaceTB/SmolLM2-360M-Instruct
lora: { rank: 8, alpha: 16, dropout: 0, modules: [q_proj, k_proj, v_proj, o_proj], first_layer: 8 }
finetune:
  examples: 1000
  batch_size: 8
  learning_rate: 1.0e-3
  warmup_steps: 10
