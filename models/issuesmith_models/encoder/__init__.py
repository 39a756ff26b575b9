"""BERT-family text encoders, served in int8 by ONNX Runtime without torch."""

from issuesmith_models.encoder.cache import export_cached
from issuesmith_models.encoder.runtime import Encoder, load_encoder, load_tokenizer

__all__ = ["Encoder", "export_cached", "load_encoder", "load_tokenizer"]
