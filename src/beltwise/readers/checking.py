"""Read a file as a run would, and describe the result for a person."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import pyarrow as pa
import pyarrow.compute as pc

from beltwise.errors import RefusedFile, UsageError
from beltwise.readers.files import read_file
from beltwise.readers.formats.opening import open_sheets, refusing
from beltwise.readers.kinds import KINDS, VIBRATION, VIBRATION_WITH_SAMPLES, Kind
from beltwise.readers.layout.search import SheetLayout
from beltwise.readers.limits import check_file_size
from beltwise.readers.result import FileReading
from beltwise.readers.signals.checking import CheckedSignals, check_signals
from beltwise.readers.vocabulary import vocabulary_of
from beltwise.settings import Settings
from beltwise.site import Site

_IDS_SHOWN = 8
_SIGNAL_SUFFIXES = {".wav", ".mat", ".npy", ".npz", ".uff", ".unv", ".tdms"}


@dataclass(frozen=True)
class Checked:
    path: Path
    kind: Kind
    reading: FileReading
    signals: CheckedSignals | None

    @property
    def n_rejected(self) -> int:
        return len(self.reading.rejected) + (len(self.signals.rejections) if self.signals else 0)


def kind_named(name: str) -> Kind:
    if name.lower() not in KINDS:
        raise UsageError(f"{name} is not a kind of input; choose from {', '.join(KINDS)}")
    return KINDS[name.lower()]


def files_named(paths: Iterable[Path], site: Site) -> Iterator[Path]:
    """Each file, and the tables in each folder. A path may start at the site or its inbox."""
    for given in paths:
        path = next((p for p in (given, site.root / given, site.inbox / given) if p.exists()), None)
        if path is None:
            raise UsageError(f"{given} does not exist")
        if path.is_dir():
            yield from (each for each in sorted(path.rglob("*")) if _is_table(each, site))
        else:
            yield path


def is_signal_file(path: Path, site: Site) -> bool:
    if _kind_by_folder(path, site) is VIBRATION:
        return path.stem.lower() != "manifest" and path.suffix.lower() not in (".parquet", ".pq")
    return path.suffix.lower() in _SIGNAL_SUFFIXES


def _is_table(path: Path, site: Site) -> bool:
    is_litter = path.name.startswith((".", "~"))
    return path.is_file() and not is_litter and not is_signal_file(path, site)


def _kind_by_folder(path: Path, site: Site) -> Kind | None:
    folder = path.absolute().parent.resolve()
    if folder.is_relative_to(site.inbox):
        names = folder.relative_to(site.inbox).parts[:1]
    else:
        names = (folder.name,)
    return next((KINDS[name.lower()] for name in names if name.lower() in KINDS), None)


def check(path: Path, site: Site, kind: Kind | None) -> Checked:
    check_file_size(str(path), path.stat().st_size, site.settings)
    data = path.read_bytes()
    with refusing(str(path)):
        kind = kind or _kind_by_folder(path, site) or _kind_by_headers(data, site.settings)
    if kind is VIBRATION and data.startswith(b"PAR1"):
        kind = VIBRATION_WITH_SAMPLES
    reading, signals = read_file(kind, str(path), data, site.settings), None
    if kind in (VIBRATION, VIBRATION_WITH_SAMPLES):
        with refusing(str(path)):
            signals = check_signals(path, reading.rows, site, is_parquet=kind is not VIBRATION)
    return Checked(path, kind, reading, signals)


def _kind_by_headers(data: bytes, settings: Settings) -> Kind:
    fits = {}
    for kind in KINDS.values():
        vocabulary = vocabulary_of(kind, settings)
        sheets = open_sheets(data, vocabulary, settings)
        fits[kind] = max((SheetLayout(sheet, vocabulary).fit for sheet in sheets), default=0)
    if max(fits.values()) <= 0:
        raise RefusedFile("its headers fit no kind of input; give --kind to learn what is missing")
    return max(fits, key=fits.__getitem__)


def describe(checked: Checked, timezone: str, shown: int) -> str:
    reading, zone = checked.reading, ZoneInfo(timezone)
    rows, signals, n_rejected = reading.rows, checked.signals, checked.n_rejected
    rejections = list(map(describe_rejection, reading.rejected.slice(0, shown).to_pylist()))
    lines = [
        *reading.notes,
        *(f"Warning, {w.location or 'whole file'}: {w.message}" for w in reading.warnings),
        *_ranges(checked.kind, rows, zone),
        *(signals.describe() if signals else ()),
        *_grid(rows.slice(0, shown), zone),
        *(rejections + (signals.rejections if signals else []))[:shown],
    ]
    if n_rejected > shown:
        lines.append(f"... and {n_rejected - shown:,} more rejected; --rows shows more.")
    title = (
        f"{checked.path}: {checked.kind.name}, rows read {reading.rows_read:,}, "
        f"usable {reading.rows_read - n_rejected:,}, rejected {n_rejected:,}"
    )
    return "\n".join([title, *(f"  {line}" for line in lines)])


def _ranges(kind: Kind, rows: pa.Table, zone: ZoneInfo) -> Iterator[str]:
    for column in kind.columns:
        values = rows[column.name].drop_null()
        if not len(values):
            continue
        if column.type in ("number", "date", "time"):
            low, high = (_shown(end, zone) for end in pc.min_max(values).as_py().values())
            clock = f" ({zone.key})" if column.type == "time" else ""
            yield f"{column.name}: {low}{'' if low == high else f' to {high}'}{clock}"
        elif column.name in ("conveyor_id", "section"):
            ids = pc.unique(values).to_pylist()
            more = f" and {len(ids) - _IDS_SHOWN:,} more" if len(ids) > _IDS_SHOWN else ""
            yield f"{column.name}: {', '.join(ids[:_IDS_SHOWN])}{more}"


def _grid(rows: pa.Table, zone: ZoneInfo) -> list[str]:
    columns = [
        [name, *(_shown(value, zone) for value in values)]
        for name, values in rows.to_pydict().items()
        if any(value is not None for value in values)
    ]
    padded = [[text.ljust(max(map(len, column))) for text in column] for column in columns]
    return ["  ".join(line).rstrip() for line in zip(*padded, strict=True)]


def _shown(value: object, zone: ZoneInfo) -> str:
    if isinstance(value, datetime):
        return str(value.replace(tzinfo=UTC).astimezone(zone).replace(tzinfo=None))
    if isinstance(value, float):
        return f"{value:.10g}"
    return "" if value is None else str(value)


def describe_rejection(row: dict[str, Any]) -> str:
    if row["source_line"] is None:
        return f"Rejected, {row['reason']}"
    sheet = f"sheet '{row['source_sheet']}', " if row["source_sheet"] else ""
    where = f"cell {row['source_cell']}" if row["source_cell"] else f"line {row['source_line']}"
    return f"Rejected, {sheet}{where}: {row['reason']}"
