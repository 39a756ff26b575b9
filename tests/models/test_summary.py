from types import SimpleNamespace

import pytest

from issuesmith.issues.parser import parse_issue_body
from issuesmith.issues.schema import Issue
from issuesmith_features.summaries.pipeline import SummaryRequest, summarize_issue
from issuesmith_features.summaries.spec import SummaryOptions
from issuesmith_models.engines.base import Completion
from issuesmith_models.summary.checks import get_rejection_reason, normalize_summary
from issuesmith_models.summary.excerpt import build_excerpt
from issuesmith_models.summary.prompt import Tags, build_prompt
from issuesmith_models.summary.reranking import select_best_title
from issuesmith_models.summary.salience import predict_title_probabilities
from issuesmith_models.summary.summarizer import InferenceConfig, Summarizer
from tests.models.sources import source_of
from tests.support.fake_selector import FakeSelector

SOURCE = "Since 2.4.1 the exporter crashes in `write_page` when a PDF has no title."
FORM = """\
### Checks

- [x] I searched the existing issues

### What happened?

Hi all! The exporter crashes on save. See https://example.com/a/long/address.

### Expected behavior

A saved file.

### Additional context

_No response_
"""


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("Exporter crashes when a PDF has no title", None),
        ("", "too short or too long"),
        ("Exporter crashes when a PDF has a", "cut off"),
        ("Exporter crashes in `write_page", "cut off"),
        ("Exporter crashes with the following error", "cut off"),
        ("Exporter crashes exporter crashes on PDF", "repeats itself"),
        ("Describe the bug and steps to reproduce", "too general"),
        ("Exporter crashes since 2.4.2", "states what the report does not"),
        ("Exporter crashes in write_pages_now", "states what the report does not"),
        ("Exporter leaks memory under heavy load", "strays from the report's words"),
    ],
)
def test_checks(line, reason):
    assert get_rejection_reason(line, SOURCE) == reason


def test_title_may_not_name_working_version_or_import():
    source = "Embedding the widget fails with 4.10.0. With 4.0.2 it's working. `import widget`"
    assert get_rejection_reason("Embedding the widget fails with 4.10.0", source) is None
    assert (
        get_rejection_reason("Embedding the widget fails with 4.0.2", source)
        == "blames a version that works"
    )
    assert get_rejection_reason("Embedding fails on `import widget`", source) == "is pasted code"


def chosen(candidates, source=SOURCE):
    return select_best_title(candidates, source_of(source))


def test_of_equally_likely_lines_the_one_with_the_reports_key_words_is_chosen():
    source = f"{SOURCE} The exporter needs no title in a PDF. My desk lamp is off as well."
    lines = ["Desk lamp is off", "Exporter crashes on a PDF with no title", "Crashes in write_page"]
    candidates = [Completion(line, -0.5, is_complete=True) for line in lines]
    assert chosen(candidates, source) == lines[1]
    assert chosen([candidates[2], Completion(lines[1], -9, is_complete=True)], source) == lines[2]


def test_search_completes_only_if_no_candidate_is_valid(chat_tokenizer):
    class Hasty:
        def __init__(self):
            self.chat_tokenizer, self.asked = chat_tokenizer, []

        def generate(self, prompts, decoding):
            self.asked.append(len(prompts))
            line = (
                "Exporter crashes on save"
                if decoding.max_forward_passes
                else "Importer stalls at login"
            )
            return [[Completion(line, 0, is_complete=True)] for _ in prompts]

    engine, bodies = Hasty(), ["The importer stalls at login.", "The exporter crashes on save."]
    lines = Summarizer(engine, InferenceConfig()).summarize_all(
        [(Tags(), parse_issue_body(b)) for b in bodies]
    )
    assert lines == ["Importer stalls at login", "Exporter crashes on save"]
    assert [count for count in engine.asked if count] == [2, 1]


def test_tidying_keeps_an_identifiers_case():
    assert normalize_summary(" cannot  save a file.") == "Cannot save a file"
    assert normalize_summary("numpy import is slow") == "numpy import is slow"


def test_only_a_complete_line_that_passes_is_chosen():
    cut = Completion("Exporter crashes on PDF", -0.1, is_complete=False)
    invented = Completion("Exporter crashes since 3.0", -0.2, is_complete=True)
    good = Completion("Exporter crashes since 2.4.1", -0.3, is_complete=True)
    assert chosen([cut, invented, good]) == good.text
    assert chosen([cut, invented]) is None


def test_excerpt_is_reporters_prose(chat_tokenizer):
    assert build_excerpt(parse_issue_body(FORM), chat_tokenizer, 200) == (
        "Observed: The exporter crashes on save. See URL.\nExpected: A saved file."
    )


def test_excerpt_includes_error_from_end_of_long_report(chat_tokenizer):
    prose = " ".join(f"The window number {n} is grey." for n in range(500))
    log = "Traceback (most recent call last):\n" + '  File "a.py", line 1, in f\n' * 900
    text = build_excerpt(
        parse_issue_body(f"{prose}\n\n```\n{log}KeyError: 'title'\n```"), chat_tokenizer, 120
    )
    assert text.startswith("The window number 0 is grey.")
    assert text.endswith("\nError: KeyError: 'title'")
    assert len(chat_tokenizer.encode(text)) <= 130


def test_labels_give_the_component_and_the_importance():
    tags = Tags.from_github("acme/desk", ["bug", "area/export", "Priority: High"])
    assert build_prompt(tags, "It stalls.").user == (
        "Product: desk\nComponent: export\nImportance: High\nDescription: It stalls."
    )


def test_neither_the_title_nor_an_empty_report_reaches_the_model(chat_tokenizer):
    class Recorder:
        def __init__(self):
            self.chat_tokenizer, self.prompts = chat_tokenizer, []

        def generate(self, prompts, _decoding):
            self.prompts += prompts
            return [
                [Completion("Exporter crashes on Tuesdays", 0, is_complete=True)] for _ in prompts
            ]

    engine = Recorder()
    models = SimpleNamespace(
        selector=FakeSelector(), summarizer=Summarizer(engine, InferenceConfig())
    )
    for body in (SOURCE, ""):
        issue = Issue(title="Exporter crashes on Tuesdays", body=body)
        request = SummaryRequest(
            issue, options=SummaryOptions(), always_summary=True, always_title=True
        )
        assert summarize_issue(request, models=models).suggested_title is None
    assert {prompt.user for prompt in engine.prompts} == {f"Description: {SOURCE}"}


def test_alternatives_that_were_turned_down_are_not_read(chat_tokenizer):
    body = (
        "### Proposed solution\n\nUse the cache folder.\n\n### Alternatives\n\nUse the home folder."
    )
    assert (
        build_excerpt(parse_issue_body(body), chat_tokenizer, 200)
        == "Proposal: Use the cache folder."
    )


def test_failure_word_is_more_salient_than_filler():
    chances = predict_title_probabilities(
        source_of("However, something here seems to hang on startup.")
    )
    assert min(chances["hang"], chances["startup"]) > 3 * max(chances["someth"], chances["seem"])


@pytest.mark.parametrize(
    ("second", "shown"),
    [
        ("Bin edges are wrong for large ranges",) * 2,
        ("Bin edges for large ranges", "Binner uses linspace"),
    ],
)
def test_background_title_is_regenerated_without_its_sentence(chat_tokenizer, second, shown):
    def generate(prompts, _decoding):
        lines = ["Binner uses linspace" if "linspace" in p.user else second for p in prompts]
        return [[Completion(line, 0, is_complete=True)] for line in lines]

    summarizer = Summarizer(
        SimpleNamespace(chat_tokenizer=chat_tokenizer, generate=generate), InferenceConfig()
    )
    report = parse_issue_body("The binner uses linspace. Its bin edges are wrong for large ranges.")
    assert summarizer.summarize_all([(Tags(), report)]) == [shown]


def test_proposal_keeps_label_when_first_sentence_is_omitted():
    source = source_of("It fails.\nExpected: It saves. It closes.\nSteps: Open it.")
    assert "\nExpected: It closes.\n" in source.remove_sentence("Expected: It saves.").excerpt
    assert source.remove_sentence("Steps: Open it.").excerpt.endswith("It closes.")
