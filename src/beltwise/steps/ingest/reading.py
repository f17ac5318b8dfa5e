"""Read archived files, on several cores when there are enough of them to pay for it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from joblib import Parallel, cpu_count, delayed
from joblib.externals.loky import get_reusable_executor

from beltwise.errors import RefusedFile, UsageError
from beltwise.readers import FileReading, read_file
from beltwise.settings import Settings
from beltwise.warehouse.ledger import FileVersion
from beltwise_ml.threads import map_in_order

# Starting the workers costs about as much as reading this many workbooks.
_FILES_FOR_A_POOL = 400
_MAX_WORKERS = 4
# Larger files stay in this process, to spare sending their rows down a pipe.
_SMALL_FILE_BYTES = 2_000_000

Read = tuple[FileVersion, FileReading | RefusedFile]


def read_versions(
    versions: Sequence[FileVersion], archive: Path, settings: Settings
) -> Iterator[Read]:
    """Each file with its reading or its refusal, in no fixed order."""
    read = partial(_read, archive=archive, settings=settings)
    small = [version for version in versions if version.size_bytes < _SMALL_FILE_BYTES]
    large = [version for version in versions if version.size_bytes >= _SMALL_FILE_BYTES]
    with _started(read, small) as small_reads:
        # Arrow releases the GIL, so the next logs are read while the caller writes this one.
        yield from map_in_order(read, large, n_jobs=2, most_ahead=2)
        yield from small_reads


@contextmanager
def _started(
    read: Callable[[FileVersion], Read], versions: list[FileVersion]
) -> Iterator[Iterator[Read]]:
    """Their reads, under way in other processes if there are many."""
    if len(versions) < _FILES_FOR_A_POOL:
        yield map(read, versions)
        return
    # joblib's workers are neither forked nor made to import the caller's script, and it works in
    # this process where a scheduler allows no children.
    pool = Parallel(
        min(cpu_count(), _MAX_WORKERS),
        return_as="generator",
        batch_size=50,
        # All queued at once, so that the workers never wait on this process's large files.
        pre_dispatch="all",
        max_nbytes=None,
    )
    try:
        yield pool(map(delayed(read), versions))
    finally:
        # Idle workers would outlive an Airflow task, and keep its slot.
        get_reusable_executor(reuse=True).shutdown()


def _read(version: FileVersion, archive: Path, settings: Settings) -> Read:
    data = (archive / version.content_hash).read_bytes()
    try:
        return version, read_file(version.kind, version.path, data, settings)
    except RefusedFile as refusal:
        return version, refusal
    except (UsageError, MemoryError):
        raise
    except Exception as error:
        cause = f"{type(error).__name__}: {error}"
        return version, RefusedFile(f"{version.path}: reading it failed unexpectedly ({cause})")
