"""Files that the release wrote or accepted load with every key and value."""

import json
import shutil

import pytest
import yaml

from issuesmith.repository.config import parse_config
from issuesmith_features.registry import REGISTRY
from issuesmith_models.adapter import Card
from issuesmith_training.config import read_config, read_task
from issuesmith_training.summary.config import SummaryConfig
from issuesmith_training.template.recipe import GirtConfig
from tests.golden.released import FIXTURES, NAMES, read_fixture


def assert_contains(actual, expected):
    """At any depth, `actual` may have more keys than `expected`."""
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert_contains(actual[key], value)
    else:
        assert actual == expected


def dump_model(model):
    return model.model_dump(mode="json", by_alias=True)


def test_repository_config_loads():
    text = read_fixture("issuesmith.yml")
    assert_contains(
        dump_model(parse_config(REGISTRY.config_model, text, "issuesmith.yml")),
        yaml.safe_load(text),
    )


@pytest.mark.parametrize(
    ("name", "model"),
    [("training-summary.yaml", SummaryConfig), ("training-template.yaml", GirtConfig)],
)
def test_training_config_loads(name, model):
    config = read_config(str(FIXTURES / name), model)
    assert_contains(dump_model(config), yaml.safe_load(read_fixture(name)))


@pytest.mark.parametrize("name", NAMES["training_configs"])
def test_shipped_training_config_keeps_its_name(name):
    assert read_task(name) == ("template" if name.startswith("girt") else "summary")


def test_adapter_card_loads(tmp_path):
    shutil.copy(FIXTURES / "card.json", tmp_path)
    assert_contains(dump_model(Card.load(tmp_path)), json.loads(read_fixture("card.json")))
