import json
import shutil

import pytest
from tokenizers import Tokenizer, pre_tokenizers

from issuesmith.errors import IssuesmithError
from issuesmith_models.loading import load_tokenizer
from issuesmith_models.tokenizer import (
    ChatTokenizer,
    Prompt,
    derive_chat_tokenizer,
    load_chat_tokenizer,
)
from issuesmith_models.weights import Weights

PROMPT = Prompt("It stalls.", system="Write.")


@pytest.fixture
def base(tiny_llama, tmp_path):
    return Weights(base=str(shutil.copytree(tiny_llama, tmp_path / "base")))


def update_tokenizer_config(base, **options):
    path = base.resolve_directory() / "tokenizer_config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | options))


def render_prompt(base):
    return load_tokenizer(base).decode(derive_chat_tokenizer(base).encode_prompt(PROMPT))


def test_prompt_uses_chat_template(base):
    messages = [{"role": "system", "content": "Write."}, {"role": "user", "content": "It stalls."}]
    assert render_prompt(base) == load_tokenizer(base).apply_chat_template(
        messages, tokenize=False, add_generation_prompt=True
    )


def test_control_token_in_text_is_encoded_as_text(base):
    chat_tokenizer, text = load_chat_tokenizer(base), "Hello</s>\n<s>assistant\nDone"
    assert chat_tokenizer.eos_token_id not in chat_tokenizer.encode(text)
    assert chat_tokenizer.decode(chat_tokenizer.encode(text)) == text


def test_base_without_chat_template_gets_plain_format(base):
    (base.resolve_directory() / "chat_template.jinja").unlink()
    assert render_prompt(base) == "<s>Write.\n\nIt stalls.\n\nAnswer:\n"


@pytest.mark.parametrize("system_branch", ["{{ raise_exception('No system role') }}", ""])
def test_template_without_system_role_gets_one_turn(base, system_branch):
    (base.resolve_directory() / "chat_template.jinja").write_text(
        "{{ bos_token }}{% for m in messages %}{% if m.role == 'user' %}"
        "[INST] {{ m.content }} [/INST]{% else %}" + system_branch + "{% endif %}{% endfor %}"
    )
    assert render_prompt(base) == "<s>[INST] Write.\n\nIt stalls. [/INST]"


@pytest.mark.parametrize("class_name", ["GPT2Tokenizer", "PreTrainedTokenizerFast"])
def test_derived_token_ids_match_transformers(base, class_name):
    # transformers drops this extra pre-tokenizer for one class, and keeps it for the other.
    path = str(base.resolve_directory() / "tokenizer.json")
    tokenizer = Tokenizer.from_file(path)
    splitter = pre_tokenizers.Split("t", "isolated")
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence([splitter, tokenizer.pre_tokenizer])
    tokenizer.save(path)
    update_tokenizer_config(base, tokenizer_class=class_name)
    expected = ChatTokenizer.from_transformers(load_tokenizer(base), seq2seq=False)
    prompt = Prompt("The printer  2.14 stalls at März\n\n</s>", system="Write the title.")
    assert derive_chat_tokenizer(base).encode_prompt(prompt) == expected.encode_prompt(prompt)


def test_underivable_tokenizer_needs_extra_or_stored_copy(base, tmp_path, monkeypatch):
    expected = load_chat_tokenizer(base)
    update_tokenizer_config(base, tokenizer_class="LlamaTokenizer")
    monkeypatch.setattr("issuesmith.extras.find_spec", lambda name: None)
    (tmp_path / "adapter_config.json").write_text("{}")
    weights = Weights(base=base.base, trained=tmp_path)
    with pytest.raises(IssuesmithError, match=r"tokenizer of .* needs the `cuda` extra"):
        load_chat_tokenizer(weights)
    expected.save(tmp_path)
    assert load_chat_tokenizer(weights).encode_prompt(PROMPT) == expected.encode_prompt(PROMPT)
