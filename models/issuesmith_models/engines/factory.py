"""Selection of a local engine by name. A backend is imported only by a process that uses it."""

from collections.abc import Callable
from typing import Literal

from issuesmith.errors import IssuesmithError
from issuesmith.extras import require_extra
from issuesmith.settings import Device, Settings
from issuesmith.system import get_cpu_count
from issuesmith_models.engines.base import Engine
from issuesmith_models.engines.gpu import find_gpu_problem
from issuesmith_models.engines.onnx.cache import get_cache_entry, get_or_convert_model
from issuesmith_models.engines.onnx.support import find_unsupported_feature
from issuesmith_models.tokenizer import ChatTokenizer, load_chat_tokenizer
from issuesmith_models.weights import Weights

type LocalEngineName = Literal["onnx", "transformers"]


def select_device(requested: Device) -> Literal["cpu", "cuda"]:
    """Resolve `auto`: to the GPU if the installed torch can run on it, otherwise to the CPU."""
    if requested == "cpu":
        return "cpu"
    problem = find_gpu_problem()
    if problem and requested == "cuda":
        raise IssuesmithError(
            f"ISSUESMITH_DEVICE is cuda, but there is no usable GPU: {problem}. "
            "Fix that, or set it to auto."
        )
    return "cpu" if problem else "cuda"


def select_engine_device(settings: Settings) -> Literal["cpu", "cuda"]:
    """Return the local engine's device. Raise if the engine and device settings cannot work."""
    if settings.engine == "transformers":
        require_extra("cuda", "ISSUESMITH_ENGINE=transformers")
    if settings.engine != "onnx":
        return select_device(settings.device)
    if settings.device == "cuda":
        raise IssuesmithError(
            "ISSUESMITH_ENGINE=onnx runs on a CPU, but ISSUESMITH_DEVICE is cuda."
        )
    return "cpu"


def prefers_onnx(settings: Settings) -> bool:
    """Return whether local models run on the onnx engine, where it supports them."""
    return select_engine_device(settings) == "cpu" and settings.engine != "transformers"


def select_local_engine(weights: Weights, settings: Settings) -> LocalEngineName:
    """Return the name of the engine for `weights`, after converting them if it is onnx."""
    if not prefers_onnx(settings):
        return "transformers"
    if get_or_convert_model(weights, settings.cache_dir):
        return "onnx"
    model = f"{weights.trained or weights.base} ({find_unsupported_feature(weights)})"
    if settings.engine == "onnx":
        raise IssuesmithError(f"ISSUESMITH_ENGINE=onnx does not support {model}. Set it to auto.")
    require_extra("cuda", f"The model {model}")
    return "transformers"


def create_engine(weights: Weights, settings: Settings, *, reference: bool = False) -> Engine:
    """Create the local serving engine or, with `reference`, the transformers one."""
    name = "transformers" if reference else select_local_engine(weights, settings)
    return LOCAL_ENGINES[name](weights, settings)


def _create_onnx_engine(weights: Weights, settings: Settings) -> Engine:
    from issuesmith_models.engines.decoding.engine import CausalEngine
    from issuesmith_models.engines.onnx.runner import OnnxModelRunner

    directory = get_cache_entry(weights, settings.cache_dir)
    runner = OnnxModelRunner(directory, threads=get_cpu_count())
    return CausalEngine(runner, ChatTokenizer.load(directory))


def _create_transformers_engine(weights: Weights, settings: Settings) -> Engine:
    import torch

    from issuesmith_models.engines.decoding.engine import CausalEngine
    from issuesmith_models.engines.transformers import Seq2SeqEngine, TorchModelRunner
    from issuesmith_models.loading import load_for_serving

    torch.set_num_threads(min(torch.get_num_threads(), get_cpu_count()))
    model = load_for_serving(weights, select_device(settings.device))
    chat_tokenizer = load_chat_tokenizer(weights)
    if chat_tokenizer.chat_template.seq2seq:
        return Seq2SeqEngine(model, chat_tokenizer)
    return CausalEngine(TorchModelRunner(model), chat_tokenizer)


LOCAL_ENGINES: dict[LocalEngineName, Callable[[Weights, Settings], Engine]] = {
    "onnx": _create_onnx_engine,
    "transformers": _create_transformers_engine,
}
