"""The paper's config on a tiny random T5: trained, served and scored."""

import json
import string
from dataclasses import replace

import pytest
import torch
import transformers
import yaml
from nltk.corpus import wordnet
from tokenizers import normalizers

from issuesmith.errors import IssuesmithError
from issuesmith.settings import Settings
from issuesmith_models.adapter import Card
from issuesmith_models.engines.base import Completion
from issuesmith_models.registry import ModelRegistry
from issuesmith_models.template.postprocessing import get_raw_output
from issuesmith_models.template.prompt import Instruction
from issuesmith_models.tokenizer import load_chat_tokenizer
from issuesmith_training.config import SHIPPED_CONFIG_DIRECTORY, read_config
from issuesmith_training.rows import read_jsonl, write_jsonl
from issuesmith_training.template.evaluation import (
    POSTPROCESSED_SYSTEM,
    RAW_SYSTEM,
    evaluate_adapter,
    load_pairs,
)
from issuesmith_training.template.recipe import GirtConfig, train_adapter
from tests.training.template.rows import build_markdown, build_row, build_samples

NAMES = ["Bug report", "Crash report"]


def save_tiny_t5(directory):
    words = (
        build_samples(build_row(build_markdown()))[0].text.split()
        + Instruction().text().split()
        + ["Crash"]
    )
    pieces = ["<pad>", "</s>", "<unk>", "▁", *string.ascii_letters, *string.punctuation]
    pieces += sorted({f"▁{word}" for word in words})
    tokenizer = transformers.T5Tokenizer(vocab=[(piece, -1.0) for piece in pieces], extra_ids=0)
    tokenizer.backend_tokenizer.normalizer = normalizers.Replace("\n", " ")  # As T5's own does.
    config = transformers.T5Config(
        vocab_size=len(tokenizer),
        d_model=32,
        d_ff=64,
        d_kv=8,
        num_heads=4,
        num_layers=1,
        dropout_rate=0.0,
        decoder_start_token_id=0,
    )
    torch.manual_seed(0)
    transformers.T5ForConditionalGeneration(config).save_pretrained(directory)
    # T5Tokenizer would drop that normalizer as it loads.
    transformers.PreTrainedTokenizerFast(
        tokenizer_object=tokenizer.backend_tokenizer, eos_token="</s>", pad_token="<pad>"
    ).save_pretrained(directory)


@pytest.fixture(scope="module", autouse=True)
def one_thread():
    """On a model this small, threads only wait for each other."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("girt")
    save_tiny_t5(directory / "base")
    write_jsonl(
        directory / "data/train.jsonl.gz", [build_row(build_markdown(name)) for name in NAMES]
    )
    write_jsonl(directory / "data/test.jsonl.gz", [build_row(build_markdown(more="labels: bug\n"))])
    return directory


@pytest.fixture(scope="module")
def settings(directory):
    return Settings(
        _env_file=None,
        cache_dir=directory / "cache",
        device="cpu",
        template_adapter=f"{directory}/run",
    )


def train_paper(directory, settings, out, *, epochs):
    config = yaml.safe_load((SHIPPED_CONFIG_DIRECTORY / "girt-paper.yaml").read_text())
    config |= {"base": f"{directory}/base", "precision": "fp32"}
    config["instruct"]["summaries"] |= {"model": f"{directory}/base", "max_tokens": 4}
    config["finetune"] |= {"epochs": epochs, "learning_rate": 0.02, "micro_batch_size": 8}
    path = directory / "config.yaml"
    path.write_text(json.dumps(config))
    train_adapter(
        str(path),
        data=[directory / "data"],
        output_directory=directory / out,
        command="",
        settings=settings,
    )
    return Card.load(directory / out)


@pytest.fixture(scope="module")
def card(directory, settings):
    return train_paper(directory, settings, "run", epochs=100)


def test_papers_config_states_papers_settings():
    config = read_config("girt-paper", GirtConfig)
    stage = config.finetune
    assert (config.base, config.lora) == ("google-t5/t5-base", None)
    assert (stage.epochs, stage.batch_size, stage.learning_rate) == (30, 8, 5e-5)
    assert stage.weight_decay == 0
    assert {"<|MASK|>", "<|EMPTY|>", "<|Repo_Name|>", "\n"} <= set(config.added_tokens)
    assert "zephyr-7b" in config.instruct.summaries.model


def test_it_trains_on_four_instructions_of_each_training_template(card):
    assert list(card.data["instructions"].values()) == [len(NAMES)] * 4
    assert card.data["summary_field"].startswith("model-written")
    losses = card.losses["finetune"]
    assert losses[-1] < losses[0] / 20


def test_line_ends_and_spaces_come_back_from_its_tokenizer(card, settings):
    chat_tokenizer = load_chat_tokenizer(ModelRegistry(settings).template_adapter.weights)
    text = "name: Bug report\n\n<!-- Steps for <|Repo_Name|> here -->\nList what"
    assert (
        get_raw_output(
            Completion(chat_tokenizer.decode(chat_tokenizer.encode(text)), 0, is_complete=True)
        )
        == text
    )


def test_seed_fixes_losses(directory, settings):
    first, second = (train_paper(directory, settings, out, epochs=3) for out in ("one", "two"))
    assert first.losses == second.losses


def test_result_loads_as_template_adapter_and_writes_its_lines(card, settings):
    instruction = Instruction(name="Crash report", title="", labels=(), assignees=())
    template = ModelRegistry(settings).template_writer.write(instruction)
    assert template.about == "Report a fault"
    assert [(f.label, f.text) for f in template.fields] == [
        ("Steps", "List what you did, in order.")
    ]


def test_evaluation_scores_the_adapter_beside_the_untuned_base(card, directory, settings):
    try:
        wordnet.ensure_loaded()
    except LookupError:
        pytest.skip("METEOR needs WordNet: python -m nltk.downloader wordnet")
    out = directory / "scores"
    report = evaluate_adapter(
        f"{directory}/run",
        data=[directory / "data"],
        rows=None,
        output_directory=out,
        settings=settings,
        baseline=f"{directory}/base",
    )
    systems = Card.load(directory / "run").scores["test"]["systems"]
    assert systems[RAW_SYSTEM]["mean"]["rougeL"] > 80 > systems["base, one-shot"]["mean"]["rougeL"]
    assert systems[RAW_SYSTEM]["obeys"]["labels"] == 0  # It never saw a label.
    assert (
        systems[POSTPROCESSED_SYSTEM]["obeys"]["labels"]
        == systems[POSTPROCESSED_SYSTEM]["valid"]
        == 100
    )
    assert len(read_jsonl(out / "outputs.jsonl.gz")) == 4
    assert "META+SUM+MASK" in report


def test_base_that_wrote_summaries_is_read_where_adapter_reads_it(card, directory, settings):
    adapter = ModelRegistry(settings).template_adapter
    moved = Card.model_validate_json(card.model_dump_json().replace(f"{directory}/base", "/gone"))
    pairs, _ = load_pairs(replace(adapter, card=moved), [directory / "data"], 1, settings)
    assert pairs == load_pairs(adapter, [directory / "data"], 1, settings)[0]


def test_no_usable_template_is_refused(directory, settings):
    write_jsonl(directory / "legacy.jsonl.gz", [build_row("Tell us what happened.")])
    with pytest.raises(IssuesmithError, match="1 no name or about"):
        train_adapter(
            "girt-default",
            data=[directory / "legacy.jsonl.gz"],
            output_directory=directory / "none",
            command="",
            settings=settings,
        )
