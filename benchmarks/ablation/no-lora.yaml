# Both stages on all weights, at the lower rates that these need.
task: summary
base: HuggingFaceTB/SmolLM2-135M-Instruct
lora: null
checkpoint_seconds: 600
pretrain: { examples: 320, batch_size: 16, learning_rate: 1.0e-5, warmup_steps: 3, betas: [0.9, 0.95] }
finetune: { examples: 640, batch_size: 8, learning_rate: 1.0e-4, warmup_steps: 5 }
