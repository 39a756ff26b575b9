"""Selects the text of an issue that is compared: the reporter's own, without secrets."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from issuesmith.issues.parser import parse_issue_body
from issuesmith.text.markdown import remove_control_characters
from issuesmith.text.redaction import redact_secrets

MAX_TITLE_LENGTH = 256
MAX_PARSED_LENGTH = 16_000
# The encoder reads about 600 characters. The error line follows this many, so that it is read.
LEAD_LENGTH = 350
MAX_ENCODER_INPUT_LENGTH = 1500
MAX_TEMPLATE_LINE_COUNT = 10

_TEMPLATE_LINE = re.compile(r"(?m)^(?:#{2,4} |\*\*|<!--).{3,80}")


@dataclass(frozen=True)
class IssueText:
    """An issue's text by field. `environment` and `template_lines` only predict labels."""

    title: str
    prose: str = ""
    code: str = ""
    error_line: str = ""
    environment: str = ""
    template_lines: tuple[str, ...] = ()

    @property
    def encoder_body(self) -> str:
        """The body as the encoder reads it, most informative text first."""
        lead, remainder = self.prose[:LEAD_LENGTH], self.prose[LEAD_LENGTH:]
        word_end, _, remainder = remainder.partition(" ")
        text = " ".join(f"{lead}{word_end} {self.error_line} {remainder} {self.code}".split())
        return text[:MAX_ENCODER_INPUT_LENGTH] or self.title


def extract_issue_text(title: str, body: str, templates: Sequence[str] = ()) -> IssueText:
    """Parse an issue. `templates` are the contents of the repository's template files."""
    if len(body) > MAX_PARSED_LENGTH:  # A long log has its error at the start or at the end.
        body = f"{body[: MAX_PARSED_LENGTH // 2]}\n{body[-MAX_PARSED_LENGTH // 2 :]}"
    parsed = parse_issue_body(body, templates=templates)
    blocks = [
        block
        for section in parsed.sections
        if section.topic != "environment"
        for block in section.blocks
    ] or parsed.get_blocks()
    return IssueText(
        title=" ".join(redact_secrets(remove_control_characters(title)).split())[:MAX_TITLE_LENGTH],
        prose="\n".join(block.text for block in blocks if block.kind != "code"),
        code="\n".join(block.text for block in blocks if block.kind == "code"),
        error_line=parsed.primary_error or "",
        environment="\n".join(block.text for block in parsed.get_blocks("environment")),
        template_lines=tuple(
            map(redact_secrets, _TEMPLATE_LINE.findall(body)[:MAX_TEMPLATE_LINE_COUNT])
        ),
    )
