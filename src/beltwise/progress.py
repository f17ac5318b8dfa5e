"""Progress of long work, on standard error. Work that ends quickly shows nothing."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import contextmanager
from typing import TypeVar

Item = TypeVar("Item")


@contextmanager
def progress(label: str, total: int | None) -> Iterator[Callable[..., object]]:
    """Yield `advance(n=1)`, to be called as the work proceeds."""
    from tqdm import tqdm

    # A log file wants a line now and then, not a bar redrawn many times a second.
    live = sys.stderr.isatty()
    with tqdm(
        desc=f"  {label}",
        total=total,
        leave=False,
        delay=1 if live else 10,
        mininterval=0.2 if live else 10,
        bar_format=None if live else "{desc}: {n_fmt}/{total_fmt} after {elapsed}\n",
    ) as bar:
        yield bar.update


def track(items: Iterable[Item], label: str, total: int | None = None) -> Iterator[Item]:
    """Pass `items` through, counting them."""
    with progress(label, len(items) if isinstance(items, Sized) else total) as advance:
        for item in items:
            yield item
            advance()
