"""Share a compiled loop among the cores.

Each call starts its own threads and waits for them, so nothing is left for a fork or another
thread to trip over. Numba's own pools are unsafe under one or the other.
"""

from collections.abc import Callable
from contextlib import suppress
from math import isqrt
from threading import Thread
from typing import Any

THREAD_COST = 100_000  # transitions that a sweep gets through while a thread starts


def in_parallel(kernel: Callable[..., Any], n_items: int, work: int, *arguments: Any) -> list[Any]:
    """The results of `kernel(begin, end, *arguments)` on slices that cover `range(n_items)`.

    The kernel must release the GIL, and no item's result may depend on another's. `work` is the
    number of transitions read. `NUMBA_NUM_THREADS` limits the threads.
    """
    from numba import config

    cores = config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]
    n_threads = min(cores, isqrt(work // THREAD_COST))
    if n_threads <= 1:
        return [kernel(0, n_items, *arguments)]
    # With two slices for each thread, a slow slice or a busy core holds the others up less.
    n = 2 * n_threads
    turns, results = iter(range(n)), {}

    def take_turns() -> None:
        for i in turns:
            results[i] = kernel(n_items * i // n, n_items * (i + 1) // n, *arguments)

    helpers = []
    with suppress(RuntimeError):  # where no more threads may start, fewer share the work
        for _ in range(n_threads - 1):
            (helper := Thread(target=take_turns)).start()
            helpers.append(helper)
    take_turns()
    for helper in helpers:
        helper.join()
    return [results[i] for i in range(n)]
