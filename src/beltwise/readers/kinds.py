"""The kinds of input table, and the columns of each."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from math import inf
from typing import Literal

from beltwise.readers import units
from beltwise.readers.units import Units

ColumnType = Literal["id", "text", "path", "list", "choice", "number", "date", "time"]


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    type: ColumnType
    example: str
    description: str
    required: bool = False
    aliases: str = ""
    """Other headers that mean the same, best first, without their unit, separated by spaces."""
    units: Units = field(default_factory=dict)
    limits: tuple[float, float] = (-inf, inf)
    """A value outside these is rejected."""
    usual: tuple[float, float] = (-inf, inf)
    """Settles whether `1,234` is 1.234 or 1234 where only one of them is inside."""
    choices: Mapping[str, str] = field(default_factory=dict)
    """Each spelling of a choice, and the choice."""
    measures: Mapping[str, str] = field(default_factory=dict)
    """More aliases, each of which also says what was measured."""
    designation: str = ""
    """A pattern for a trade name whose one group is the number."""
    blanks: tuple[str, ...] = ()
    """Words that mean the same as leaving it out."""

    @property
    def believable(self) -> tuple[float, float]:
        return max(self.limits[0], self.usual[0]), min(self.limits[1], self.usual[1])


@dataclass(frozen=True, eq=False)
class Kind:
    name: str
    description: str
    columns: tuple[Column, ...]
    labelled: tuple[str, ...] = ()
    """Columns that a label above the table, such as `Conveyor: CV01`, may stand in for."""

    @property
    def required(self) -> tuple[Column, ...]:
        return tuple(column for column in self.columns if column.required)

    def column(self, name: str) -> Column:
        return next(column for column in self.columns if column.name == name)


def _millimetres(name: str, example: str, about: str, low: float, high: float) -> Column:
    return Column(name, "number", example, about, units=units.MILLIMETRES, limits=(low, high))


def _required(column: Column) -> Column:
    return replace(column, required=True)


# fmt: off
_CONVEYOR = Column("conveyor_id", "id", "CV01", "The conveyor.",
                   aliases="conveyor conveyor_no conveyor_number conveyor_tag "
                   "conveyor_belt conveyor_name")
_IDLER = Column("idler_id", "id", "CV01-120-C", "The idler roll.", required=True,
                aliases="idler idler_no idler_number")
_INSTALLED = Column("install_date", "date", "2024-01-15", "When the belt was fitted.",
                    required=True,
                    aliases="installed installed_on date_installed installation_date install "
                    "date_of_installation belt_installed belt_install_date "
                    "belt_installation_date fitted date_fitted installed_date")
_SECTION = Column("section", "id", "Splice 1", "The place along the belt.",
                  aliases="belt_section section_id splice splice_no")
_TOP_COVER = replace(_millimetres("top_cover_mm", "18", "Top cover when new.", 1, 100),
                     aliases="new_top_cover top_cover_new top_cover_when_new top_cover_thickness")
_BELT_THICKNESS = _millimetres(
    "belt_thickness_mm", "", "The whole belt when new, for surveys of total thickness.", 3, 200)
_LOCATION = Column("functional_location", "id", "PORT-CV01", "Its maintenance system code.",
                   aliases="floc func_loc")
_AREA = Column("area", "id", "Inloading", "The part of the site that shuts down together.")
_EQUIPMENT = Column("equipment_ids", "list", "CV01,CV01B",
                    "The ids that routes call it by. Default: its own.", aliases="equipment_id")
_LABELS = (
    Column("failure_mode", "text", "", "`healthy`, or any name for the fault."),
    Column("severity", "text", "", "How bad the fault is."),
    Column("side", "text", "", "The side of the frame."),
)
_ALL = ("all", "all conveyors", "all areas", "whole site", "site-wide", "*")
# Plain `top cover` comes after `wear`, beside which it is likely to be the cover when new.
_MEASURES = {alias: measure for measure, aliases in (
    ("cover", "remaining_cover cover_remaining cover_left top_cover_left top_cover_remaining "
     "remaining_top_cover top_cover_thickness cover_thickness remaining_thickness"),
    ("wear", "wear cover_wear top_cover_wear wear_depth cover_loss thickness_loss cover_worn"),
    ("cover", "top_cover cover"),
    ("total", "total_thickness total_belt_thickness overall_thickness overall_belt_thickness"),
) for alias in aliases.split()}
_ACTIONS = {
    **dict.fromkeys(("replaced", "replace", "replacement", "changed", "changedout"), "replaced"),
    **dict.fromkeys(("checked", "check", "inspected", "inspection"), "checked"),
}

CONVEYORS = Kind("conveyors", "The register: one row per conveyor.", (
    _required(_CONVEYOR),
    replace(_millimetres("belt_width_mm", "1800", "Belt width.", 200, 10_000),
            required=True, aliases="width"),
    _EQUIPMENT,
    Column("duty", "text", "Car dumper", "What the conveyor does."),
    Column("belt_length_m", "number", "240", "Belt length.", aliases="length",
           units=units.METRES, limits=(0, 200_000), usual=(3, inf)),
    Column("belt_speed_m_s", "number", "4.2", "Belt speed.", aliases="speed",
           units=units.METRES_PER_SECOND, limits=(0, 30)),
    Column("belt_strength_kn_m", "number", "1250", "Belt strength.", aliases="strength",
           units=units.KILONEWTONS_PER_METRE, limits=(0, 50_000), usual=(50, inf),
           designation=r"(?:ST|EP|NN|PN)[ -]?([0-9]+)(?:/[0-9])?"),
    Column("drop_height_m", "number", "8.5", "How far the ore falls onto the belt.",
           units=units.METRES, limits=(0, 100)),
    _TOP_COVER,
    replace(_millimetres("min_cover_mm", "3", "The cover at which it is worn out.", 0, 100),
            aliases="minimum_cover"),
    Column("lead_time_days", "number", "120", "From ordering a belt to having it.",
           units=units.DAYS, limits=(0, 3650)),
    _AREA,
    _LOCATION,
    _BELT_THICKNESS,
))

MOVEMENTS = Kind("movements", "The movement log: one row per parcel moved.", (
    Column("start_time", "time", "2024-02-01 02:00", "When it began.", required=True,
           aliases="start started start_date_time start_timestamp start_date"),
    Column("end_time", "time", "2024-02-01 09:30", "When it ended.", required=True,
           aliases="end ended finish finish_time end_date_time end_timestamp end_date"),
    Column("tonnes", "number", "48000", "Mass moved.", required=True,
           aliases="tonnage net_tonnes wet_tonnes", units=units.MOVED_TONNES),
    replace(_EQUIPMENT, required=True, example="CD1,CV01,ST02", description="The route.",
            aliases="equipment_id route equipment"),
    Column("movement_id", "id", "000001", "Lets a later export restate the movement."),
    Column("product", "text", "Fines", "What was moved."),
    Column("source", "text", "Train 14", "Where from."),
    Column("destination", "text", "Stockpile B", "Where to."),
))

THICKNESS = Kind("thickness", "Thickness surveys: one row per reading, or a matrix.", (
    _required(_CONVEYOR),
    _INSTALLED,
    Column("test_date", "date", "2024-06-03", "When it was measured.", required=True,
           aliases="survey_date date_tested date_of_test inspection_date measurement_date date"),
    Column("position_mm", "number", "900", "Distance from the belt's edge.", required=True,
           aliases="pos distance_from_edge position_from_edge", units=units.MILLIMETRES,
           usual=(10, 10_000)),
    Column("thickness_mm", "number", "16.4", "Top cover left.", required=True,
           aliases="reading readings measured_thickness belt_thickness", units=units.MILLIMETRES,
           usual=(-200, 200), measures=_MEASURES),
    replace(_SECTION, description="The place along the belt. Default: the file and sheet."),
), labelled=("conveyor_id", "install_date", "test_date", "section"))

BELTS = Kind("belts", "Belts fitted and removed, surveyed or not.", (
    _required(_CONVEYOR),
    _INSTALLED,
    replace(_SECTION, example="", description="The place along the belt, if not all of it."),
    _TOP_COVER,
    Column("removal_date", "date", "", "When it came off.",
           aliases="removed removed_on date_removed"),
    Column("removal_reason", "text", "", "Why it came off."),
    _BELT_THICKNESS,
))

SHUTDOWNS = Kind("shutdowns", "Planned shutdowns, for the site, an area or a conveyor.", (
    Column("start_date", "date", "2027-03-08", "Its first day.", required=True,
           aliases="start shutdown_date date"),
    Column("name", "text", "March major", "What people call it.",
           aliases="shutdown shutdown_name"),
    replace(_CONVEYOR, example="", description="The one conveyor that stops.", blanks=_ALL),
    replace(_AREA, description="The area that stops. Without either, the whole site does.",
            blanks=_ALL),
), labelled=("conveyor_id", "area"))

PLANS = Kind("plans", "Planned tonnage: one row per conveyor and period.", (
    Column("start_date", "date", "2027-01-01", "The period's first day.", required=True,
           aliases="start from"),
    Column("end_date", "date", "2027-12-31", "The period's last day.", required=True,
           aliases="end to"),
    Column("tonnes", "number", "24000000", "Mass planned.", required=True,
           aliases="tonnage planned_tonnes", units=units.TONNES, limits=(0, 1e11)),
    _required(_CONVEYOR),
), labelled=("conveyor_id",))

IDLERS = Kind("idlers", "The idler register: one row per roll.", (
    _IDLER,
    _CONVEYOR,
    Column("frame", "id", "120", "The frame that holds it.", aliases="frame_no frame_number"),
    replace(_millimetres("roll_diameter_mm", "152", "Roll diameter.", 20, 1000),
            aliases="roller_diameter diameter"),
    Column("bearing", "id", "6306", "The bearing's designation."),
    replace(_LOCATION, example="PORT-CV01-120"),
), labelled=("conveyor_id",))

INSPECTIONS = Kind("inspections", "Idlers checked or replaced: one row per visit.", (
    _IDLER,
    Column("date", "date", "2026-05-04", "When.", required=True, aliases="inspection_date"),
    Column("action", "choice", "replaced", "`replaced` or `checked`.", required=True,
           choices=_ACTIONS),
    *_LABELS,
))

VIBRATION = Kind("vibration", "A batch's manifest: one row per recording.", (
    Column("file", "path", "recording-001.csv", "The signal file, from the manifest's folder.",
           required=True, aliases="file_name"),
    _IDLER,
    Column("recorded_at", "time", "2026-05-01 10:00", "When it was recorded.", required=True,
           aliases="recorded timestamp date_time time date"),
    Column("sample_rate_hz", "number", "12800", "Needed unless the file carries it.",
           aliases="sampling_rate", units=units.HERTZ, limits=(0, 1e8), usual=(100, inf)),
    Column("channel", "id", "1", "A variable name, a header, or a column number from 1."),
    Column("unit", "text", "g", "The signal's unit. Default: g.", aliases="units"),
    Column("rpm", "number", "530", "Roll speed.", units=units.REVOLUTIONS_PER_MINUTE,
           limits=(0, 1e6), usual=(10, 100_000)),
    *_LABELS,
    Column("specimen", "id", "", "The physical roller, for labelled recordings."),
))
# fmt: on

VIBRATION_WITH_SAMPLES = replace(
    VIBRATION, columns=(replace(VIBRATION.column("file"), required=False), *VIBRATION.columns[1:])
)
"""A batch in one Parquet file, whose list column `samples` stands in for `file`."""

KINDS = {
    kind.name: kind
    for kind in (
        CONVEYORS,
        MOVEMENTS,
        THICKNESS,
        BELTS,
        SHUTDOWNS,
        PLANS,
        IDLERS,
        INSPECTIONS,
        VIBRATION,
    )
}
