"""A random two-layer BERT with a character-level vocabulary."""

import string

from tokenizers import Tokenizer
from tokenizers.implementations import BertWordPieceTokenizer

SPECIAL_TOKENS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]


def build_tiny_tokenizer():
    characters = string.ascii_lowercase + string.digits
    tokens = [*SPECIAL_TOKENS, *characters, *string.punctuation, *(f"##{c}" for c in characters)]
    tokenizer = BertWordPieceTokenizer({token: index for index, token in enumerate(tokens)})
    return Tokenizer.from_str(tokenizer.to_str())


def save_tiny_bert(directory):
    """Save the model and its tokenizer in `directory`."""
    import torch
    import transformers

    tokenizer = build_tiny_tokenizer()
    torch.manual_seed(0)
    config = transformers.BertConfig(
        vocab_size=tokenizer.get_vocab_size(),
        hidden_size=32,
        intermediate_size=64,
        num_hidden_layers=2,
        num_attention_heads=4,
        initializer_range=0.1,
    )
    transformers.BertModel(config).save_pretrained(directory)
    tokenizer.save(str(directory / "tokenizer.json"))
