"""Exports a Llama and its LoRA adapter to int8 ONNX."""
