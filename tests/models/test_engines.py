import json
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
import torch
import transformers

from issuesmith.errors import IssuesmithError
from issuesmith_models.engines.base import GenerationParams
from issuesmith_models.engines.decoding.engine import CausalEngine
from issuesmith_models.engines.factory import create_engine, select_device
from issuesmith_models.engines.onnx.cache import MAX_CACHE_ENTRIES, get_or_convert_model
from issuesmith_models.engines.transformers import TorchKVCache, TorchModelRunner
from issuesmith_models.loading import load_for_serving, load_merged
from issuesmith_models.registry import ModelRegistry
from issuesmith_models.summary.prompt import Tags, build_prompt
from issuesmith_models.tokenizer import Prompt
from issuesmith_models.weights import Weights
from tests.models.random_models import ARCHITECTURE, create_random_model
from tests.support.tiny_llama import build_reports

PROMPTS = [build_prompt(Tags(product="desk"), row["body"]) for row in build_reports()[::7]]
LONG_PROMPT = Prompt(" ".join(row["body"] for row in build_reports()[:50]))

requires_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="this machine has no GPU")


@pytest.fixture(scope="module")
def weights(tiny_settings):
    return ModelRegistry(tiny_settings).summary_adapter.weights


@pytest.fixture(scope="module")
def onnx_engine(weights, tiny_settings):
    return create_engine(weights, tiny_settings)


@pytest.fixture(scope="module")
def model(weights):
    return load_merged(weights, torch.float32).eval()


@pytest.fixture
def torch_engine(model, chat_tokenizer):
    return CausalEngine(TorchModelRunner(model), chat_tokenizer)


@pytest.fixture
def forward_passes(monkeypatch):
    """The token ids of each forward pass of the torch engine."""
    token_ids, forward = [], TorchKVCache.forward

    def record_forward(self, tokens, top):
        token_ids.append(tokens.input_ids[tokens.token_mask].tolist())
        return forward(self, tokens, top)

    monkeypatch.setattr(TorchKVCache, "forward", record_forward)
    return token_ids


def generate_texts(engine, prompts, **params):
    return [
        beams[0].text
        for beams in engine.generate(prompts, GenerationParams(max_tokens=20, **params))
    ]


def assert_same_completions(engine, reference, prompts, params, *, tolerance):
    results = engine.generate(prompts, params)
    for actual, (expected, *_) in zip(results, reference.generate(prompts, params), strict=True):
        matching = next(candidate for candidate in actual if candidate.text == expected.text)
        assert matching.score == pytest.approx(expected.score, abs=tolerance)


def save_random_base(config, tiny_llama, directory):
    shutil.copytree(tiny_llama, directory)
    create_random_model(config).save_pretrained(directory)
    return Weights(base=str(directory))


@pytest.mark.parametrize("beams", [1, 4])
def test_speculative_search_matches_transformers(torch_engine, model, chat_tokenizer, beams):
    results = torch_engine.generate(PROMPTS, GenerationParams(max_tokens=20, num_beams=beams))
    options = {"early_stopping": True, "num_return_sequences": beams} if beams > 1 else {}
    for prompt, candidates in zip(PROMPTS, results, strict=True):
        ids = torch.tensor([chat_tokenizer.encode_prompt(prompt)])
        end = {
            "eos_token_id": chat_tokenizer.eos_token_id,
            "pad_token_id": chat_tokenizer.eos_token_id,
        }
        sequences = model.generate(ids, max_new_tokens=20, num_beams=beams, **end, **options)
        expected = [chat_tokenizer.decode(title[ids.shape[1] :].tolist()) for title in sequences]
        assert [candidate.text for candidate in candidates] == expected


@pytest.mark.parametrize("beams", [1, 3])
def test_onnx_and_torch_engines_agree(onnx_engine, torch_engine, beams):
    actual, reference = (
        generate_texts(onnx_engine, PROMPTS, num_beams=beams),
        generate_texts(torch_engine, PROMPTS, num_beams=beams),
    )
    assert len(set(reference)) > 5
    assert sum(a == b for a, b in zip(actual, reference, strict=True)) >= len(PROMPTS) - 1


def test_onnx_matches_torch_with_grouped_heads_biases_and_long_prompt(
    tiny_llama, tiny_settings, chat_tokenizer, tmp_path
):
    rope = {"rope_type": "linear", "factor": 2.0, "rope_theta": 500.0}
    config = transformers.LlamaConfig(
        **ARCHITECTURE, attention_bias=True, mlp_bias=True, rope_parameters=rope
    )
    weights = save_random_base(config, tiny_llama, tmp_path / "base")
    exact = CausalEngine(TorchModelRunner(load_merged(weights, torch.float32)), chat_tokenizer)
    engine, params = (
        create_engine(weights, tiny_settings),
        GenerationParams(max_tokens=3, num_beams=8),
    )
    assert_same_completions(engine, exact, [*PROMPTS[:2], LONG_PROMPT], params, tolerance=0.05)


def test_other_architecture_uses_transformers(tiny_llama, tiny_settings, tmp_path):
    weights = save_random_base(
        transformers.Qwen2Config(**ARCHITECTURE), tiny_llama, tmp_path / "base"
    )
    assert get_or_convert_model(weights, tmp_path) is None
    assert all(generate_texts(create_engine(weights, tiny_settings), PROMPTS[:2]))


@pytest.mark.parametrize(
    ("engine", "message"),
    [
        ("auto", "model_type=qwen2.* needs the `cuda` extra"),
        ("transformers", "needs the `cuda` extra"),
        ("onnx", "onnx does not support"),
    ],
)
def test_other_architecture_without_torch_is_refused(
    engine, message, tiny_settings, tmp_path, monkeypatch
):
    transformers.Qwen2Config().save_pretrained(tmp_path)
    monkeypatch.setattr("issuesmith.extras.find_spec", lambda name: None)
    with pytest.raises(IssuesmithError, match=message):
        create_engine(
            Weights(base=str(tmp_path)), tiny_settings.model_copy(update={"engine": engine})
        )


def test_engine_setting_selects_transformers(weights, tiny_settings):
    engine = create_engine(weights, tiny_settings.model_copy(update={"engine": "transformers"}))
    assert isinstance(engine._runner, TorchModelRunner)


@pytest.mark.parametrize(
    "config", [transformers.GraniteConfig(), transformers.MistralConfig(sliding_window=512)]
)
def test_unsupported_decoder_is_refused(config, tiny_settings, tmp_path):
    config.save_pretrained(tmp_path)
    with pytest.raises(IssuesmithError, match="Choose a Llama"):
        create_engine(Weights(base=str(tmp_path)), tiny_settings)


@pytest.mark.parametrize("key", ["attn_implementation", "_attn_implementation"])
def test_kernel_in_config_is_not_downloaded(key, tiny_llama, tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    config = shutil.copytree(tiny_llama, tmp_path / "base") / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {key: "someone/attention"}))
    model = load_merged(Weights(base=str(config.parent)), torch.float32)
    assert (model.use_kernels, model.config._attn_implementation) == (False, "sdpa")


@pytest.mark.parametrize("name", ["onnx_engine", "torch_engine"])
def test_batch_preserves_order_and_marks_truncation(name, request):
    engine = request.getfixturevalue(name)
    prompts = [*PROMPTS[:4], Prompt("No system message.", assistant_prefix="The")]
    assert generate_texts(engine, prompts) == [
        generate_texts(engine, [prompt])[0] for prompt in prompts
    ]
    [[truncated]] = engine.generate(PROMPTS[:1], GenerationParams(max_tokens=2))
    [[complete]] = engine.generate(PROMPTS[:1], GenerationParams(max_tokens=20))
    assert (truncated.is_complete, complete.is_complete) == (False, True)
    assert complete.text.startswith(truncated.text)


def test_batches_share_buffer_without_interference(onnx_engine):
    unbatched = generate_texts(onnx_engine, PROMPTS[:1], num_beams=3)
    [buffer] = onnx_engine._runner._buffer_pool
    buffer[:, :600] = np.nan
    assert generate_texts(onnx_engine, PROMPTS[:3], num_beams=3)[:1] == unbatched
    assert [id(idle) for idle in onnx_engine._runner._buffer_pool] == [id(buffer)]
    assert np.isfinite(buffer[:, 0]).all()


def test_system_prefix_is_cached(torch_engine, chat_tokenizer, forward_passes):
    generate_texts(torch_engine, PROMPTS[:1])
    first, prefix = list(forward_passes), chat_tokenizer.encode_prefix(PROMPTS[0].system)
    forward_passes.clear()
    generate_texts(torch_engine, PROMPTS[:1])
    assert first == [prefix, *forward_passes]
    assert prefix + forward_passes[0] == chat_tokenizer.encode_prompt(PROMPTS[0])


def test_copied_title_takes_fewer_passes_than_tokens(torch_engine, chat_tokenizer, forward_passes):
    row = build_reports()[0]
    prompt = build_prompt(Tags(product="desk"), f"{row['title']}. {row['body']}")
    [title] = generate_texts(torch_engine, [prompt])
    assert title == row["title"]
    assert len(forward_passes[2:]) < len(chat_tokenizer.encode(title))


def test_pass_limit_stops_early_with_best_title(torch_engine, forward_passes):
    exact = generate_texts(torch_engine, PROMPTS[:1], num_beams=4)
    pass_count = len(forward_passes)
    assert generate_texts(torch_engine, PROMPTS[:1], num_beams=4, max_forward_passes=1) == exact
    assert len(forward_passes) - pass_count < pass_count - 1


def test_sampling_respects_seed_and_limits(onnx_engine):
    def sample_texts(seed, **limits):
        return generate_texts(onnx_engine, PROMPTS[:1], temperature=5, seed=seed, **limits)

    assert sample_texts(1) == sample_texts(1) != sample_texts(2)
    assert (
        sample_texts(1, top_k=1)
        == sample_texts(2, top_p=0.0001)
        == generate_texts(onnx_engine, PROMPTS[:1])
    )


def test_rope_frequencies_stay_float32(tiny_llama, chat_tokenizer, monkeypatch):
    monkeypatch.setattr("issuesmith_models.loading.select_dtype", lambda _: torch.bfloat16)
    model = load_for_serving(Weights(base=str(tiny_llama)), "cpu")
    assert {parameter.dtype for parameter in model.parameters()} == {torch.bfloat16}
    assert model.model.rotary_emb.inv_freq.dtype == torch.float32
    assert (
        len(generate_texts(CausalEngine(TorchModelRunner(model), chat_tokenizer), PROMPTS[:1])) == 1
    )


def test_out_of_memory_shrinks_batch(torch_engine, model, monkeypatch, caplog):
    expected, forward = generate_texts(torch_engine, PROMPTS), model.model.forward

    def forward_with_limited_memory(**inputs):
        if len(inputs["input_ids"]) > 3:
            raise torch.OutOfMemoryError
        return forward(**inputs)

    monkeypatch.setattr(model.model, "forward", forward_with_limited_memory)
    assert generate_texts(torch_engine, PROMPTS) == expected
    assert "ran out of memory" in caplog.text


@requires_gpu
def test_gpu_matches_cpu_in_half_precision(weights, tiny_settings, torch_engine):
    engine = create_engine(weights, tiny_settings.model_copy(update={"device": "cuda"}))
    expected = generate_texts(torch_engine, PROMPTS, num_beams=4)
    assert generate_texts(engine, PROMPTS, num_beams=4) == expected
    assert [generate_texts(engine, [prompt], num_beams=4)[0] for prompt in PROMPTS] == expected


@requires_gpu
@pytest.mark.parametrize(
    "config",
    [
        transformers.LlamaConfig(
            **ARCHITECTURE, rope_parameters={"rope_type": "dynamic", "factor": 2.0}
        ),
        transformers.MistralConfig(**ARCHITECTURE),
        transformers.Qwen2Config(**ARCHITECTURE),
        transformers.Qwen3Config(**ARCHITECTURE),
    ],
    ids=lambda config: config.model_type,
)
def test_gpu_supports_each_architecture(
    config, tiny_llama, tiny_settings, chat_tokenizer, tmp_path
):
    weights = save_random_base(config, tiny_llama, tmp_path / "base")
    engine = create_engine(weights, tiny_settings.model_copy(update={"device": "cuda"}))
    exact = CausalEngine(TorchModelRunner(load_merged(weights, torch.float32)), chat_tokenizer)
    for prompts in (PROMPTS[:1], PROMPTS[1:3], [LONG_PROMPT]):
        assert_same_completions(
            engine, exact, prompts, GenerationParams(max_tokens=3, num_beams=8), tolerance=0.02
        )


def test_cpu_worker_imports_no_torch_and_sends_no_telemetry(onnx_engine, tiny_settings, tmp_path):
    code = (
        "import os, sys; from issuesmith.settings import load_settings;"
        "from issuesmith_models.registry import ModelRegistry;"
        "ModelRegistry(load_settings()).summarizer;"
        "print('torch' in sys.modules, os.environ['ORT_DISABLE_TELEMETRY'])"
    )
    environment = {
        "HOME": str(tmp_path),
        "ISSUESMITH_SUMMARY_ADAPTER": tiny_settings.summary_adapter,
        "ISSUESMITH_CACHE_DIR": str(tiny_settings.cache_dir),
        "ISSUESMITH_DEVICE": "cpu",
    }
    output = subprocess.check_output([sys.executable, "-c", code], env=environment, text=True)
    assert output.split() == ["False", "1"]
    assert not list(tmp_path.iterdir())  # Telemetry keeps a device's id and its events there.


def test_failed_conversion_cleans_up_and_prunes_cache(tiny_llama, tmp_path):
    root = tmp_path / "models"
    (root / "partial-killed").mkdir(parents=True)
    for age in range(MAX_CACHE_ENTRIES):
        (root / f"int8-{age}").mkdir()
        os.utime(root / f"int8-{age}", (1000 - age, 1000 - age))
    shutil.copy(tiny_llama / "config.json", tmp_path)
    with pytest.raises(IssuesmithError, match=r"Converting .* failed: \w+"):
        get_or_convert_model(Weights(base=str(tmp_path)), tmp_path)
    remaining = {path.name for path in root.iterdir() if path.is_dir()}
    assert remaining == {f"int8-{age}" for age in range(MAX_CACHE_ENTRIES - 1)}


@pytest.mark.skipif(torch.cuda.is_available(), reason="this machine has a GPU")
def test_missing_gpu_is_an_error():
    assert select_device("auto") == "cpu"
    with pytest.raises(IssuesmithError, match="no usable GPU"):
        select_device("cuda")
