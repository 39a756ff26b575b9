"""The untuned base as llama.cpp's file, in each quantisation that may be its fastest."""

import ctypes
import json
from pathlib import Path
from typing import Any

import gguf
import llama_cpp
from safetensors import safe_open

QUANTISATIONS = ("Q4_0", "Q4_K_M", "Q8_0")


def quantize_base(base: Path, directory: Path) -> dict[str, Path]:
    directory.mkdir(parents=True, exist_ok=True)
    files = {name: directory / f"{base.name}-{name}.gguf" for name in QUANTISATIONS}
    fp16_path, partial = directory / "whole.gguf", directory / "partial.gguf"
    missing = [name for name, path in files.items() if not path.exists()]
    if missing:
        _write_gguf(base, fp16_path)
    for name in missing:
        options = llama_cpp.llama_model_quantize_default_params()
        options.ftype = getattr(llama_cpp, f"LLAMA_FTYPE_MOSTLY_{name}")
        if llama_cpp.llama_model_quantize(bytes(fp16_path), bytes(partial), ctypes.byref(options)):
            raise SystemExit(f"llama.cpp could not quantise {base} to {name}.")
        partial.rename(files[name])
    fp16_path.unlink(missing_ok=True)
    return files


def _write_gguf(base: Path, path: Path) -> None:
    config = json.loads((base / "config.json").read_bytes())
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    _add_tokenizer(writer, json.loads((base / "tokenizer.json").read_bytes())["model"], config)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    with safe_open(base / "model.safetensors", "pt") as tensors:
        for name in tensors.keys():  # noqa: SIM118
            tensor = tensors.get_tensor(name)
            # llama.cpp rotates neighbouring channels, and transformers the halves of a head.
            if count := heads.get(name.split(".")[-2]):
                halves = tensor.reshape(count, 2, -1, tensor.shape[1])
                tensor = halves.transpose(1, 2).reshape(tensor.shape)
            array = (tensor.half() if tensor.dim() > 1 else tensor.float()).numpy()
            writer.add_tensor(names.get_name(name, try_suffixes=(".weight",)), array)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _add_tokenizer(writer: Any, model: dict[str, Any], config: dict[str, Any]) -> None:
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(sorted(model["vocab"], key=model["vocab"].get))
    writer.add_token_merges([m if isinstance(m, str) else " ".join(m) for m in model["merges"]])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
