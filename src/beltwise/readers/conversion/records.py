"""Cells that have been assigned to columns, ready to be converted."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from beltwise.readers.layout.labels import Surroundings
from beltwise.readers.sheets import Cells, Coded, Integers, Sheet
from beltwise.readers.vocabulary import Meaning, Vocabulary

_WEAR = re.compile(r"\b(?:wear|worn|loss)\b")


@dataclass(frozen=True)
class Source:
    """Where one column's values come from."""

    meaning: Meaning
    cells: Cells
    origin: Callable[[int], tuple[int, int]]
    """The line and column index of a record's cell."""
    units: Cells | None = None
    """Each record's unit, where the table has a column of them."""


@dataclass(frozen=True)
class Records:
    sheet: Sheet
    lines: Integers
    sources: Mapping[str, Source]
    addresses: Sequence[str] | None = None
    mentions_wear: bool = False

    def completed(self, around: Surroundings, vocabulary: Vocabulary) -> "Records":
        """Add what the labels and captions say and the columns do not."""
        sources = {}
        for name, source in self.sources.items():
            meaning = source.meaning
            if meaning.column.measures:
                factor = meaning.factor or around.thickness_factor()
                measure = meaning.measure or around.measure(vocabulary)
                meaning = replace(meaning, factor=factor, measure=measure)
            elif meaning.column.type == "time" and meaning.zone is None:
                meaning = replace(meaning, zone=around.zone())
            sources[name] = replace(source, meaning=meaning)
        for name in around.labels.keys() - sources.keys():
            label, meaning = around.labels[name], Meaning(vocabulary.kind.column(name))
            cells = Coded([label.value], np.zeros(len(self.lines), np.int64))
            sources[name] = Source(meaning, cells, _fixed_origin(label.line, label.index))
        words = " ".join([self.sheet.name or "", *around.captions]).lower()
        return replace(self, sources=sources, mentions_wear=bool(_WEAR.search(words)))


def _fixed_origin(line: int, index: int) -> Callable[[int], tuple[int, int]]:
    return lambda _: (line, index)
