"""The NumPy converter, with transformers and PEFT as the reference."""

import shutil

import numpy as np
import peft
import pytest
import torch
import transformers

from issuesmith.errors import IssuesmithError
from issuesmith_models.engines.onnx.export.checkpoint import Checkpoint
from issuesmith_models.engines.onnx.export.llama import quantize_weight
from issuesmith_models.engines.onnx.export.smoothing import Smoother
from issuesmith_models.engines.onnx.support import find_unsupported_feature
from issuesmith_models.loading import load_merged
from issuesmith_models.weights import Weights
from tests.models.random_models import ARCHITECTURE, create_random_model

LLAMA3_ROPE = {
    "rope_type": "llama3",
    "rope_theta": 500.0,
    "factor": 8.0,
    "low_freq_factor": 1.0,
    "high_freq_factor": 4.0,
    "original_max_position_embeddings": 128,
}
TOKEN_IDS = list(range(3, 600, 15))


def save_llama(directory, *, dtype=torch.float32, max_shard_size="1GB", **options):
    model = create_random_model(transformers.LlamaConfig(**ARCHITECTURE, **options))
    model.to(dtype).save_pretrained(directory, max_shard_size=max_shard_size)
    return Weights(base=str(directory))


def save_lora(base, directory, **options):
    config = peft.LoraConfig(r=4, lora_alpha=8, init_lora_weights=False, **options)
    model = peft.get_peft_model(load_merged(base, torch.float32), config)
    model.save_pretrained(directory, save_embedding_layers=False)
    return Weights(base=base.base, trained=directory)


def assert_same_parameters(weights):
    checkpoint = Checkpoint(weights)
    for name, expected in load_merged(weights, torch.float32).state_dict().items():
        module_name, _, attribute = name.rpartition(".")
        actual = getattr(checkpoint.load_module(module_name), attribute)
        np.testing.assert_allclose(actual, expected, rtol=2e-3, atol=5e-4, err_msg=name)


@pytest.mark.parametrize(
    "options",
    [
        {"dtype": torch.bfloat16, "max_shard_size": "100KB"},
        {"tie_word_embeddings": True},
        {"attention_bias": True, "mlp_bias": True},
    ],
    ids=["sharded_bfloat16", "tied", "biases"],
)
def test_checkpoint_matches_transformers(options, tmp_path):
    assert_same_parameters(save_llama(tmp_path, **options))


@pytest.mark.parametrize(
    "options",
    [
        {"target_modules": ["q_proj", "down_proj"], "layers_to_transform": [1]},
        {"target_modules": ["v_proj"], "layers_to_transform": 0, "use_rslora": True},
        {"target_modules": r".*\.0\.mlp\..*_proj"},
        {"target_modules": ["embed_tokens", "lm_head"]},
    ],
    ids=["layer_list", "rslora", "pattern", "embeddings"],
)
def test_lora_merge_matches_peft(options, tmp_path):
    weights = save_lora(save_llama(tmp_path / "base"), tmp_path / "lora", **options)
    assert find_unsupported_feature(weights) is None
    assert_same_parameters(weights)


@pytest.mark.parametrize(
    "options",
    [{"use_dora": True}, {"alpha_pattern": {"q_proj": 2}}, {"modules_to_save": ["lm_head"]}],
)
def test_unsupported_peft_option_is_named(options, tmp_path):
    base = save_llama(tmp_path / "base")
    weights = save_lora(base, tmp_path / "lora", target_modules=["q_proj"], **options)
    assert next(iter(options)) in find_unsupported_feature(weights)


@pytest.mark.parametrize(
    "change", [{"num_hidden_layers": 3}, {"num_hidden_layers": 1}, {"hidden_size": 48}]
)
def test_adapter_for_another_base_is_refused(change, tmp_path):
    weights = save_lora(save_llama(tmp_path / "base"), tmp_path / "lora", target_modules=["q_proj"])
    shutil.rmtree(weights.base)
    config = transformers.LlamaConfig(**ARCHITECTURE | change)
    create_random_model(config).save_pretrained(weights.base)
    with pytest.raises(IssuesmithError, match="incompatible with the base"):
        list(map(Checkpoint(weights).load_layer, range(config.num_hidden_layers)))


@pytest.mark.parametrize("rope", [None, {"rope_type": "linear", "factor": 2.0}, LLAMA3_ROPE])
def test_rope_frequencies_match_transformers(rope, tmp_path):
    weights = save_llama(tmp_path, rope_parameters=rope)
    expected = load_merged(weights, torch.float32).model.rotary_emb.inv_freq
    np.testing.assert_allclose(
        Checkpoint(weights).config.compute_rope_frequencies(), expected, rtol=1e-5
    )


def compute_logits(model, *, quantize_inputs=False):
    def quantize_input(_module, inputs):
        step = inputs[0].abs().amax(-1, keepdim=True) / 127
        return (inputs[0] / step).round() * step

    linears = [m for m in model.modules() if quantize_inputs and isinstance(m, torch.nn.Linear)]
    hooks = [module.register_forward_pre_hook(quantize_input) for module in linears]
    logits = model(torch.tensor([TOKEN_IDS])).logits
    for hook in hooks:
        hook.remove()
    return logits


@torch.no_grad()
def test_smoothing_preserves_logits_and_reduces_quantization_error(tmp_path):
    model = create_random_model(transformers.LlamaConfig(**ARCHITECTURE, attention_bias=True))
    for layer in model.model.layers:  # Channel 3 becomes an outlier.
        layer.post_attention_layernorm.weight[3] *= 100
        layer.mlp.gate_proj.weight[:, 3] /= 100
        layer.mlp.up_proj.weight[:, 3] /= 100
    model.save_pretrained(tmp_path)
    expected = compute_logits(model)
    unsmoothed_error = (compute_logits(model, quantize_inputs=True) - expected).norm()
    expected_hidden = model(torch.tensor([TOKEN_IDS]), output_hidden_states=True).hidden_states[1]

    checkpoint = Checkpoint(Weights(base=str(tmp_path)))
    embeddings = checkpoint.load_module("model.embed_tokens").weight
    smoother = Smoother(checkpoint.config, embeddings[TOKEN_IDS])
    for index, torch_layer in enumerate(model.model.layers):
        smoother.smooth_layer(layer := checkpoint.load_layer(index))
        if index == 0:
            np.testing.assert_allclose(smoother._hidden, expected_hidden[0], atol=0.01)
        for name, parameter in torch_layer.named_parameters():
            module_name, attribute = name.split(".")[-2:]
            parameter.copy_(torch.from_numpy(getattr(getattr(layer, module_name), attribute)))

    assert torch.allclose(compute_logits(model), expected, atol=0.02)
    assert (compute_logits(model, quantize_inputs=True) - expected).norm() < unsmoothed_error / 3


def test_quantized_pairs_fit_16_bits():
    weight = np.random.default_rng(0).normal(size=(1500, 201))
    weight[0, :2] = 9
    matrix, scale = quantize_weight(weight)
    pairs = matrix[:200].astype(int).reshape(100, 2, -1)
    largest_sums = np.maximum(pairs.clip(min=0).sum(1), -pairs.clip(max=0).sum(1)) * 255
    assert 32_000 < largest_sums.max() < 2**15
    assert np.linalg.norm(matrix * scale - weight.T) < 0.02 * np.linalg.norm(weight)
