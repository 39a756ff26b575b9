"""Batched beam search with speculative decoding, over any model runner."""
