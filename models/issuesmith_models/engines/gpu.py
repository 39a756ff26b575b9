"""Checks that the installed torch can run on the first GPU, without creating a CUDA context."""

import ctypes
import re

from issuesmith.extras import describe_missing_extra, is_extra_installed

# CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR and _MINOR in the driver's API.
_CAPABILITY_ATTRIBUTES = (75, 76)
_ARCHITECTURE = re.compile(r"(sm|compute)_(\d+)(\d)([a-z]?)")


def find_gpu_problem() -> str | None:
    """Return why the GPU is unusable, or None. torch is imported only if there is a GPU."""
    capability = read_compute_capability()
    if capability is None:
        return "the NVIDIA driver (libcuda.so.1) is missing or reports no device"
    if not is_extra_installed("cuda"):
        return describe_missing_extra("cuda", "it")
    import torch

    if not torch.cuda.is_available():
        return f"torch {torch.__version__} is not a CUDA build, or needs a newer driver"
    architectures = torch.cuda.get_arch_list()
    if not any(supports_capability(name, capability) for name in architectures):
        return (
            f"its compute capability is {capability[0]}.{capability[1]}, and torch "
            f"{torch.__version__} has kernels only for {', '.join(architectures)}"
        )
    return None


def read_compute_capability() -> tuple[int, int] | None:
    """Return the first GPU's (major, minor) compute capability, or None without a GPU."""
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError:
        return None
    device, major, minor = ctypes.c_int(), ctypes.c_int(), ctypes.c_int()
    if driver.cuInit(0) or driver.cuDeviceGet(ctypes.byref(device), 0):
        return None
    for result, attribute in zip((major, minor), _CAPABILITY_ATTRIBUTES, strict=True):
        driver.cuDeviceGetAttribute(ctypes.byref(result), attribute, device)
    return major.value, minor.value


def supports_capability(architecture: str, capability: tuple[int, int]) -> bool:
    """Return whether code built for `architecture`, such as `sm_80`, runs on `capability`.

    A binary (`sm`) runs on later minor versions, PTX (`compute`) on every later version, and
    either with the suffix `a` on that version alone.
    """
    match = _ARCHITECTURE.fullmatch(architecture)
    if not match:
        return False
    kind, major, minor, suffix = match.groups()
    target = (int(major), int(minor))
    if suffix == "a":
        return capability == target
    return capability >= target and (
        capability[0] == target[0] or (kind, suffix) == ("compute", "")
    )
