"""The package's optional dependencies, and the error that names a missing one."""

from importlib.util import find_spec
from typing import Literal

from issuesmith.errors import IssuesmithError

type Extra = Literal["cuda", "train"]

_CUDA_MODULES = ("torch", "transformers", "peft")
EXTRA_MODULES: dict[Extra, tuple[str, ...]] = {
    "cuda": _CUDA_MODULES,
    "train": (*_CUDA_MODULES, "accelerate", "nltk", "rouge_score", "sacrebleu", "sklearn"),
}


def is_extra_installed(extra: Extra) -> bool:
    return all(map(find_spec, EXTRA_MODULES[extra]))


def describe_missing_extra(extra: Extra, feature: str) -> str:
    return (
        f"{feature} needs the `{extra}` extra: in issuesmith's source directory, run "
        f"`make install EXTRA={extra}` or `pip install '.[{extra}]'`"
    )


def require_extra(extra: Extra, feature: str) -> None:
    """Raise an error that names `extra` and `feature`, unless `extra` is installed."""
    if not is_extra_installed(extra):
        raise IssuesmithError(describe_missing_extra(extra, feature))
