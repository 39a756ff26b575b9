from issuesmith.issues.parser import parse_issue_body
from issuesmith_models.summary.excerpt import SummaryInput
from issuesmith_models.summary.prompt import Tags


def source_of(text):
    return SummaryInput(Tags(), parse_issue_body(text), text)
