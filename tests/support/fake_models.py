"""Fakes of `ModelRegistry` and its models."""

from issuesmith.text.tokenization import split_sentences
from issuesmith_models.engines.base import Completion
from issuesmith_models.template.writer import TemplateWriter
from tests.support.fake_selector import FakeSelector
from tests.support.triage import WordEmbedder


class FakeSummarizer:
    """Returns `line`, or else the first words of the report.

    `calls` holds the size of each batch.
    """

    batch_size = 4

    def __init__(self, line=...):
        self.line = line
        self.calls = []

    def summarize_all(self, reports):
        self.calls.append(len(reports))
        return [self._build_output(report) for _, report in reports]

    def _build_output(self, report):
        if self.line is not ...:
            return self.line
        blocks = report.get_blocks("description", "observed", "proposal")
        prose = [block.text for block in blocks if block.kind != "code"]
        return " ".join(split_sentences(prose[0])[0].split()[:14]) if prose else None


class FakeModelRegistry:
    """With `line=None`, every summary fails its checks."""

    def __init__(self, line=...):
        self.selector = FakeSelector()
        self.summarizer = FakeSummarizer(line)
        self.template_writer = FakeTemplateWriter()
        self.embedder = WordEmbedder()

    def summarize_non_english(self, report):
        return None

    def check(self):
        pass

    def find_damage(self):
        return []

    def prepare(self):
        pass

    def describe(self):
        return {"device": "cpu", "summary_adapter": "stand-in", "template_adapter": "stand-in"}


TEMPLATE = """\
---
name: Bug report
about: Report something that does not work
title: ''
labels: bug
assignees: ''
---

### What happened

Describe what you did and what you saw.

### Version

Which version of <|Repo_Name|> do you use?"""


class ScriptedEngine:
    """Answers an instruction with `template`, and a field's question from `lines` or by rule."""

    def __init__(self, template=TEMPLATE, lines=None, complete=True):
        self.template, self.lines, self.complete = template, lines or {}, complete
        self.calls = []

    def generate(self, prompts, decoding):
        self.calls.append([prompt.user for prompt in prompts])
        return [[Completion(self._build_output(prompt), 0.0, self.complete)] for prompt in prompts]

    def _build_output(self, prompt):
        if prompt.assistant_prefix:
            return "\n\nDescribe the problem.\n\n### Steps\n\nList what you did."
        _, separator, headline = prompt.user.partition("\ndescribe: ")
        if not separator:
            return self.template
        return self.lines.get(headline, f"Tell us about the {headline.lower().rstrip('?.')}.")


class FakeTemplateWriter(TemplateWriter):
    def __init__(self, **script):
        super().__init__(ScriptedEngine(**script))
