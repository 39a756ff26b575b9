"""A selection model that follows fixed rules, for tests that need no real one."""

from issuesmith.text.tokenization import is_redundant, split_sentences
from issuesmith_models.selection import Selection


class FakeSelector:
    """Selects the report's first sentence of prose. `overrides` replace fields of the result."""

    def __init__(self, **overrides):
        self.overrides = overrides
        self.call_count = 0

    def select(self, title, report, *, repo=""):
        self.call_count += 1
        blocks = report.get_blocks("description", "observed", "proposal")
        prose = [block.text for block in blocks if block.kind != "code"]
        sentences = split_sentences(prose[0])[:1] if prose else []
        sentences = tuple(text for text in sentences if not is_redundant(text, title))
        fields = {
            "sentences": sentences,
            "adds_to_title": bool(sentences),
            "error_line": None,
            "error_probability": 1.0,
            "issue_type": "bug",
            "type_confidence": 1.0,
            "failing_versions": (),
            "last_working_version": None,
            "missing_version_probability": 1.0,
        }
        return Selection(**fields | self.overrides)
