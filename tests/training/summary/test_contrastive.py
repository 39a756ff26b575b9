import math
import random
from collections import Counter

import pytest
import torch

from issuesmith_models.summary.prompt import Tags
from issuesmith_training.summary.config import Masking
from issuesmith_training.summary.contrastive import (
    EncodedReport,
    build_positive,
    compute_info_nce,
    encode_report,
)
from issuesmith_training.summary.sampling import Sample

MASK, ORIGINAL = -1, -2


def test_five_components_are_found_in_tokens(chat_tokenizer):
    tags = Tags(product="desk", component="export", importance="high")
    report = encode_report(
        Sample(tags, "It stalls at login.", "The printer stalls"), chat_tokenizer
    )
    texts = [
        chat_tokenizer.decode(report.ids[span.start : span.stop]).strip() for span in report.spans
    ]
    assert texts == ["The printer stalls", "desk", "export", "high", "It stalls at login."]


def test_one_component_is_masked_whole_if_short_and_in_part_if_long():
    report, rng = EncodedReport([ORIGINAL] * 110, [range(10), range(10, 110)]), random.Random(0)
    short, changes = 0, Counter()
    for _ in range(1000):
        ids = build_positive(report, Masking(), rng, mask_id=MASK, vocabulary_size=50)
        if ids[:10] == [MASK] * 10:
            short += 1
            assert ids[10:] == [ORIGINAL] * 100
        else:
            assert ids[:10] == [ORIGINAL] * 10
            changes.update("mask" if i == MASK else "random" for i in ids if i != ORIGINAL)
    chosen = 15 * (1000 - short)
    assert 450 < short < 550
    assert changes["mask"] / chosen == pytest.approx(0.7, abs=0.02)
    assert changes["random"] / chosen == pytest.approx(0.15, abs=0.02)


def test_loss_is_papers_equation():
    loss = compute_info_nce(torch.eye(3) * 5, torch.eye(3) * 2, temperature=0.5)
    assert loss.item() == pytest.approx(-math.log(math.e**2 / (math.e**2 + 2)))
