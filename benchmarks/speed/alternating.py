"""Times several systems on the same inputs, in rotating order, so that drift affects all."""

import time
from collections.abc import Callable, Mapping, Sequence
from statistics import median

REPEATS = 3


def time_alternating[T](
    systems: Mapping[str, Callable[[T], object]], inputs: Sequence[T]
) -> dict[str, list[float]]:
    """Return each system's median seconds per input. No input is repeated consecutively."""
    seconds: dict[str, list[list[float]]] = {name: [[] for _ in inputs] for name in systems}
    order = list(systems)
    for _ in range(REPEATS):
        for index, item in enumerate(inputs):
            for name in order:
                started = time.perf_counter()
                systems[name](item)
                seconds[name][index].append(time.perf_counter() - started)
            order = order[1:] + order[:1]
    return {name: list(map(median, repeats)) for name, repeats in seconds.items()}
