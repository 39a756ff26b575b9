"""Damaged model files, the converter's lifetime, the choice of device, and shipped cards."""

import hashlib
import json
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from issuesmith.errors import IssuesmithError
from issuesmith.orphan_guard import SUPERVISOR_PID_VARIABLE
from issuesmith.settings import Settings
from issuesmith_cli.doctor.machine import check_machine
from issuesmith_cli.doctor.result import Level
from issuesmith_models.adapter import Card
from issuesmith_models.embedding import ENCODER_WEIGHTS
from issuesmith_models.encoder.cache import get_encoder_entry
from issuesmith_models.engines import gpu
from issuesmith_models.engines.factory import select_device
from issuesmith_models.engines.onnx import cache
from issuesmith_models.integrity import write_checksums
from issuesmith_models.registry import ModelRegistry
from issuesmith_models.weights import Weights
from issuesmith_training.evaluation.score_files import save_scores

CONTENT = b'{"a": 1}'
DAMAGE = {
    "truncated": lambda path: path.write_bytes(CONTENT[:3]),
    "altered": lambda path: path.write_bytes(CONTENT.replace(b"1", b"2")),
    "missing": Path.unlink,
}


@pytest.fixture
def settings(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    return Settings(_env_file=None, cache_dir=tmp_path, data_dir=tmp_path, device="cpu")


@pytest.mark.parametrize("damage", DAMAGE)
def test_damaged_conversion_fails_doctor_and_is_rebuilt(damage, settings, monkeypatch):
    conversions = []

    def run_converter(command, **_):
        conversions.append(output_directory := Path(command[-2]))
        output_directory.mkdir()
        (output_directory / "weights.bin").write_bytes(CONTENT)
        return SimpleNamespace(returncode=0)

    def get_doctor_finding():
        return next(f for f in check_machine(settings) if f.subject == "models")

    monkeypatch.setattr(cache, "subprocess", SimpleNamespace(run=run_converter))
    monkeypatch.setattr(cache, "find_unsupported_feature", lambda weights: None)
    monkeypatch.setattr(Weights, "resolve_directory", lambda weights: None)
    weights = ModelRegistry(settings).summary_adapter.weights
    path = cache.get_or_convert_model(weights, settings.cache_dir) / "weights.bin"
    DAMAGE[damage](path)
    finding = get_doctor_finding()
    assert (finding.level, "weights.bin" in finding.text) == (Level.FAIL, True)
    for _ in range(2):
        cache.get_or_convert_model(weights, settings.cache_dir)
    assert (path.read_bytes(), len(conversions)) == (CONTENT, 2)
    assert get_doctor_finding().level == Level.OK


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize(
    "digest", [hashlib.sha256(CONTENT), hashlib.sha1(b"blob 8\0" + CONTENT)], ids=["lfs", "git"]
)
def test_damaged_download_is_reported_and_replaced(damage, digest, settings, tmp_path, monkeypatch):
    weights = Weights(base="acme/base", revision="a" * 40)
    snapshot = tmp_path / "hub/models--acme--base/snapshots" / weights.revision
    snapshot.mkdir(parents=True)
    (snapshot / "config.json").write_bytes(CONTENT)
    blob = tmp_path / digest.hexdigest()
    blob.write_bytes(CONTENT)
    (snapshot / "model.safetensors").symlink_to(blob)

    def download_snapshot(*_, force_download, **__):
        if force_download:
            blob.write_bytes(CONTENT)
        return snapshot

    monkeypatch.setattr("huggingface_hub.snapshot_download", download_snapshot)
    DAMAGE[damage](blob)
    assert "model.safetensors" in weights.find_damage()
    assert (weights.resolve_directory() / "model.safetensors").read_bytes() == CONTENT
    assert weights.find_damage() is None


def test_damaged_embedder_cache_is_reported(settings):
    entry = get_encoder_entry(ENCODER_WEIGHTS, settings.cache_dir)
    entry.mkdir(parents=True)
    (entry / "model.onnx").write_bytes(CONTENT)
    write_checksums(entry)
    assert ModelRegistry(settings).find_damage() == []
    DAMAGE["truncated"](entry / "model.onnx")
    (problem,) = ModelRegistry(settings).find_damage()
    assert "model.onnx" in problem


def test_truncated_local_base_is_named(tmp_path):
    (tmp_path / "model.safetensors").write_bytes(b"\x40" + bytes(9))
    with pytest.raises(IssuesmithError, match=r"damaged files \(model.safetensors\)"):
        Weights(base=str(tmp_path)).resolve_directory()


@pytest.mark.parametrize("killed", ["parent", "supervisor"])
def test_converter_exits_when_its_owner_is_killed(killed, tmp_path):
    # The converter imports this module to download the base, and blocks.
    (tmp_path / "huggingface_hub.py").write_text("import time; print(flush=True); time.sleep(120)")
    owner = psutil.Popen(["sleep", "120"])
    pids = {"parent": os.getpid(), "supervisor": os.getpid(), killed: owner.pid}
    arguments = ['{"base": "acme/base"}', tmp_path / "model", str(pids["parent"])]
    environment = os.environ | {SUPERVISOR_PID_VARIABLE: str(pids["supervisor"])}
    command = [sys.executable, "-m", "issuesmith_models.engines.onnx.export", *arguments]
    with subprocess.Popen(command, cwd=tmp_path, env=environment, stdout=subprocess.PIPE) as child:
        try:
            assert child.stdout.readline() == b"\n"
            owner.kill()
            assert child.wait(timeout=30) == 1
        finally:
            child.kill()
            owner.kill()
            owner.wait()


@pytest.mark.parametrize(
    ("capability", "architectures", "expected"),
    [
        ((7, 0), ["sm_75", "sm_80", "compute_120"], "cpu"),
        ((8, 9), ["sm_75", "sm_86"], "cuda"),
        ((10, 0), ["sm_86", "sm_90"], "cpu"),
        ((12, 1), ["sm_90", "compute_90"], "cuda"),
        ((10, 3), ["sm_100a"], "cpu"),
    ],
)
def test_gpu_is_chosen_only_if_torch_has_kernels(capability, architectures, expected, monkeypatch):
    cuda = SimpleNamespace(is_available=lambda: True, get_arch_list=lambda: architectures)
    monkeypatch.setitem(sys.modules, "torch", SimpleNamespace(cuda=cuda, __version__="2"))
    monkeypatch.setattr(gpu, "is_extra_installed", lambda extra: True)
    monkeypatch.setattr(gpu, "read_compute_capability", lambda: capability)
    assert select_device("auto") == expected
    if expected == "cpu":
        with pytest.raises(IssuesmithError, match=f"kernels only for {architectures[0]}"):
            select_device("cuda")


def test_gpu_without_torch_names_extra(monkeypatch):
    monkeypatch.setattr("issuesmith.extras.find_spec", lambda name: None)
    monkeypatch.setattr(gpu, "read_compute_capability", lambda: (8, 9))
    assert select_device("auto") == "cpu"
    with pytest.raises(IssuesmithError, match="needs the `cuda` extra"):
        select_device("cuda")


@pytest.mark.parametrize(("update_card", "expected_saves"), [(None, 0), (True, 1)])
def test_shipped_card_changes_only_on_request(update_card, expected_saves, settings, monkeypatch):
    saves = []
    monkeypatch.setattr(Card, "save", lambda card, directory: saves.append(directory))
    adapter = ModelRegistry(settings).summary_adapter
    save_scores(adapter, "mine", {"rows": 3}, settings.data_dir, update_card=update_card)
    assert json.loads((settings.data_dir / "mine.scores.json").read_text()) == {"rows": 3}
    assert len(saves) == expected_saves
