import json
import os
import socket
import subprocess
import sys
import time
from dataclasses import replace

import pytest
import torch
import yaml
from safetensors.torch import load_file

from issuesmith.errors import IssuesmithError
from issuesmith_models.adapter import Card
from issuesmith_models.registry import ModelRegistry
from issuesmith_training.config import SHIPPED_CONFIG_DIRECTORY
from issuesmith_training.summary.evaluation import evaluate_adapter
from issuesmith_training.summary.recipe import train_adapter
from issuesmith_training.summary.results import format_score_table, write_results


def paper_config(directory, base, **changes):
    """The paper's config on another base, with fewer epochs and a warm-up that ends."""
    config = (
        yaml.safe_load((SHIPPED_CONFIG_DIRECTORY / "paper.yaml").read_text())
        | {"base": str(base)}
        | changes
    )
    config["pretrain"] |= {"epochs": 2, "warmup_steps": 1}
    path = directory / "paper.yaml"
    path.write_text(yaml.safe_dump(config))
    return str(path)


def read_weights(out):
    tensors = load_file(out / "adapter_model.safetensors")
    return torch.cat([tensors[name].flatten() for name in sorted(tensors)]).float()


@pytest.fixture(autouse=True)
def one_thread(monkeypatch):
    """Here and in subprocesses alike, since the order of a sum depends on the threads."""
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    torch.set_num_threads(1)


def test_papers_config_resumes_after_sigkill_with_same_result(
    tiny_llama, reports_file, tmp_path, capsys
):
    config = paper_config(tmp_path, tiny_llama, checkpoint_seconds=0)
    whole, killed = tmp_path / "whole", tmp_path / "killed"
    train_adapter(config, data=[reports_file], output_directory=whole, command="")

    arguments = ["train", config, "--data", reports_file, "--out", killed]
    with subprocess.Popen([sys.executable, "-m", "issuesmith_cli", *arguments]) as process:
        while process.poll() is None and not (killed / "checkpoints/finetune.safetensors").exists():
            time.sleep(0.002)
        process.kill()
    assert not (killed / "card.json").exists()
    train_adapter(config, data=[reports_file], output_directory=killed, command="")

    assert "finetune: resuming after step" in capsys.readouterr().err
    assert torch.equal(read_weights(killed), read_weights(whole))
    assert Card.load(killed).losses == Card.load(whole).losses


def test_two_processes_train_what_one_does(tiny_llama, reports_file, tmp_path):
    config = paper_config(tmp_path, tiny_llama, precision="fp32", lora={"dropout": 0})
    one, two = tmp_path / "one", tmp_path / "two"
    train_adapter(config, data=[reports_file], output_directory=one, command="")

    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    launch = ["-m", "accelerate.commands.launch", "--multi_gpu", "--num_processes=2"]
    launch += ["--main_process_ip=127.0.0.1", f"--main_process_port={port}"]
    arguments = ["-m", "issuesmith_cli", "train", config, "--data", reports_file, "--out", two]
    environment = os.environ | {
        "CUDA_VISIBLE_DEVICES": "",
        "GLOO_SOCKET_IFNAME": socket.if_nameindex()[0][1],
    }
    subprocess.run([sys.executable, *launch, *arguments], check=True, env=environment, timeout=180)

    # Were negatives not gathered, each process's contrastive loss would be lower by about ln 2.
    for stage, losses in Card.load(one).losses.items():
        assert Card.load(two).losses[stage] == pytest.approx(losses, abs=0.002)
    assert torch.allclose(read_weights(two), read_weights(one), atol=3e-4)


def test_oversized_config_is_rejected_before_loading_weights(reports_file, tmp_path):
    shape = {"hidden_size": 16384, "intermediate_size": 53248, "num_hidden_layers": 126}
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "llama", **shape}))
    config = paper_config(tmp_path, tmp_path, lora=None)
    with pytest.raises(IssuesmithError, match=r"needs at least \d{4}\.\d GB"):
        train_adapter(config, data=[reports_file], output_directory=tmp_path / "out", command="")


def test_another_run_does_not_overwrite_an_adapter(
    tiny_adapter, tiny_llama, reports_file, tmp_path
):
    before = read_weights(tiny_adapter)
    with pytest.raises(IssuesmithError, match="another config or other data"):
        train_adapter(
            paper_config(tmp_path, tiny_llama),
            data=[reports_file],
            output_directory=tiny_adapter,
            command="",
        )
    assert torch.equal(read_weights(tiny_adapter), before)


def test_trained_adapter_beats_its_baselines_on_held_out_reports(
    tiny_adapter, tiny_settings, tmp_path
):
    held_out = tiny_adapter / "prepared" / "test.jsonl.gz"
    result = evaluate_adapter(tiny_settings, held_out, rows=None, untuned=True, reference=False)
    page = write_results(
        ModelRegistry(tiny_settings).summary_adapter, result, tmp_path, command="ran"
    )

    scores = Card.load(tiny_adapter).scores["test"]
    assert scores["systems"]["adapter"]["rougeL"]["value"] > 70
    assert all(lead["low"] > 0 for lead in scores["rougeL_lead"].values())
    assert scores["in_training_set"] == 0
    assert "untuned base" in format_score_table(result)
    assert page.read_text().count("<polyline") == 2
    assert result.outputs["adapter"][0] in page.read_text()


def test_scores_on_the_training_set_say_so_and_need_no_writable_card(
    tiny_adapter, tiny_settings, tmp_path, capsys
):
    seen = tiny_adapter / "prepared" / "train.jsonl.gz"
    result = evaluate_adapter(tiny_settings, seen, rows=3, untuned=False, reference=False)
    assert "3 of the reports are in the training set" in format_score_table(result)

    unwritable = replace(
        ModelRegistry(tiny_settings).summary_adapter, directory=tmp_path / "absent"
    )
    page = write_results(unwritable, result, tmp_path, command="ran")
    assert "3 of the reports are in the training set" in page.read_text()
    assert "stays as it was" in capsys.readouterr().err
