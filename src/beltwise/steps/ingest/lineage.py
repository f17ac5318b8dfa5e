"""Which surveys a later file replaces, and which section of the belt each survey is of.

Workbooks come back grown, corrected or renamed, and look much like the workbook of a second
splice. Files are replayed from the oldest, and each sheet either continues a section seen
before or starts one. docs/files-over-time.md gives the rules in words.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import count, groupby

from beltwise.steps.ingest.resemblance import Resemblance, Survey, compare


@dataclass(eq=False)
class _Section:
    label: str
    surveys: list[Survey] = field(default_factory=list)
    """Those that still stand, from any number of files."""


@dataclass(frozen=True)
class _Link:
    """Evidence that a sheet continues a section."""

    section: _Section
    sheet: list[Survey]
    is_overwrite: bool
    resemblance: Resemblance

    @property
    def strength(self) -> tuple[bool, bool, float, bool]:
        old, new = self.section.surveys[-1], self.sheet[0]
        is_stated_alike = bool(new.stated_section) and old.place == new.place
        is_same_sheet = self.is_overwrite and old.place == new.place
        return old.belt == new.belt, is_stated_alike, self.resemblance.agreement, is_same_sheet

    @property
    def corrects_belt(self) -> bool:
        return self.is_overwrite and self.section.surveys[-1].belt != self.sheet[0].belt

    @property
    def can_join(self) -> bool:
        """Whether all that still stands in the section is of the sheet's belt."""
        return all(survey.belt == self.sheet[0].belt for survey in self.section.surveys)


def trace_lineage(surveys: Sequence[Survey]) -> None:
    """Set `section`, `superseded` and `superseded_by` of `surveys`, given oldest file first."""
    # Sections by conveyor and by file name: a sheet can continue only those that share one.
    index: dict[tuple[str, str], dict[_Section, None]] = defaultdict(dict)
    for _, in_file in groupby(surveys, lambda survey: survey.file_id):
        sheets = _sheets(in_file)
        overwritten = [s for name in sheets[0][0].names for s in index["name", name]]
        links = _choose(_links(sheets, overwritten, index))
        _retire(links, overwritten)
        _retire_strays(sheets, overwritten)
        placed = {link.sheet[0]: link.section for link in reversed(links) if link.can_join}
        for sheet in sheets:
            first = sheet[0]
            neighbours = index["conveyor", first.conveyor_key]
            section = placed.get(first) or _Section(_new_label(first, neighbours))
            if first.stated_section and section.label.upper() != _label(first).upper():
                section.label = _label(first)
            section.surveys += sheet
            neighbours[section] = index["name", first.path][section] = None
    for section in {section for sections in index.values() for section in sections}:
        for survey in section.surveys:
            survey.section = section.label


def _sheets(surveys: Iterable[Survey]) -> list[list[Survey]]:
    """A file's surveys, in a list for each belt and section that it holds."""
    sheets = defaultdict(list)
    for survey in surveys:
        sheets[survey.belt, survey.place].append(survey)
    return list(sheets.values())


def _links(
    sheets: list[list[Survey]],
    overwritten: list[_Section],
    index: dict[tuple[str, str], dict[_Section, None]],
) -> list[_Link]:
    """Every credible pairing of a sheet with a section, the strongest first."""
    belts = {sheet[0].belt for sheet in sheets}
    # A belt that the new file no longer names may be there under a corrected conveyor or date.
    vanished = [s for s in overwritten if s.surveys and s.surveys[-1].belt not in belts]
    links = []
    for sheet in sheets:
        new = sheet[0]
        for section in dict.fromkeys([*index["conveyor", new.conveyor_key], *vanished]):
            if section.surveys and (
                section.surveys[-1].belt == new.belt or section.surveys[-1].belt not in belts
            ):
                links += _link(section, sheet)
    return sorted(links, key=lambda link: link.strength, reverse=True)


def _link(section: _Section, sheet: list[Survey]) -> list[_Link]:
    old, new = section.surveys[-1], sheet[0]
    is_overwrite = any(survey.path in new.names for survey in section.surveys)
    if old.belt != new.belt and not _could_be_one_belt(section.surveys, sheet):
        return []
    resemblance = compare(section.surveys, sheet)
    if old.stated_section and new.stated_section and not is_overwrite:
        is_linked = old.place == new.place and (old.belt == new.belt or resemblance.is_resend)
    else:
        keeps_its_place = is_overwrite and old.belt == new.belt and old.place == new.place
        is_linked = keeps_its_place or resemblance.is_resend
    return [_Link(section, sheet, is_overwrite, resemblance)] if is_linked else []


def _could_be_one_belt(old: list[Survey], new: list[Survey]) -> bool:
    """Whether a change of conveyor or install date can be a correction, and not another belt."""
    old_dates, new_dates = {s.test_date for s in old}, {s.test_date for s in new}
    if old[-1].conveyor_key != new[0].conveyor_key:
        return old[-1].install_date == new[0].install_date and old_dates <= new_dates
    if old_dates & new_dates:
        return new[0].install_date <= max(old_dates)
    return new[0].install_date < max(old_dates) and old[-1].install_date < max(new_dates)


def _choose(links: list[_Link]) -> list[_Link]:
    """One sheet for each section, and one section for each sheet."""
    chosen: dict[_Section, _Link] = {}
    taken: set[Survey] = set()
    for link in links:
        first = link.sheet[0]
        # One sheet may also clear away the versions of itself that had a mistyped belt.
        if link.section not in chosen and (first not in taken or link.corrects_belt):
            chosen[link.section] = link
            taken.add(first)
    return list(chosen.values())


def _retire(links: list[_Link], overwritten: list[_Section]) -> None:
    """Supersede what the linked sheets replace, and take it out of its section."""
    resent_belts = {}
    for link in links:
        for old, new in link.resemblance.pairs:
            if old.path in new.names:
                resent_belts[old.file_id, old.belt] = link.sheet
            # A few readings sent on their own correct those positions and leave the rest.
            if old.path in new.names or 2 * len(new.readings) > len(old.readings):
                old.supersede(new.file_id, is_repeated=old.is_repeated_by(new))
    for section in {*overwritten, *(link.section for link in links)}:
        for old in section.surveys:
            sheet = resent_belts.get((old.file_id, old.belt))
            if sheet and not old.superseded and not _has_rolled_off(old, section, sheet):
                old.supersede(sheet[0].file_id, is_repeated=False)
        section.surveys = [survey for survey in section.surveys if not survey.superseded]


def _retire_strays(sheets: list[list[Survey]], overwritten: list[_Section]) -> None:
    """Supersede the belts that a few mistyped rows made, once those rows are back with their own.

    Such rows are too few, or too flat, to be recognised as a workbook sent again.
    """
    belts = {sheet[0].belt for sheet in sheets}
    for section in overwritten:
        if section.surveys and section.surveys[-1].belt not in belts:
            homes = [
                next((sheet for sheet in sheets if _takes_in(sheet, stray)), None)
                for stray in section.surveys
            ]
            if all(homes):
                for stray in section.surveys:
                    stray.supersede(sheets[0][0].file_id, is_repeated=False)
                section.surveys = []


def _takes_in(sheet: list[Survey], stray: Survey) -> bool:
    first = sheet[0]
    # Two belts fitted at one shutdown read alike that day, so another conveyor needs more proof.
    is_near = first.conveyor_key == stray.conveyor_key or (
        first.install_date == stray.install_date and len(sheet) > 1 and len(stray.readings) < 3
    )
    return (
        is_near
        and first.install_date <= stray.test_date
        and any(
            new.test_date == stray.test_date and stray.readings <= new.readings for new in sheet
        )
    )


def _has_rolled_off(old: Survey, section: _Section, sheet: list[Survey]) -> bool:
    """Whether the file holds only the latest few surveys, so that an early one is not retracted."""
    dates = [survey.test_date for survey in sheet]
    has_grown = max(dates) > max(survey.test_date for survey in section.surveys)
    is_earlier = old.install_date <= old.test_date < min(dates)
    return has_grown and is_earlier and old.belt == sheet[0].belt


def _label(survey: Survey) -> str:
    file = survey.first_path.partition("/")[2]
    default = f"{file} [{survey.source_sheet}]" if survey.source_sheet else file
    label = survey.stated_section or default
    return label if survey.pass_number == 1 else f"{label} ({survey.pass_number})"


def _new_label(survey: Survey, neighbours: Iterable[_Section]) -> str:
    taken = {s.label for s in neighbours if s.surveys and s.surveys[-1].belt == survey.belt}
    label = _label(survey)
    if survey.stated_section or label not in taken:
        return label
    return next(name for n in count(2) if (name := f"{label} ({n})") not in taken)
