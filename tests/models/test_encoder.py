import json
import shutil
import subprocess
import sys

import numpy as np
import peft
import pytest
import torch
import transformers

from issuesmith.errors import IssuesmithError
from issuesmith_models.encoder import load_encoder
from issuesmith_models.weights import Weights
from tests.support.tiny_bert import save_tiny_bert

TEXTS = ["Export hangs", "The preview pane stays empty after a resize. " * 9, "x", "Slow start"]


@pytest.fixture(scope="module")
def base_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("bases") / "tiny-bert"
    save_tiny_bert(directory)
    return directory


@pytest.fixture(scope="module")
def encoder(base_directory, tmp_path_factory):
    cache_dir = tmp_path_factory.mktemp("cache")
    return load_encoder(Weights(base=str(base_directory)), cache_dir=cache_dir)


def get_relative_error(encoder, model):
    sequences = encoder.tokenize(TEXTS, 512)
    with torch.no_grad():
        expected = [model(torch.tensor([ids])).last_hidden_state[0].numpy() for ids in sequences]
    pairs = zip(encoder.encode(sequences), expected, strict=True)
    return max(np.linalg.norm(actual - exact) / np.linalg.norm(exact) for actual, exact in pairs)


def test_hidden_states_match_transformers(encoder, base_directory):
    model = transformers.BertModel.from_pretrained(base_directory)
    assert get_relative_error(encoder, model) < 0.03


def test_lora_adapter_is_merged_as_peft_merges_it(encoder, base_directory, tmp_path):
    lora = peft.LoraConfig(
        r=4, lora_alpha=8, target_modules=["query", "dense"], init_lora_weights=False
    )
    model = peft.get_peft_model(transformers.BertModel.from_pretrained(base_directory), lora).eval()
    model.save_pretrained(tmp_path / "adapter")
    weights = Weights(base=str(base_directory), trained=tmp_path / "adapter")
    assert get_relative_error(load_encoder(weights, cache_dir=tmp_path), model) < 0.03
    assert get_relative_error(encoder, model) > 0.1


def test_output_does_not_depend_on_the_batch(encoder):
    sequences = encoder.tokenize(TEXTS * 3, 512)
    for sequence, batched in zip(sequences, encoder.encode(sequences), strict=True):
        np.testing.assert_allclose(batched, encoder.encode([sequence])[0], atol=0.02)


def test_truncation_keeps_the_separator_and_special_tokens_in_text_stay_text(encoder):
    [token_ids] = encoder.tokenize(["[SEP] " * 20], 16)
    separator = encoder.tokenizer.token_to_id("[SEP]")
    assert (len(token_ids), token_ids.index(separator)) == (16, 15)


def test_base_is_read_from_bases_dir_without_torch(base_directory, tmp_path):
    code = (
        "import sys; from pathlib import Path;"
        "from issuesmith_models.encoder import load_encoder;"
        "from issuesmith_models.weights import Weights;"
        "encoder = load_encoder(Weights(base='owner/tiny-bert'),"
        " cache_dir=Path(sys.argv[1]), bases_dir=Path(sys.argv[2]));"
        "print(encoder.encode([[2, 3]])[0].shape, {'torch', 'transformers'} & set(sys.modules))"
    )
    command = [sys.executable, "-c", code, tmp_path, base_directory.parent]
    assert subprocess.check_output(command, text=True).strip() == "(2, 32) set()"


def test_another_architecture_is_rejected(base_directory, tmp_path):
    directory = shutil.copytree(base_directory, tmp_path / "base")
    config = json.loads((directory / "config.json").read_text())
    (directory / "config.json").write_text(json.dumps(config | {"model_type": "roberta"}))
    with pytest.raises(IssuesmithError, match="model_type"):
        load_encoder(Weights(base=str(directory)), cache_dir=tmp_path)
    assert not list(tmp_path.glob("encoders/int8-*"))
