"""Classifies the project type, and falls back to a broader one when confidence is low."""

from collections.abc import Mapping

from issuesmith_features.templates.detection.classifier import extract_features, load_classifier
from issuesmith_features.templates.detection.rules import ProjectType, load_detection_rules
from issuesmith_features.templates.detection.signals import SignalSources

MIN_CONFIDENCE = 0.7
NEUTRAL_TYPE = "project"
_MAX_SIGNAL_SCORE = 14


def score_signals(sources: SignalSources) -> dict[str, float]:
    """Return the capped total weight of each project type's matching signals, by type id."""
    return {
        rule.id: min(sources.score(rule.signals, rule.prerequisites)[0], _MAX_SIGNAL_SCORE)
        for rule in load_detection_rules().project_types
        if rule.id != NEUTRAL_TYPE
    }


def classify_project(sources: SignalSources) -> dict[str, float]:
    """Return the probability of each project type, by type id."""
    return load_classifier().predict_probabilities(
        score_signals(sources), extract_features(sources)
    )


def select_project_type(probabilities: Mapping[str, float]) -> tuple[ProjectType, float]:
    """Return the first of the likeliest type and its fallback that reaches MIN_CONFIDENCE.

    A fallback's probability includes those of its subtypes. The last resort is the neutral type.
    """
    rules = {rule.id: rule for rule in load_detection_rules().project_types}
    best = max(probabilities, key=probabilities.__getitem__)
    if probabilities[best] >= MIN_CONFIDENCE:
        return rules[best], probabilities[best]
    fallback = rules[best].fallback or best
    total = sum(p for name, p in probabilities.items() if fallback in (name, rules[name].fallback))
    return rules[fallback if total >= MIN_CONFIDENCE else NEUTRAL_TYPE], total
