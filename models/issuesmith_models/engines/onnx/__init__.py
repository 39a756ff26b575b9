"""The int8 CPU backend on ONNX Runtime: its runner, exporter and cache."""
