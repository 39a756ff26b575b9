# The paper's method on a small base: both stages, with LoRA.
task: summary
base: HuggingFaceTB/SmolLM2-135M-Instruct
lora: { rank: 8, alpha: 16, dropout: 0.05, modules: [q_proj, v_proj] }
pretrain: { examples: 320, batch_size: 16, learning_rate: 1.0e-4, warmup_steps: 3, betas: [0.9, 0.95] }
finetune: { examples: 640, batch_size: 8, learning_rate: 1.0e-3, warmup_steps: 5 }
