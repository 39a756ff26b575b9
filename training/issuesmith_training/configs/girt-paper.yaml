# GIRT-Model as its paper trains it: all weights of T5-base, on the four instructions of every
# template. The summary field needs a machine that can run a 7B model.
task: template
base: google-t5/t5-base
lora: null
added_tokens:
  ["<|URL|>", "<|Email|>", "<|Repo_Name|>", "<|Image|>", "<|EMPTY|>", "<|MASK|>", "\n", "<!--", "-->"]
max_tokens: 512

instruct:
  kinds: all
  summaries:
    model: HuggingFaceH4/zephyr-7b-beta
    # The paper's prompt.
    system: >-
      You are Zephyr, an AI assistant. Be polite and provide only truthful information.
      Summarize this GitHub issue template only using the provided text.

finetune:
  epochs: 30
  batch_size: 8
  learning_rate: 5.0e-5
  # The paper names no schedule. This is the default of the trainer that it used.
  schedule: linear
