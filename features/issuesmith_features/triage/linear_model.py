"""A linear model over named features, stored as JSON."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel


class LinearModel(BaseModel, frozen=True):
    """The weights apply to unstandardized features."""

    weights: dict[str, float]
    bias: float

    def compute_logits(self, features: Mapping[str, NDArray[np.floating]]) -> NDArray[np.float64]:
        """Return one logit for each row of `features`."""
        inputs = np.array([features[name] for name in self.weights], np.float64)
        logits: NDArray[np.float64] = list(self.weights.values()) @ inputs + self.bias
        return logits
