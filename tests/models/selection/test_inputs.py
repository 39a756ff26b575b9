import numpy as np
import pytest

from issuesmith.issues.parser import parse_issue_body
from issuesmith_models.selection.inputs import FEATURE_COUNT, WINDOW_TOKENS, build_input
from issuesmith_models.selection.units import build_units


def spell_number(number):
    return "".join("abcdefghij"[int(digit)] for digit in str(number))


def build_long_body(line_count):
    log = [f"copying part {spell_number(number)}" for number in range(line_count)]
    log.insert(line_count // 2, "OSError: quota of the volume is used up")
    prose = [f"Remark {spell_number(number)} concerns our setup." for number in range(line_count)]
    return "\n".join(["Backups stop.", "```", *log, "```", *prose, "", "Solved by a larger quota."])


def test_shortlist_is_bounded_and_keeps_the_error_and_the_last_sentence():
    shorter, longer = (
        build_units("Backup", parse_issue_body(build_long_body(count)).sections)
        for count in (300, 900)
    )
    texts = [unit.text for unit in longer]
    assert len(longer) <= len(shorter) < 200
    assert {"Backups stop.", "OSError: quota of the volume is used up"} <= set(texts)
    assert texts[-1] == "Solved by a larger quota."


def test_token_indices_locate_each_unit_in_every_window(tokenizer):
    units = build_units("Backup stops", parse_issue_body(build_long_body(40)).sections)
    model_input = build_input(units, tokenizer)
    token_ids = np.concatenate(model_input.windows)[model_input.token_indices]
    assert len(model_input.windows) > 1
    assert max(map(len, model_input.windows)) <= WINDOW_TOKENS
    for index, unit in enumerate(units):
        expected = tokenizer.encode(unit.text, add_special_tokens=False).ids
        assert token_ids[model_input.token_units == index][1:].tolist() == expected


@pytest.mark.parametrize(("title", "body"), [("", ""), ("x " * 900, "?"), ("a", "y " * 9000)])
def test_degenerate_issue_has_one_window(tokenizer, title, body):
    units = build_units(title, parse_issue_body(body).sections)
    model_input = build_input(units, tokenizer)
    assert len(model_input.windows) == 1
    assert model_input.features.shape == (len(units), FEATURE_COUNT)
