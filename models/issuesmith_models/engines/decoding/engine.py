"""The engine of decoder-only models: the same batches and search on a CPU and on a GPU."""

from collections.abc import Sequence
from functools import cache, partial
from itertools import takewhile

from issuesmith_models.engines.base import Completion, GenerationParams, build_completion
from issuesmith_models.engines.batching import generate_in_batches
from issuesmith_models.engines.decoding.batch_state import BatchState
from issuesmith_models.engines.decoding.beam_search import BeamSearch, estimate_decode_tokens
from issuesmith_models.engines.decoding.model_runner import ModelRunner
from issuesmith_models.engines.decoding.ngram_proposer import NgramProposer
from issuesmith_models.tokenizer import ChatTokenizer, Prompt

# A separate prefill of the batch's common prefix must save more than this many tokens.
MIN_SHARED_PREFIX_SAVING = 32


class CausalEngine:
    def __init__(self, runner: ModelRunner, chat_tokenizer: ChatTokenizer) -> None:
        self.batch_size = runner.batch_size
        self.chat_tokenizer = chat_tokenizer
        self._runner = runner
        self._normalize_token = cache(
            lambda token: chat_tokenizer.decode([token]).strip().casefold()
        )
        # Only our own constant text outlives a call, so no user's text is ever cached.
        self._system_states: dict[str, BatchState] = {}

    def generate(
        self, prompts: Sequence[Prompt], params: GenerationParams
    ) -> list[list[Completion]]:
        rows = [(p.system, self.chat_tokenizer.encode_with_prefill(p)) for p in prompts]
        generate_batch = partial(self._generate_batch, params)
        return generate_in_batches(
            rows,
            generate_batch,
            max_batch_tokens=self._runner.max_kv_cache_tokens,
            reserved_output_tokens=estimate_decode_tokens(params),
        )

    def _get_system_state(self, system: str) -> BatchState:
        if system not in self._system_states:
            state = BatchState.create(self._runner)
            state.prefill([self.chat_tokenizer.encode_prefix(system)])
            self._system_states[system] = state.select_rows([0])  # A copy has no spare slots.
        return self._system_states[system]

    def _generate_batch(
        self, params: GenerationParams, system: str, rows: list[list[int]]
    ) -> list[list[Completion]]:
        stop_token_ids = params.get_stop_token_ids(self.chat_tokenizer)
        prefix_length = len(self.chat_tokenizer.encode_prefix(system))
        searches = [
            BeamSearch(
                params,
                frozenset(stop_token_ids),
                NgramProposer(row[prefix_length:], self._normalize_token),
            )
            for row in rows
        ]
        state = self._prefill_prompts(system, rows, searches)
        active_searches = searches
        while any(plans := [search.plan_next_pass() for search in active_searches]):
            active_indexes = [index for index, plan in enumerate(plans) if plan]
            if len(active_indexes) <= len(active_searches) / 2:
                state = state.select_rows(active_indexes)
                active_searches, plans = (
                    [active_searches[index] for index in active_indexes],
                    [plans[index] for index in active_indexes],
                )
            top_tokens = zip(
                *state.decode_tree(plans, active_searches[0].num_logprobs), strict=True
            )
            for search, plan in zip(active_searches, plans, strict=True):
                for node in plan:
                    search.record_logprobs(node, *next(top_tokens))
        return [
            [
                build_completion(self.chat_tokenizer, ids, score, stop_token_ids)
                for ids, score in search.get_hypotheses()
            ]
            for search in searches
        ]

    def _prefill_prompts(
        self, system: str, rows: list[list[int]], searches: list[BeamSearch]
    ) -> BatchState:
        """Prefill `rows`, computing their common prefix once."""
        state, prefilled_length = (
            self._get_system_state(system),
            len(self.chat_tokenizer.encode_prefix(system)),
        )
        columns = zip(*(row[:-1] for row in rows), strict=False)
        shared_length = sum(1 for _ in takewhile(lambda column: len(set(column)) == 1, columns))
        if (shared_length - prefilled_length) * (len(rows) - 1) > MIN_SHARED_PREFIX_SAVING:
            state = state.select_rows([0])
            state.prefill([rows[0][prefilled_length:shared_length]])
            prefilled_length = shared_length
        state = state.select_rows([0] * len(rows))
        top_tokens = state.prefill(
            [row[prefilled_length:] for row in rows], searches[0].num_logprobs
        )
        for search, tokens, scores in zip(searches, *top_tokens, strict=True):
            search.record_logprobs(search.root, tokens, scores)
        return state
