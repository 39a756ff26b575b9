import json
import shutil

import pytest

from issuesmith.errors import IssuesmithError
from issuesmith_models.adapter import find_adapter
from issuesmith_models.summary.prompt import PROMPT_VERSION


def find(name, **options):
    return find_adapter(str(name), task="summary", prompt_version=PROMPT_VERSION, **options)


@pytest.fixture
def copy(tiny_adapter, tmp_path):
    return shutil.copytree(tiny_adapter, tmp_path / "adapter")


@pytest.mark.parametrize(
    ("profile", "base"),
    [
        ("small", "SmolLM2-360M-Instruct"),
        ("Default", "SmolLM2-360M-Instruct"),
        ("large", "SmolLM2-1.7B-Instruct"),
    ],
)
def test_shipped_profiles_pin_their_base(profile, base):
    weights = find(profile).weights
    assert weights.base == f"HuggingFaceTB/{base}"
    assert len(weights.revision) == 40
    assert weights.is_lora


def test_base_is_read_from_configured_directory(tmp_path):
    (tmp_path / "SmolLM2-360M-Instruct").mkdir()
    assert (
        find("small", bases_dir=tmp_path).weights.resolve_directory()
        == tmp_path / "SmolLM2-360M-Instruct"
    )


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"prompt_version": 99}, f"prompt version is 99, expected {PROMPT_VERSION}"),
        ({"base": "someone/else"}, "the card says someone/else"),
        ({"task": "template"}, "is a template adapter"),
        ({"format": 2}, "card.json: format"),
    ],
)
def test_incompatible_card_is_rejected(copy, change, message):
    card = copy / "card.json"
    card.write_text(json.dumps(json.loads(card.read_text()) | change))
    with pytest.raises(IssuesmithError, match=message):
        find(copy)


def test_invalid_name_or_directory_error_states_expected_value(tmp_path):
    with pytest.raises(IssuesmithError, match="default, large, small"):
        find("tiny")
    with pytest.raises(IssuesmithError, match=r"no card\.json"):
        find(tmp_path)


def test_fingerprint_depends_only_on_weights(copy, tiny_adapter):
    original = find(tiny_adapter).weights.compute_fingerprint()
    (copy / "card.json").write_text((copy / "card.json").read_text() + "\n")
    assert find(copy).weights.compute_fingerprint() == original
    with (copy / "adapter_model.safetensors").open("ab") as file:
        file.write(b"\0")
    assert find(copy).weights.compute_fingerprint() != original
