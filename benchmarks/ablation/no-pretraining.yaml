# The same fine-tuning, with no contrastive stage before it.
task: summary
base: HuggingFaceTB/SmolLM2-135M-Instruct
lora: { rank: 8, alpha: 16, dropout: 0.05, modules: [q_proj, v_proj] }
finetune: { examples: 640, batch_size: 8, learning_rate: 1.0e-3, warmup_steps: 5 }
