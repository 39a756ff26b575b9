import json
import random

import numpy as np
import peft
import pytest
import torch
import transformers
from safetensors.torch import load_file

from issuesmith.errors import IssuesmithError
from issuesmith.settings import Settings
from issuesmith_models.adapter import Card
from issuesmith_models.registry import ModelRegistry
from issuesmith_models.selection.heads import HEADS_FILE, TokenOutput, UnitOutput
from issuesmith_training.selection.augmentation import augment_sample
from issuesmith_training.selection.data import LabelledIssue, parse_sample
from issuesmith_training.selection.evaluation import evaluate_selector
from issuesmith_training.selection.metrics import Prediction, compute_metrics
from issuesmith_training.selection.network import Heads, compute_logits
from issuesmith_training.selection.recipe import train_adapter
from issuesmith_training.selection.targets import build_example
from tests.support.tiny_bert import build_tiny_tokenizer, save_tiny_bert

ISSUE = LabelledIssue(
    title="Import fails",
    body="Thanks for the tool. Files with emoji names get skipped silently.\n\n"
    "```\nreading list\nUnicodeError: bad surrogate pair\n```\n\n### Kiln version\n\n2.4.0",
    type="bug",
    summary="Files with emoji names are skipped silently.",
    key_sentence="Files with emoji names get skipped silently.",
    error_line="UnicodeError: bad surrogate pair",
    environment=("Kiln 2.4.0",),
)


@pytest.fixture(scope="module")
def run_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("selection")
    save_tiny_bert(directory / "base")
    (directory / "train.jsonl").write_text(f"{ISSUE.model_dump_json()}\n" * 2)
    config = {
        "task": "selection",
        "base": str(directory / "base"),
        "encoder_dropout": 0,
        "finetune": {"batch_size": 2, "epochs": 40, "learning_rate": 0.01},
    }
    (directory / "config.yaml").write_text(json.dumps(config))
    train_adapter(
        str(directory / "config.yaml"),
        data=[directory],
        output_directory=directory / "adapter",
        command="",
    )
    return directory


def test_targets_mark_the_labelled_units_and_words():
    example = build_example(parse_sample(ISSUE), build_tiny_tokenizer())
    units, spans = example.model_input.units, example.model_input.token_spans
    best = example.unit_targets.argmax(axis=0)
    assert units[best[UnitOutput.SUMMARY]].text == ISSUE.key_sentence
    assert units[best[UnitOutput.ERROR]].text == ISSUE.error_line
    tagged = np.flatnonzero(example.token_targets[:, TokenOutput.FAILING_VERSION])
    pieces = [units[example.model_input.token_units[i]].text[slice(*spans[i])] for i in tagged]
    assert "".join(pieces) == "Kiln2.4.0"


def test_augmented_labels_stay_in_the_text():
    sample = parse_sample(ISSUE)
    copies = [augment_sample(sample, [sample], random.Random(seed)) for seed in range(60)]
    assert any(copy.labels.last_working_version for copy in copies)
    for copy in copies:
        text = " ".join(block.text for section in copy.sections for block in section.blocks)
        assert ISSUE.error_line in text
        assert (copy.labels.last_working_version or "") in text


def test_serving_computes_what_training_does(run_directory):
    adapter = run_directory / "adapter"
    base = transformers.BertModel.from_pretrained(run_directory / "base", add_pooling_layer=False)
    model = peft.PeftModel.from_pretrained(base, adapter).get_base_model()
    model.heads = Heads(model.config.hidden_size)
    model.heads.load_state_dict(load_file(adapter / HEADS_FILE))
    unseen = ISSUE.model_copy(update={"body": "Sorting by date puts March first. " * 25})
    tokenizer = build_tiny_tokenizer()
    inputs = [build_example(parse_sample(each), tokenizer).model_input for each in (ISSUE, unseen)]
    with torch.no_grad():
        logits = compute_logits(model.eval(), inputs)
    settings = Settings(selection_adapter=str(adapter), cache_dir=run_directory)
    scores = ModelRegistry(settings).selector.score_input(inputs[1])
    expected_units = logits.units[len(inputs[0].units) + 1 :, : UnitOutput.LEAD].sigmoid()
    np.testing.assert_allclose(scores.units[1:, : UnitOutput.LEAD], expected_units, atol=0.05)
    expected_tokens = logits.tokens[len(inputs[0].token_units) :].sigmoid()
    assert np.abs(scores.tokens - expected_tokens.numpy()).mean() < 0.01
    np.testing.assert_allclose(scores.issue, logits.issues[1, :3].sigmoid(), atol=0.05)


def test_trained_adapter_fits_its_data_and_records_its_scores(run_directory, tmp_path):
    adapter, settings = run_directory / "adapter", Settings(cache_dir=run_directory)
    data = run_directory / "train.jsonl"
    evaluate_selector(
        str(adapter), data, rows=1, output_directory=tmp_path, settings=settings, command=""
    )
    scores = Card.load(adapter).scores["train"]["systems"]["adapter"]
    assert scores["error_line_recall"] == scores["key_sentence_hit_rate"] == 100


def test_metrics_count_wrong_and_absent_predictions():
    def predict(error_line, version):
        return Prediction(
            sentences=(),
            has_comment=True,
            error_line=error_line,
            issue_type="bug",
            failing_versions=(version,),
        )

    predictions = [
        predict(ISSUE.error_line, "v2.4.0"),
        predict("make: Error 2", "Kiln 2.4"),
        predict(None, "Kiln 12.4.0"),
        predict(None, "Linux"),
    ]
    metrics = compute_metrics([ISSUE] * 4, predictions)
    assert (metrics["error_line_recall"], metrics["error_line_precision"]) == (25, 50)
    assert (metrics["failing_version_recall"], metrics["failing_version_precision"]) == (25, 33.3)


def test_row_without_labels_is_reported(tmp_path):
    (tmp_path / "rows.jsonl").write_text('{"title": "Crash", "body": "On start."}\n')
    with pytest.raises(IssuesmithError, match="row 1: type"):
        train_adapter(
            "selection",
            data=[tmp_path / "rows.jsonl"],
            output_directory=tmp_path / "out",
            command="",
        )
