import pytest
import torch

from issuesmith.errors import IssuesmithError
from issuesmith_models.tokenizer import Prompt
from issuesmith_training.config import Stage, TrainConfig, read_config
from issuesmith_training.evaluation.metrics import (
    compute_bleu,
    compute_overlap_scores,
    compute_rouge_l_gain,
)
from issuesmith_training.trainer.finetune import encode_pairs, finetune
from issuesmith_training.trainer.loop import compute_learning_rate, plan_batches, train_stage
from issuesmith_training.trainer.memory import get_available_bytes
from issuesmith_training.trainer.run import start_run


def test_each_epoch_has_every_example_once_in_batches_of_like_length():
    examples = ["x" * length for length in range(1, 65)]
    plan = plan_batches(examples, Stage(epochs=2, batch_size=4, learning_rate=1), seed=0)
    assert sorted(item for batch in plan for item in batch) == sorted(examples * 2)
    assert all(len(batch[-1]) - len(batch[0]) == 3 for batch in plan)
    assert plan[:16] != plan[16:]


def test_learning_rate_warms_up_and_decays():
    stage = Stage(batch_size=1, learning_rate=2, warmup_steps=4)
    assert [compute_learning_rate(stage, step, 14) for step in (0, 3, 9)] == pytest.approx(
        [0.5, 2, 1]
    )


def test_causal_loss_matches_transformers_on_target_tokens(tiny_llama, tmp_path):
    stage = Stage(batch_size=3, micro_batch_size=2, learning_rate=1e-3)
    config = TrainConfig(task="summary", base=str(tiny_llama), precision="fp32", finetune=stage)
    run = start_run(config, tmp_path, max_batch_tokens=100)
    pairs = [(Prompt("It stalls. " * n), "The printer stalls" + " a lot" * n) for n in (1, 2, 5)]
    examples = encode_pairs(run.chat_tokenizer, pairs)
    with torch.no_grad():
        summed = sum(
            run.model(
                input_ids=torch.tensor([e.prompt_ids + e.target_ids]),
                labels=torch.tensor([[-100] * len(e.prompt_ids) + e.target_ids]),
            ).loss.item()
            * len(e.target_ids)
            for e in examples
        )
    run.verify_run_fingerprint(examples)
    finetune(run, examples)
    assert run.losses["finetune"] == pytest.approx(
        [summed / sum(len(e.target_ids) for e in examples)]
    )


def test_train_stage_reports_all_warmup_and_out_of_memory(tiny_llama, tmp_path, capsys):
    def objective(_batch, _rng):
        raise torch.OutOfMemoryError

    stage = Stage(batch_size=1, learning_rate=1, warmup_steps=10)
    config = TrainConfig(task="summary", base=str(tiny_llama), finetune=stage)
    run = start_run(config, tmp_path, max_batch_tokens=100)
    with pytest.raises(IssuesmithError, match=r"out of GPU memory.*gradient_checkpointing"):
        train_stage(run, "finetune", stage, [["a"], ["b"]], objective)
    assert "all 2 steps are warm-up" in capsys.readouterr().err


def test_memory_is_shared_among_this_machines_processes_only(monkeypatch):
    whole = get_available_bytes(torch.device("cpu"))
    monkeypatch.setenv("WORLD_SIZE", "8")
    monkeypatch.setenv("LOCAL_WORLD_SIZE", "2")
    assert get_available_bytes(torch.device("cpu")) == whole // 2


@pytest.mark.parametrize(
    ("architecture", "message"),
    [
        ('{"model_type": "llama", "num_hidden_layers": 8}', "first_layer must be under 8"),
        ('{"model_type": "home-made"}', "Choose a Llama"),
    ],
)
def test_incompatible_base_is_rejected(tmp_path, architecture, message):
    (tmp_path / "config.json").write_text(architecture)
    stage = Stage(batch_size=1, learning_rate=1)
    config = TrainConfig(
        task="summary", base=str(tmp_path), lora={"first_layer": 8}, finetune=stage
    )
    with pytest.raises(IssuesmithError, match=message):
        start_run(config, tmp_path / "out", max_batch_tokens=100)


def test_mistyped_key_is_named_with_its_line(tmp_path):
    path = tmp_path / "mine.yaml"
    path.write_text("task: summary\nbase: x\nfinetune:\n  batch_size: 2\n  learning_rat: 1e-3\n")
    with pytest.raises(IssuesmithError, match=r"mine\.yaml:5: finetune\.learning_rat"):
        read_config(str(path), TrainConfig)


def test_scores():
    from sacrebleu import corpus_bleu

    references = ["the printer stalls at login", "the sidebar freezes on resize"] * 10
    outputs = ["The printer stalled at login", ""] * 10
    score = compute_overlap_scores(outputs, references)["rougeL"]
    assert score["low"] < score["value"] == 50 < score["high"]
    assert compute_rouge_l_gain(references, outputs, references)["value"] == 50
    expected = corpus_bleu(outputs, [references], lowercase=True).score
    assert compute_bleu(outputs, references)["value"] == pytest.approx(expected, abs=0.01)
