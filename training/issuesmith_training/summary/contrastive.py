"""Contrastive pre-training: a report must find its own masked copy among the batch's."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch.nn.functional import cross_entropy, normalize

from issuesmith.errors import IssuesmithError
from issuesmith_models.summary.prompt import build_components
from issuesmith_models.tokenizer import ChatTokenizer
from issuesmith_training.summary.config import Contrastive, Masking
from issuesmith_training.summary.sampling import Sample
from issuesmith_training.trainer.loop import plan_batches, train_stage
from issuesmith_training.trainer.run import Run


@dataclass(frozen=True)
class EncodedReport:
    """A report's tokens, and the span of each component's text."""

    ids: list[int]
    spans: list[range]

    def __len__(self) -> int:
        return len(self.ids)


def encode_report(sample: Sample, chat_tokenizer: ChatTokenizer) -> EncodedReport:
    ids: list[int] = []
    spans = []
    for name, text in build_components(
        sample.tags, sample.description, summary=sample.summary
    ).items():
        ids += chat_tokenizer.encode(f"\n{name}:" if ids else f"{name}:")
        start = len(ids)
        ids += chat_tokenizer.encode(f" {text}")
        spans.append(range(start, len(ids)))
    return EncodedReport(ids, spans)


def build_positive(
    report: EncodedReport,
    masking: Masking,
    rng: random.Random,
    *,
    mask_id: int,
    vocabulary_size: int,
) -> list[int]:
    """Return the report's token ids with one component masked."""
    ids, span = list(report.ids), rng.choice(report.spans)
    if len(span) < masking.whole_below * len(ids):
        ids[span.start : span.stop] = [mask_id] * len(span)
        return ids
    for position in rng.sample(span, max(1, round(masking.chosen * len(span)))):
        draw = rng.random()
        if draw < masking.masked:
            ids[position] = mask_id
        elif draw >= masking.masked + masking.kept:
            ids[position] = rng.randrange(vocabulary_size)
    return ids


def compute_info_nce(
    reports: torch.Tensor, positives: torch.Tensor, temperature: float
) -> torch.Tensor:
    similarity = normalize(reports, dim=1) @ normalize(positives, dim=1).T
    return cross_entropy(
        similarity / temperature, torch.arange(len(reports), device=reports.device)
    )


def count_rows_per_process(stage: Contrastive, process_count: int) -> int:
    """Return the size of one process's shard, reports and positives included."""
    if stage.batch_size % process_count:
        raise IssuesmithError(
            f"pretrain.batch_size must be a multiple of the {process_count} processes."
        )
    return 2 * stage.batch_size // process_count


def pretrain(run: Run, stage: Contrastive, samples: Sequence[Sample]) -> None:
    process_count = run.processes.num_processes
    reports = [encode_report(sample, run.chat_tokenizer) for sample in samples]
    # Llama has no mask token. Its unknown token is one that no text is encoded to.
    unknown_id = run.tokenizer.unk_token_id
    mask_id = run.chat_tokenizer.eos_token_id if unknown_id is None else unknown_id
    vocabulary_size = run.tokenizer.vocab_size

    def compute_gradients(batch: list[EncodedReport], rng: random.Random) -> float:
        masked = [
            build_positive(
                report, stage.masking, rng, mask_id=mask_id, vocabulary_size=vocabulary_size
            )
            for report in batch
        ]
        originals, positives = (
            _all_gather(run, _embed_rows(run, run.shard_batch(rows), stage))
            for rows in ([report.ids for report in batch], masked)
        )
        loss = compute_info_nce(originals, positives, stage.temperature)
        torch.autograd.backward(loss)
        return float(loss.item() / process_count)

    plan = plan_batches(reports, stage, run.config.seed)
    divisible_batches = [batch[: len(batch) - len(batch) % process_count] for batch in plan]
    train_stage(
        run,
        "pretrain",
        stage,
        [batch for batch in divisible_batches if len(batch) > 1],
        compute_gradients,
    )


def _embed_rows(run: Run, rows: Sequence[list[int]], stage: Contrastive) -> torch.Tensor:
    with run.autocast():
        hidden = run.network.base_model(input_ids=run.pad(rows), use_cache=False).last_hidden_state
    states = [state[: len(row)].float() for state, row in zip(hidden, rows, strict=True)]
    return torch.stack([s.mean(0) if stage.pooling == "mean" else s[-1] for s in states])


def _all_gather(run: Run, local_vectors: torch.Tensor) -> torch.Tensor:
    """Gather all processes' vectors. Only local ones carry a gradient, so the sum is exact."""
    if run.processes.num_processes == 1:
        return local_vectors
    gathered = [torch.empty_like(local_vectors) for _ in range(run.processes.num_processes)]
    torch.distributed.all_gather(gathered, local_vectors.detach())
    gathered[run.processes.process_index] = local_vectors
    return torch.cat(gathered)
