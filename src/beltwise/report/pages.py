"""What goes on each page."""

from datetime import date
from urllib.parse import quote

from beltwise.report.changes import Changes
from beltwise.report.folder import conveyor_page, safe_name
from beltwise.report.frames import walk_along
from beltwise.report.overview import Overview
from beltwise.report.render import Pages
from beltwise.report.tables import Row, Tables, by_conveyor, conveyor_key

_CONVEYOR_QUERIES = (
    "belts/lives",
    "belts/surveys",
    "belts/curves",
    "belts/date_history",
    "belts/monthly_tonnes",
)


def write_pages(pages: Pages, tables: Tables, overview: Overview, changes: Changes) -> None:
    """The front page comes last, so that nothing it links to is older than it is."""
    issues = tables.query("issues")
    idlers = by_conveyor(overview.idlers)
    walks = {key: walk_along(rows) for key, rows in idlers.items()}
    conveyors = by_conveyor(overview.conveyors)
    parts = {name.rpartition("/")[2]: by_conveyor(tables.query(name)) for name in _CONVEYOR_QUERIES}
    parts["issues"] = by_conveyor(issue for issue in issues if issue["conveyor_id"])
    evidence = {row["idler_id"]: row for row in tables.query("idler_evidence")}
    for key in sorted({*conveyors, *walks}):
        conveyor_id = (conveyors[key] or idlers[key])[0]["conveyor_id"]
        pages.write(
            conveyor_page(conveyor_id),
            "conveyor.html",
            conveyor_id=conveyor_id,
            in_service=conveyors[key],
            idlers=idlers[key],
            walk=walks.get(key),
            evidence=evidence,
            **{name: rows[key] for name, rows in parts.items()},
        )
    _write_models(pages, tables, overview.site["mlflow_url"])
    _write_data_quality(pages, tables, issues)
    pages.write("idlers.html", "idlers.html", idlers=overview.idlers, walks=list(walks.values()))
    pages.write("work.html", "work.html", work=overview.work)
    shutdowns = tables.query("belts/shutdowns")
    pages.write(
        "index.html",
        "index.html",
        work=overview.work,
        conveyors=overview.conveyors,
        changes=changes,
        shutdowns=shutdowns,
        timeline=_timeline(overview.conveyors, shutdowns),
    )


def _timeline(conveyors: list[Row], shutdowns: list[Row]) -> list[Row]:
    calendars = by_conveyor(shutdowns)
    bars = [
        {
            "name": belt["conveyor_id"],
            "page": conveyor_page(belt["conveyor_id"]),
            "planned": belt["shutdown_date"],
            "shutdowns": [
                (shutdown["start_date"], shutdown["name"])
                for shutdown in calendars[conveyor_key(belt["conveyor_id"])]
            ],
            **{share: belt[f"wear_out_date_{share}"] for share in ("p10", "p50", "p90")},
        }
        for belt in conveyors
        if belt["wear_out_date_p10"]
    ]
    return sorted(bars, key=lambda bar: bar["p50"] or date.max)


def _write_models(pages: Pages, tables: Tables, mlflow_url: str) -> None:
    def linked(scores: list[Row]) -> list[Row]:
        runs = [score["mlflow_run_id"] for score in scores]
        links = [run and f"{mlflow_url}/#/runs/{quote(run)}" for run in runs]
        return [score | {"link": link} for score, link in zip(scores, links, strict=True)]

    def figures(table: str) -> list[Row]:
        rows = tables.whole(table, "sort_order")
        for row in rows:
            row["file"] = f"figures/{safe_name(table + row['name'])}.svg"
            pages.folder.write(row["file"], row["svg"])
        return rows

    pages.write(
        "models.html",
        "models.html",
        steps={step["step"]: step for step in tables.query("steps")},
        wear=next(iter(tables.whole("wear_model_info")), None),
        wear_scores=linked(tables.whole("wear_model_scores", "sort_order")),
        wear_importance=tables.whole("wear_model_importance", "algorithm, delta_rmse_mean desc"),
        wear_fits=tables.whole("wear_model_fit_summary"),
        wear_anomalies=tables.whole("wear_anomalies", "ratio desc"),
        wear_figures=figures("wear_model_figures"),
        backtest=tables.whole("backtest_scores"),
        idler_model=next((m for m in tables.whole("idler_models") if m["is_current"]), None),
        idler_scores=linked(tables.whole("idler_model_scores", "split, accuracy desc")),
        idler_bands=tables.whole("idler_model_bands", "low_hz"),
        idler_figures=figures("idler_model_figures"),
    )


def _write_data_quality(pages: Pages, tables: Tables, issues: list[Row]) -> None:
    pages.write(
        "data.html",
        "data.html",
        issues=issues,
        rejected=tables.query("rejected_rows"),
        left_out=tables.query("belts/left_out"),
        files=tables.whole("ingested_files", "status = 'loaded', ingested_at desc, file"),
        steps=tables.query("steps"),
    )
