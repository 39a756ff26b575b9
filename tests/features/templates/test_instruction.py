import pytest

from issuesmith.templates.schema import Field, Template
from issuesmith_features.templates.pipeline import apply_summary_edits
from issuesmith_models.engines.base import Completion
from issuesmith_models.template.postprocessing import postprocess_draft
from issuesmith_models.template.prompt import Instruction
from tests.support.snapshots import build_snapshot

TEMPLATE = Template(name="Crash", fields=(Field(label="To Reproduce"), Field(label="Logs")))


@pytest.mark.parametrize(
    "summary, added_headlines, note_count",
    [
        ("Ask for the GPU model and driver version.", ["GPU model and driver version"], 0),
        ("Use this template to report crashes. Ask for the proxy.", ["Proxy"], 0),
        ("Ask for the steps to reproduce.", [], 1),
        ("Ask for their password.", [], 1),
    ],
)
def test_summary_field_is_added_or_reported(summary, added_headlines, note_count):
    instruction = Instruction(headlines=TEMPLATE.headlines, summary=summary)
    template, notes = apply_summary_edits(TEMPLATE, instruction, build_snapshot())
    assert [h for h in template.headlines if h not in TEMPLATE.headlines] == added_headlines
    assert len(notes) == note_count


def test_invented_labels_and_versions_are_removed():
    text = "---\nname: Crash\nlabels: 'bug, gpu: <|Repo_Name|>-1, issue-7'\n---\n"
    draft = Completion(
        text=f"{text}## Version\n- [ ] 3.1.4\n- [ ] 9.9\n", score=0, is_complete=True
    )
    template = postprocess_draft(draft, Instruction(summary="The GPU fails in 9.9"))
    assert (template.labels, template.fields[0].description) == (("bug",), "- [ ] 9.9")
