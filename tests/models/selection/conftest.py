import numpy as np
import pytest

from issuesmith.issues.parser import parse_issue_body
from issuesmith_models.selection.heads import Scores, TokenOutput, UnitOutput
from issuesmith_models.selection.inputs import build_input
from issuesmith_models.selection.selector import decode_selection
from issuesmith_models.selection.units import build_units
from tests.support.tiny_bert import build_tiny_tokenizer


@pytest.fixture(scope="session")
def tokenizer():
    return build_tiny_tokenizer()


@pytest.fixture
def decode(tokenizer):
    """Decode scores that are high for the units and words that contain the given texts."""

    def decode_marked(
        body, *, title="Bug", summary=(), error=(), failing=(), working=(), **options
    ):
        model_input = build_input(build_units(title, parse_issue_body(body).sections), tokenizer)
        units = np.zeros((len(model_input.units), len(UnitOutput)), np.float32)
        tokens = np.zeros((len(model_input.token_units), len(TokenOutput)), np.float32)
        starts, ends = model_input.token_spans.T
        for index, unit in enumerate(model_input.units):
            in_unit = model_input.token_units == index
            if unit.is_sentence and any(text in unit.text for text in summary):
                units[index, UnitOutput.SUMMARY] = tokens[in_unit, TokenOutput.SUMMARY] = 0.9
            for text, probability in dict(error).items():
                units[index, UnitOutput.ERROR] += probability * (text in unit.text)
            marked = {TokenOutput.FAILING_VERSION: failing, TokenOutput.WORKING_VERSION: working}
            for output, texts in marked.items():
                for text in filter(unit.text.__contains__, texts):
                    start = unit.text.index(text)
                    tokens[in_unit & (starts < start + len(text)) & (ends > start), output] = 0.9
        scores = Scores(tokens, units, issue=np.ones(3), types=np.array([0.1, 0.7, 0.1, 0.1]))
        return decode_selection(model_input, scores, **options)

    return decode_marked
