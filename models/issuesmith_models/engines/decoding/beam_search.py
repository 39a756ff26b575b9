"""Beam search over a token tree, with speculative draft tokens.

Each forward pass takes the beams' last tokens and drafts of their successors. A beam whose drafts
are accepted advances further. Without a pass limit, the result equals plain beam search.
"""

import heapq
import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from issuesmith_models.engines.base import GenerationParams
from issuesmith_models.engines.decoding.model_runner import FloatArray, IntArray
from issuesmith_models.engines.decoding.ngram_proposer import MAX_NGRAM_LENGTH, NgramProposer

# Loading the weights takes as long as computing about this many tokens on a CPU.
TOKENS_PER_DECODE_STEP = 12
# The typical negative log probability of a token. It makes beams of unequal length comparable.
TOKEN_COST = 0.7
MIN_ACCEPTANCE_RATE = 0.15
MAX_VOCABULARY_SIZE = 1 << 20


@dataclass(eq=False)
class Node:
    """A token prefix. Its forward pass sets `slots`, its KV cache indexes, and `top_tokens`."""

    ids: tuple[int, ...]
    parent: Node | None = None
    slots: list[int] = field(default_factory=list)
    top_tokens: list[tuple[int, float]] | None = None
    children: dict[int, Node] = field(default_factory=dict)

    def get_child(self, token: int) -> Node:
        if token not in self.children:
            self.children[token] = Node((*self.ids, token), self)
        return self.children[token]


Beam = tuple[float, Node]


def estimate_decode_tokens(params: GenerationParams) -> int:
    """Estimate the tokens decoded per prompt, rejected drafts and pruned beams included."""
    if params.max_forward_passes:
        return params.max_forward_passes * max(TOKENS_PER_DECODE_STEP, params.num_beams)
    return params.max_tokens * (params.num_beams + 1)


class BeamSearch:
    def __init__(
        self, params: GenerationParams, stop_token_ids: frozenset[int], proposer: NgramProposer
    ) -> None:
        self.root = Node(())
        self._params = params
        self._stop_token_ids = stop_token_ids
        self._proposer = proposer
        self._rng = np.random.default_rng(params.seed)
        self._beams: list[Beam] = [(0.0, self.root)]
        self._hypotheses: dict[Node, float] = {}
        self._pass_count = 0

    @property
    def num_logprobs(self) -> int:
        """The number of top next tokens that the search needs per node."""
        if self._params.temperature > 0:
            return self._params.top_k or MAX_VOCABULARY_SIZE
        return 2 * self._params.num_beams

    def record_logprobs(self, node: Node, tokens: IntArray, scores: FloatArray) -> None:
        if self._params.temperature > 0:
            sampled_index = self._sample_index(scores)
            tokens, scores = (
                tokens[sampled_index : sampled_index + 1],
                scores[sampled_index : sampled_index + 1],
            )
        node.top_tokens = list(zip(tokens.tolist(), scores.tolist(), strict=True))
        self._proposer.add_ngram(node.ids[-MAX_NGRAM_LENGTH:], node.top_tokens[0][0])

    def plan_next_pass(self) -> list[Node]:
        """Return the next pass's nodes, parents first; empty when the search has finished."""
        self._advance_completed_beams()
        limit = self._params.max_forward_passes
        if limit is None:
            pending_beams = [beam for beam in self._beams if beam[1].top_tokens is None]
        else:
            pending_beams = self._advance_ready_beams()
            if self._pass_count >= limit and self._hypotheses:
                return []
        self._pass_count += 1
        return self._add_draft_tokens(pending_beams)

    def get_hypotheses(self) -> list[tuple[list[int], float]]:
        """Return each finished hypothesis's token ids and score, best first."""
        scored = [
            (list(node.ids), logprob / len(node.ids) ** self._params.length_penalty)
            for node, logprob in self._hypotheses.items()
        ]
        scored.sort(key=lambda hypothesis: -hypothesis[1])
        return scored if self._params.max_forward_passes else scored[: self._params.num_beams]

    def _advance_completed_beams(self) -> None:
        """Expand the beams for as long as all of them have logprobs."""
        while self._beams and all(node.top_tokens for _, node in self._beams):
            self._beams = self._expand_beams(self._beams)
            if (
                self._params.max_forward_passes is None
                and len(self._hypotheses) >= self._params.num_beams
            ):
                self._beams = []

    def _advance_ready_beams(self) -> list[Beam]:
        """Expand the beams that have logprobs, and return those that need a forward pass."""
        beams, pending_beams = self._beams, []
        while beams:
            pending_beams += [beam for beam in beams if beam[1].top_tokens is None]
            beams = self._expand_beams(beams)
        return pending_beams

    def _expand_beams(self, beams: Sequence[Beam]) -> list[Beam]:
        expansions = [
            (logprob + score, node, token)
            for logprob, node in beams
            for token, score in node.top_tokens or ()
        ]
        expansions.sort(key=lambda expansion: -expansion[0])
        next_beams: list[Beam] = []
        for rank, (logprob, parent, token) in enumerate(expansions):
            node = parent.get_child(token)
            if token not in self._stop_token_ids and len(node.ids) < self._params.max_tokens:
                next_beams.append((logprob, node))
            elif rank < self._params.num_beams:
                self._hypotheses[node] = logprob
            if len(next_beams) == self._params.num_beams:
                break
        return next_beams

    def _add_draft_tokens(self, pending_beams: Sequence[Beam]) -> list[Node]:
        """Select the best beam and draft tokens. Without a pass limit, beams come first."""
        has_pass_limit = self._params.max_forward_passes is not None
        queue = [
            (-logprob - TOKEN_COST * len(node.ids) if has_pass_limit else 0.0, order, 1.0, node)
            for order, (logprob, node) in enumerate(pending_beams)
        ]
        heapq.heapify(queue)
        nodes: list[Node] = []
        while queue and len(nodes) < max(TOKENS_PER_DECODE_STEP, self._params.num_beams):
            cost, order, path_probability, node = heapq.heappop(queue)
            nodes.append(node)
            token, acceptance_rate = self._proposer.propose_token(node.ids[-MAX_NGRAM_LENGTH:]) or (
                0,
                0.0,
            )
            can_extend = (
                token not in self._stop_token_ids and len(node.ids) + 1 < self._params.max_tokens
            )
            if can_extend and path_probability * acceptance_rate >= MIN_ACCEPTANCE_RATE:
                draft = (
                    cost - math.log(acceptance_rate),
                    order,
                    path_probability * acceptance_rate,
                    node.get_child(token),
                )
                heapq.heappush(queue, draft)
        return nodes

    def _sample_index(self, scores: FloatArray) -> int:
        weights = np.exp((scores.astype(float) - scores[0]) / self._params.temperature)
        nucleus = weights[
            : np.searchsorted(weights.cumsum(), self._params.top_p * weights.sum()) + 1
        ]
        return int(self._rng.choice(len(nucleus), p=nucleus / nucleus.sum()))
