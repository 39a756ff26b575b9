"""Proposes draft tokens by n-gram lookup, for speculative decoding."""

from collections.abc import Callable, Sequence

# The approximate acceptance rate of a draft, by the length of the matched n-gram.
ACCEPTANCE_RATES = {3: 0.7, 2: 0.55, 1: 0.3}
MAX_NGRAM_LENGTH = max(ACCEPTANCE_RATES)


class NgramProposer:
    """Looks n-grams up in the prompt and in other beams, both of which completions repeat."""

    def __init__(self, prompt: Sequence[int], normalize_token: Callable[[int], str]) -> None:
        """Index `prompt`. Tokens match after `normalize_token`, such as `The` and ` the`."""
        self._normalize_token = normalize_token
        self._next_tokens: dict[tuple[str, ...], int] = {}
        for position in reversed(range(1, len(prompt))):
            self.add_ngram(prompt[max(0, position - MAX_NGRAM_LENGTH) : position], prompt[position])

    def add_ngram(self, context: Sequence[int], token: int) -> None:
        ngram = tuple(map(self._normalize_token, context))
        for length in ACCEPTANCE_RATES:
            self._next_tokens[ngram[-length:]] = token

    def propose_token(self, context: Sequence[int]) -> tuple[int, float] | None:
        """Return the draft token after `context` and its acceptance rate."""
        ngram = tuple(map(self._normalize_token, context))
        for length, acceptance_rate in ACCEPTANCE_RATES.items():
            if len(ngram) >= length and ngram[-length:] in self._next_tokens:
                return self._next_tokens[ngram[-length:]], acceptance_rate
        return None
