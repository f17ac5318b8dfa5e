"""How input files are read where they do not say, and how large they may be."""

from typing import Literal

from pydantic import Field

from beltwise_ml.settings import Section


class ReadingSettings(Section):
    """Reading files. What a file says of itself comes first."""

    decimal_mark: Literal["point", "comma"] | None = Field(
        None, description='"point" or "comma", for files whose numbers, such as 1,234, fit both.'
    )
    thickness_unit: Literal["mm", "in"] = Field(
        "mm", description='"mm" or "in", for survey readings that name no unit.'
    )
    position_unit: Literal["mm", "cm", "m", "in"] = Field(
        "mm", description='"mm", "cm", "m" or "in", for survey positions that name no unit.'
    )
    thickness_measure: Literal["cover", "wear", "total"] = Field(
        "cover",
        description='What surveys hold unless they say: "cover" (top cover left), '
        '"wear" (cover lost) or "total" (the whole belt\'s thickness).',
    )
    skip_sheets: tuple[str, ...] = Field(
        (), description='Names of sheets never to read, such as ["Summary", "Old *"].'
    )
    max_file_mb: int = Field(2000, gt=0, description="A larger table file is refused.")
    max_unpacked_mb: int = Field(
        500, gt=0, description="A workbook that unpacks to more is refused."
    )
    max_sheet_cells: int = Field(
        20_000_000,
        gt=0,
        description="A sheet is refused if its rows in use times its columns come to more.",
    )
    max_rejected_rows: int = Field(
        100_000, gt=0, description="A file with more unreadable rows is refused whole."
    )
