"""A multinomial logistic regression that classifies a repository's project type."""

import json
import math
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from issuesmith_features.templates.detection.signals import SignalSources, compile_glob

WEIGHTS_PATH = Path(__file__).with_name("project_types.json")
_MAX_MANIFEST_CHARACTERS = 6_000
_MAX_README_CHARACTERS = 20_000
# A code block's language, a line's first command and subcommand, or a link's host.
_README_TERM = re.compile(
    r"(```[a-z]{1,12})|^[ $]{0,6}([a-z]{2,12} [a-z]{2,12})\b|(//[a-z.-]{4,40})", re.MULTILINE
)


@dataclass(frozen=True)
class TypeClassifier:
    """A type's logit is its signal score times `signal_weight`, plus its `weights` per feature."""

    signal_weight: float
    weights: Mapping[str, Mapping[str, float]]

    def predict_probabilities(
        self, signal_scores: Mapping[str, float], features: Mapping[str, float]
    ) -> dict[str, float]:
        """Return the probability of each project type in `signal_scores`."""
        logits = {name: self.signal_weight * score for name, score in signal_scores.items()}
        for feature, value in features.items():
            for name, weight in self.weights.get(feature, {}).items():
                if name in logits:
                    logits[name] += weight * value
        maximum = max(logits.values())
        total = sum(math.exp(logit - maximum) for logit in logits.values())
        return {name: math.exp(logit - maximum) / total for name, logit in logits.items()}


@cache
def load_classifier() -> TypeClassifier:
    data = json.loads(WEIGHTS_PATH.read_text(encoding="utf-8"))
    return TypeClassifier(data["signal_weight"], data["weights"])


def extract_features(sources: SignalSources) -> dict[str, float]:
    """Extract the terms of the description, README, paths and manifests, normalized per group."""
    words = re.findall(r"[a-z]{2,20}", " ".join([sources.name, *sources.about.values()]).lower())
    own_name = compile_glob("{name}{,/}", sources.names)
    root_paths = re.findall(r"^[^/\n]+/?$", sources.listing.lower(), re.MULTILINE)
    manifests = " ".join(text[:_MAX_MANIFEST_CHARACTERS] for text in sources.manifests.values())
    suffixes = Counter(re.findall(r"\.(\w{1,8})$", sources.listing.lower(), re.MULTILINE))
    introduction = " ".join(sources.about.values()).lower()
    readme = sources.readme[1][:_MAX_README_CHARACTERS].lower()
    groups = {
        "lead": {word.removesuffix("s") for word in re.findall(r"[a-z]{3,20}", introduction)[:12]},
        "readme": {"".join(parts) for parts in _README_TERM.findall(readme)},
        "word": {word.removesuffix("s") for word in words},
        "path": {"{name}" if own_name.match(path) else path for path in root_paths},
        "manifest": set(re.findall(r"[a-z][a-z_-]{2,30}", manifests.lower())),
        "suffix": {suffix for suffix, count in suffixes.items() if count * 20 > suffixes.total()},
    }
    features = {"bias": 1.0}
    for group, terms in groups.items():
        features |= {f"{group}:{term}": 1 / math.sqrt(len(terms) + 4) for term in terms}
    return features
