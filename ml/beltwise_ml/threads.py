"""Running work that releases the GIL on several cores.

Threads, unlike Numba's parallel layer, leave nothing behind that a later fork could trip on.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from joblib import effective_n_jobs

Task = TypeVar("Task")
Result = TypeVar("Result")


def map_in_order(
    work: Callable[[Task], Result],
    tasks: Iterable[Task],
    n_jobs: int | None,
    most_ahead: int | None = None,
) -> Iterator[Result]:
    """Like `map`, on `n_jobs` threads as scikit-learn counts them: None is one, -1 is all.

    `most_ahead` bounds memory: it is how many tasks may be taken beyond the result in hand.
    """
    if n_jobs is None or (threads := effective_n_jobs(n_jobs)) == 1:
        yield from map(work, tasks)
        return
    pool = ThreadPoolExecutor(threads)
    waiting: deque[Future[Result]] = deque()
    try:
        for task in tasks:
            waiting.append(pool.submit(work, task))
            if most_ahead is not None and len(waiting) > most_ahead:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
