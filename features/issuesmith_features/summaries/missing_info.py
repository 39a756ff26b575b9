"""Detects the information that a bug report lacks, favoring precision over recall."""

import re
from collections.abc import Sequence

from issuesmith.issues.boilerplate import is_checkbox
from issuesmith.issues.classification import classify_by_tags
from issuesmith.issues.environment import remove_operating_systems
from issuesmith.issues.extraction import (
    MIN_ROLE_PROBABILITY,
    RoleScorer,
    describes_failure,
    extract_sentences,
)
from issuesmith.issues.headings import classify_heading
from issuesmith.issues.parser import parse_issue_body
from issuesmith.issues.schema import Issue, ParsedIssue
from issuesmith.text.email_replies import strip_quoted_email
from issuesmith.text.markdown import strip_html_comments
from issuesmith_models.selection import Selection

STEPS = "steps to reproduce"
EXPECTED = "expected behavior"
VERSION = "version"

MIN_BUG_CONFIDENCE = 0.75
MAX_VAGUE_WORD_COUNT = 30

# A role counts as absent only if every sentence's probability is below its limit.
_MAX_STEP_PROBABILITY = 0.3
_MAX_EXPECTATION_PROBABILITY = 0.15

# A quoted message, a code span, an option or a file name makes a report specific.
_LITERAL = re.compile(r'["“`]|(?<!\S)--\w|\w\.[a-z]{2,4}\b')
_ATTACHMENT = re.compile(
    r"(?i)!\[|<img|<video|user-(?:attachments|images)|/assets/|attachment (?:\d|\(id)|gist\.github"
    r"|pastebin"
)
_ATTACHMENT_MENTION = re.compile(r"(?i)attach|screen ?shot")
_HEADING = re.compile(r"(?m)^(?:#{1,6} |\*\*)(.{1,130})$")
_ACTION = re.compile(
    r"(?i)https?://|\brepro|\bsteps?\b|\b(?:when|whenever|after|if|while|once|upon|by) (?:\w+ing|I"
    r"|we|you)\b|\b(?:I|we)(?:['’]m|['’]ve| am| have| was| just)? (?:tr[iy]|ran|run|us[ei]|call"
    r"|click|open|creat|set)"
)
_COMMAND = re.compile(
    r"(?m)^[^\S\n]*+(?:\S*[$>%#] |import |from \S+ import|def |fn |curl |docker )"
)
_IMPLIED_EXPECTATION = re.compile(
    r"(?i)should|expect|suppos|instead|rather|would|want|ought|must|need|used to|correct"
    r"|work(?:s|ed)\b|crash|error|exception|fail|dump|abort|lock|kill|never|\bno\b|time ?out|stuck"
    r"|missing|wrong|[^\x00-\u2fff]|segfault|panic|hang|freez|leak|broke|cannot|can['’]?t|unable"
    r"|n['’]t|\bnot\b"
)
_UNVERSIONED_SUBJECT = re.compile(
    r"(?i)\b(?:docs?|documentation|typo|readme|wiki|web ?site|site|links?|404|ci|tests?|tutorial"
    r"|demo|hacktoberfest|good first issue)\b"
)
_VERSION_NUMBER = (
    r"(?<![\d.:])(?!\d+\.\d+\.\d+\.\d+[:/]|127\.0\.0\.1|0\.0\.0\.0)\d++\.(?:\d++|x)"
    r"(?! ?(?:[kmg]i?b|m?s|sec|seconds|minutes|hours)\b|%)"
)
_VERSION_IN_CODE = re.compile(rf"(?i)(?<!python){_VERSION_NUMBER}|version\W+\w*\d")
_VERSION_IN_PROSE = re.compile(
    rf"(?i){_VERSION_NUMBER}|\bv\d|\b(?=[a-f]*\d)[0-9a-f]{{7,40}}\b|\b[a-z]?20\d{{6}}|\br\d{{3}}"
    r"|\b(?:latest|newest|master|trunk|nightly|beta|up.to.date|(?-i:HEAD)|(?:build|commit) \w*\d)"
    r"|\b(?:on|from|of|using|current|at|in) `?(?:main|dev|develop|stable|git)`?(?:\W*$|[,.)]"
    r"| (?:and|as|at|with))"
    r"|`(?:main|dev|develop)`|\b(?:main|dev|develop) branch"
    r"|\b(?:current|last|this|recent|new) (?:version|release|build"
    r"|code)"
    r"|version\W+(?:is )?\w*\d|(?-i:\w,? [A-Z][A-Za-z]+ \d{1,4}\b)"
)


def find_missing_info(
    issue: Issue,
    report: ParsedIssue,
    selection: Selection,
    roles: RoleScorer,
    *,
    replies: Sequence[str] = (),
) -> tuple[str, ...]:
    """Return what a definite bug report lacks, unless one of the reporter's `replies` has it."""
    is_likely_bug = (
        selection.issue_type == "bug" and selection.type_confidence >= MIN_BUG_CONFIDENCE
    )
    if not (is_likely_bug and report.sections) or classify_by_tags(issue) not in ("bug", None):
        return ()
    missing_items = _find_absent_items(issue, report, roles)
    if selection.failing_versions:
        missing_items = [name for name in missing_items if name != VERSION]
    for reply in map(_strip_quotations, replies if missing_items else ()):
        reply_issue = Issue(body=reply)
        still_absent = _find_absent_items(reply_issue, parse_issue_body(reply), roles)
        missing_items = [name for name in missing_items if name in still_absent]
    return tuple(missing_items)


def is_vague_report(issue: Issue, report: ParsedIssue, roles: RoleScorer) -> bool:
    """Return whether `issue` reports a failure with no error message, steps or version."""
    text = " ".join([issue.title, *extract_sentences(report.get_blocks())])
    if report.primary_error or _LITERAL.search(text) or not describes_failure(text):
        return False
    is_brief = len(text.split()) <= MAX_VAGUE_WORD_COUNT
    return is_brief and {STEPS, VERSION} <= set(_find_absent_items(issue, report, roles))


def _strip_quotations(reply: str) -> str:
    lines = strip_quoted_email(reply).split("\n")
    return "\n".join(line for line in lines if not line.lstrip().startswith(">"))


def _find_absent_items(issue: Issue, report: ParsedIssue, roles: RoleScorer) -> list[str]:
    """An attachment may contain any item, so then none counts as absent."""
    texts = (block.text for block in report.get_blocks())
    body = strip_html_comments(issue.body)
    if any(map(_ATTACHMENT_MENTION.search, texts)) or _ATTACHMENT.search(body):
        return []
    checks = {
        STEPS: lacks_steps(issue, report, roles),
        EXPECTED: lacks_expectation(issue, report, roles),
        VERSION: _lacks_version(issue, report),
    }
    return [name for name, is_absent in checks.items() if is_absent]


def lacks_steps(issue: Issue, report: ParsedIssue, roles: RoleScorer) -> bool:
    """Return whether the report has no steps, code sample, link or described action."""
    sentences = extract_sentences(report.get_blocks())
    code = [block.text for block in report.get_blocks() if block.kind == "code"]
    has_code_sample = len(code) > bool(report.primary_error) or any(map(_COMMAND.search, code))
    if (
        report.get_blocks("steps")
        or has_code_sample
        or any(b.numbered for b in report.get_blocks())
    ):
        return False
    if any(link.startswith("http") for link in _extract_links(issue)):
        return False
    if any(map(_ACTION.search, [issue.title, *sentences])):
        return False
    has_empty_section = any(
        classify_heading(heading) == "steps" for heading in _extract_headings(issue)
    )
    max_probability = MIN_ROLE_PROBABILITY["steps"] if has_empty_section else _MAX_STEP_PROBABILITY
    return all(roles(text)["steps"] < max_probability for text in sentences)


def lacks_expectation(issue: Issue, report: ParsedIssue, roles: RoleScorer) -> bool:
    """Return whether the report neither states nor implies the expected behavior."""
    sentences = extract_sentences(report.get_blocks())
    if report.get_blocks("expected", "proposal") or report.primary_error:
        return False
    texts = [issue.title, *issue.labels, *(block.text for block in report.get_blocks())]
    if any(map(_IMPLIED_EXPECTATION.search, texts)):
        return False
    return all(roles(text)["expected"] < _MAX_EXPECTATION_PROBABILITY for text in sentences)


def _lacks_version(issue: Issue, report: ParsedIssue) -> bool:
    names = [issue.title, *issue.labels]
    field_texts = [section.heading for section in report.sections]
    field_texts += [block.text for block in report.get_blocks("environment")]
    if any(map(_UNVERSIONED_SUBJECT.search, names)) or "version" in " ".join(field_texts).lower():
        return False
    code = [block.text for block in report.get_blocks() if block.kind == "code"]
    prose = [block.text for block in report.get_blocks() if block.kind != "code"]
    if any("version" in heading.lower() for heading in _extract_headings(issue)):
        # The template's version field is empty, and an OS version does not replace it.
        prose = [remove_operating_systems(text) for text in prose]
    in_prose = any(map(_VERSION_IN_PROSE.search, [*names, *prose, *_extract_links(issue)]))
    return not in_prose and not any(map(_VERSION_IN_CODE.search, code))


def _extract_headings(issue: Issue) -> list[str]:
    """Return all headings, including those of empty sections, which the parser drops."""
    return _HEADING.findall(strip_html_comments(issue.body))


def _extract_links(issue: Issue) -> list[str]:
    """Return the link targets outside checklists."""
    lines = (line for line in strip_html_comments(issue.body).splitlines() if not is_checkbox(line))
    return re.findall(r"\]\(([^()\s]+)\)", "\n".join(lines))
