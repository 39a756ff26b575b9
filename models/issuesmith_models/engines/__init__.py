"""Inference engines: ONNX Runtime on CPUs and transformers on GPUs."""
