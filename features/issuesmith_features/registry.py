"""The list of features. To add one, add its line here."""

from issuesmith_features.feature import Registry
from issuesmith_features.playground.spec import PLAYGROUND
from issuesmith_features.summaries.spec import SUMMARIES
from issuesmith_features.templates.spec import TEMPLATES
from issuesmith_features.triage.spec import TRIAGE

REGISTRY = Registry(
    SUMMARIES,
    TEMPLATES,
    TRIAGE,
    PLAYGROUND,
)
