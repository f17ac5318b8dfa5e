"""Turning templates into pages."""

from functools import partial
from importlib.metadata import distribution
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from beltwise.report import jobs, wording
from beltwise.report.folder import ReportFolder, conveyor_page, digest, safe_name
from beltwise.report.grid import Column, grid_data
from beltwise.report.overview import Overview

_HERE = Path(__file__).parent


class Pages:
    def __init__(self, folder: ReportFolder, overview: Overview, workbook: str) -> None:
        self.folder = folder
        self._templates = Environment(
            loader=FileSystemLoader(_HERE / "templates"),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
        )
        self._templates.policies["json.dumps_kwargs"] = {"default": str, "separators": (",", ":")}
        self._templates.filters.update(
            age=partial(wording.age, as_of=overview.as_of),
            chance=wording.chance,
            counted=wording.count,
            day=wording.day,
            number=wording.number,
            state=wording.state,
            words=wording.words,
            page=conveyor_page,
            anchor=safe_name,
            job_rows=lambda listed: [job.as_row() for job in listed],
        )
        self._templates.globals.update(
            site=overview.site,
            as_of=overview.as_of,
            trust=overview.trust,
            workbook=workbook,
            assets=_copy_assets(folder),
            column=Column,
            grid_data=grid_data,
            jobs=jobs,
        )

    def write(self, name: str, template: str, /, **values: object) -> None:
        root = "../" * name.count("/")
        page = self._templates.get_template(template).render(page_name=name, root=root, **values)
        self.folder.write(name, page)


def _copy_assets(folder: ReportFolder) -> dict[str, str]:
    """Named by version or content, so that neither a cache nor an old page meets the wrong one."""
    plotly = distribution("plotly")
    names = {"plotly.js": f"assets/plotly-{plotly.version}.min.js"}
    bundle = plotly.locate_file("plotly/package_data/plotly.min.js")
    folder.copy_once(names["plotly.js"], Path(str(bundle)))
    for source in sorted((_HERE / "assets").iterdir()):
        names[source.name] = f"assets/{source.stem}-{digest(source.read_bytes())}{source.suffix}"
        folder.copy_once(names[source.name], source)
    return names
