"""Running work that releases the GIL on several cores.

Threads, unlike Numba's parallel layer, leave nothing behind that a later fork could trip on.
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from joblib import effective_n_jobs

Task = TypeVar("Task")
Result = TypeVar("Result")


def map_in_order(
    work: Callable[[Task], Result], tasks: Sequence[Task], n_jobs: int | None
) -> Iterator[Result]:
    """Like `map`, on `n_jobs` threads as scikit-learn counts them: None is one, -1 is all."""
    if n_jobs is None or (threads := min(effective_n_jobs(n_jobs), len(tasks))) <= 1:
        yield from map(work, tasks)
        return
    pool = ThreadPoolExecutor(threads)
    try:
        yield from pool.map(work, tasks)
    finally:
        pool.shutdown(cancel_futures=True)
