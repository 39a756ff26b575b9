"""A random Llama small enough to train in a second, and reports that it can learn from."""

import json
from itertools import product

import pytest

PARTS = ("exporter", "importer", "scheduler", "sidebar", "printer", "uploader")
FAULTS = ("crashes", "freezes", "stalls")
MOMENTS = ("startup", "shutdown", "login", "resize")
CHAT = (
    "{% for m in messages %}<s>{{ m.role }}\n{{ m.content }}</s>\n{% endfor %}"
    "{% if add_generation_prompt %}<s>assistant\n{% endif %}"
)


def build_reports():
    return [
        {
            "tracker": "github",
            "repo": "acme/desk",
            "number": number,
            "title": f"The {part} {fault} during {moment}",
            "body": f"I opened the {part} this morning. It {fault} each time, and only at {moment}."
            + " The window is grey." * (number % 3),
            "labels": ["area/desktop", "priority: high"],
        }
        for number, (part, fault, moment) in enumerate(product(PARTS, FAULTS, MOMENTS), 1)
    ]


@pytest.fixture(scope="session")
def reports_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("reports") / "reports.jsonl"
    path.write_text("".join(json.dumps(row) + "\n" for row in build_reports()))
    return path


@pytest.fixture(scope="session")
def tiny_llama(tmp_path_factory):
    import torch
    from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers
    from transformers import LlamaConfig, LlamaForCausalLM, PreTrainedTokenizerFast

    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    trainer = trainers.BpeTrainer(
        vocab_size=600,
        special_tokens=["<unk>", "<s>", "</s>"],
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    frame = "system user assistant Write the title of this issue. Product: Description:"
    tokenizer.train_from_iterator(
        [f"{r['title']} {r['body']} {frame}" for r in build_reports()], trainer
    )
    directory = tmp_path_factory.mktemp("tiny-llama")
    PreTrainedTokenizerFast(
        tokenizer_object=tokenizer,
        unk_token="<unk>",
        bos_token="<s>",
        eos_token="</s>",
        chat_template=CHAT,
    ).save_pretrained(directory)
    torch.manual_seed(0)
    config = LlamaConfig(
        vocab_size=tokenizer.get_vocab_size(),
        hidden_size=64,
        intermediate_size=128,
        num_hidden_layers=2,
        num_attention_heads=4,
        initializer_range=0.1,
    )
    LlamaForCausalLM(config).save_pretrained(directory)
    return directory


@pytest.fixture(scope="session")
def tiny_config(tiny_llama, tmp_path_factory):
    """LoRA on enough of the tiny Llama for it to learn the titles."""
    modules = ["q_proj", "k_proj", "v_proj", "o_proj", "gate_proj", "up_proj", "down_proj"]
    config = {
        "task": "summary",
        "base": str(tiny_llama),
        "precision": "fp32",
        "lora": {"rank": 16, "alpha": 32, "dropout": 0, "modules": modules},
        "pretrain": {"batch_size": 8, "learning_rate": 0.001},
        "finetune": {"epochs": 25, "batch_size": 8, "micro_batch_size": 8, "learning_rate": 0.005},
    }
    path = tmp_path_factory.mktemp("config") / "tiny.yaml"
    path.write_text(json.dumps(config))
    return path


@pytest.fixture(scope="session")
def tiny_adapter(tiny_config, reports_file, tmp_path_factory):
    from issuesmith_training.summary.recipe import train_adapter

    out = tmp_path_factory.mktemp("runs") / "tiny"
    train_adapter(
        str(tiny_config),
        data=[reports_file],
        output_directory=out,
        command="issuesmith train tiny.yaml",
    )
    return out


@pytest.fixture(scope="session")
def tiny_settings(tiny_adapter, tmp_path_factory):
    from issuesmith.settings import Settings

    cache = tmp_path_factory.mktemp("cache")
    return Settings(
        _env_file=None, summary_adapter=str(tiny_adapter), cache_dir=cache, device="cpu"
    )


@pytest.fixture(scope="session")
def chat_tokenizer(tiny_llama):
    from issuesmith_models.tokenizer import load_chat_tokenizer
    from issuesmith_models.weights import Weights

    return load_chat_tokenizer(Weights(base=str(tiny_llama)))
