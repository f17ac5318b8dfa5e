import re
from datetime import datetime
from pathlib import Path

import openpyxl
import pytest

from beltwise.report.folder import conveyor_page
from tests.report.planted import MARKUP
from tests.support import run_cli

MARK_STALE = "update table_freshness set is_stale = true, reason = 'It failed.' where step = ?"
NEXT_DAY = "update site_info set as_of = as_of + 1"


def text_of(page, anchor=None):
    if anchor:
        page = re.search(f'id="{anchor}">(.*?)</section>', page, re.S)[1]
    return " ".join(re.sub("<[^>]+>", " ", page).split())


def sheets(site, name="work-list.xlsx"):
    return openpyxl.load_workbook(site.reports / name)


def jobs(sheet):
    header, *rows = sheet.values
    return [dict(zip(header, row, strict=True)) for row in rows]


def test_every_page_says_simulated_and_links_only_to_files_that_exist(demo_site):
    pages = list(demo_site.reports.rglob("*.html"))
    assert len(pages) > 20
    for page in pages:
        html = page.read_text(encoding="utf-8")
        assert "Simulated data" in html
        for target in re.findall(r'(?:src|href)="([^"#]+)', html):
            is_mlflow = target.startswith("http://127.0.0.1")
            assert is_mlflow or target == "data:," or (page.parent / target).is_file()


def test_the_workbook_holds_the_plan_as_dates_and_numbers(published):
    published.report()
    book = sheets(published.site)
    due = published.sql(
        "select conveyor_id, order_by_date::timestamp, lead_time_days from replacement_plan "
        "where order_by_date <= as_of + 365"
    )
    orders = jobs(book["Belts to order"])
    assert due
    assert {(j["Conveyor"], j["Due date"], j["Lead time (days)"]) for j in orders} >= set(due)
    inspections = jobs(book["Idlers to inspect"])
    assert [(j["Short text"], j["Functional location"], j["Urgency"]) for j in inspections] == [
        ("Inspect idler I4", "FL-4", "now"),
        ("Inspect idler I9", "FL-9", "soon"),
    ]
    every_job = [job for sheet in book.worksheets[1:] for job in jobs(sheet)]
    assert len({job["Job key"] for job in every_job}) == len(every_job)
    assert all(isinstance(job["Due date"], datetime) for job in every_job)
    assert all("SIMULATED" in job["Caution"] for job in every_job)
    assert "SIMULATED" in book["Summary"]["B1"].value


@pytest.mark.parametrize("text", [MARKUP, "{=1+1}", "http://example.invalid", "<r><t></r>"])
def test_text_stays_text_in_the_workbook(published, text):
    published.rename("functional_location", "FL-4", text)
    published.report()
    cell = sheets(published.site)["Idlers to inspect"]["C2"]
    assert (cell.value.strip(), cell.data_type, cell.hyperlink) == (text, "s", None)


def test_an_empty_site_is_unknown_and_not_clear(make_site):
    site = make_site()
    assert run_cli("run", site, "--only", "report").code == 0
    page = (site.reports / "index.html").read_text(encoding="utf-8")
    assert page.count("Not known") == 4
    assert "Simulated" not in page
    assert [row[1] for row in sheets(site)["Summary"].values][-4:] == ["Not known"] * 4


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ("state = 'normal'", "No assessed idler is in watch or alarm."),
        ("state = 'learning'", "Not known Of 10 idlers: 10 still learning."),
        ("state = 'normal', is_silent = true", "Not known Of 10 idlers: 10 silent."),
        ("state = 'normal', is_silent = frame = '1'", "alarm. Of 10 idlers: 1 silent."),
        ("is_silent = true", "1 in alarm 1 to watch"),
    ],
)
def test_idlers_are_only_called_clear_when_they_are_heard(published, change, said):
    published.sql(f"update idler_status set {change}")
    published.report()
    assert said in text_of(published.page(), "inspections")


def test_stale_tables_failed_steps_and_old_data_head_every_page(published):
    published.sql(MARK_STALE, ["forecast"])
    published.sql(
        "update runs set status = 'failed', error = 'Out of memory.' where step = 'forecast';"
        "update movement_log set last_date = last_date - 60;"
        "update replacement_plan set next_survey_date = null"
    )
    published.report()
    for page in published.site.reports.rglob("*.html"):
        top = text_of(page.read_text(encoding="utf-8").partition("<h1")[0])
        assert "The forecast step failed. Out of memory." in top
        assert "Not up to date: belt forecasts" in top
        assert "The data is old. Latest tonnes on" in top
    assert "Not known" in text_of(published.page(), "surveys")
    assert "not up to date" in jobs(sheets(published.site)["Belts to order"])[0]["Caution"]


def test_input_that_was_left_out_is_told_on_the_front_page(published):
    published.sql(
        "update ingested_files set status = 'refused' where kind = 'shutdowns';"
        "delete from data_issues;"
        "insert into data_issues (kind, severity, message) values ('odd', 'warning', 'CV9 is odd.')"
    )
    published.report()
    top = text_of(published.page().partition("<h1")[0])
    assert "1 file refused." in top
    assert "1 finding about the data to check." in top
    assert "CV9 is odd." in published.page("data.html")


def test_news_of_idlers_is_told_for_one_day_however_often_it_runs(published):
    published.report()
    published.sql(
        f"{NEXT_DAY}; update idler_status set state = 'alarm' where idler_id in ('I1', 'I9');"
        "update idler_status set state = 'normal' where idler_id = 'I4'"
    )
    for _ in range(2):
        published.report()
        news = text_of(published.page(), "changed")
        assert "Idler I1 New alarm." in news
        assert "Idler I9 Alarm; was: Watch." in news
        assert "Idler I4 Normal; was: Alarm." in news
    published.sql(NEXT_DAY)
    published.report()
    assert "Idler I" not in text_of(published.page(), "changed")


def test_a_date_that_jumped_is_news_with_its_cause(published):
    [(conveyor,)] = published.sql("select max(conveyor_id) from belt_forecasts")
    published.sql(
        "delete from belt_forecast_history where as_of < (select as_of from site_info);"
        "insert into belt_forecast_history select * replace (as_of - 1 as as_of) "
        "from belt_forecast_history;"
        "update belt_forecast_history set previous_as_of = as_of - 1, moved_by = 'A new plan.', "
        f"moved_days = if(conveyor_id = '{conveyor}', -40, 1) "
        "where as_of = (select as_of from site_info)"
    )
    published.report()
    news = text_of(published.page(), "changed")
    assert f"{conveyor} Wear-out 40 days sooner (A new plan)." in news
    assert news.count("Wear-out") == 1
    assert "How the wear-out date has moved" in published.page(conveyor_page(conveyor))


def test_the_page_of_a_conveyor_that_has_gone_is_removed(published):
    [(conveyor,)] = published.sql("select max(conveyor_id) from conveyors")
    page = published.site.reports / conveyor_page(conveyor)
    published.report()
    assert page.exists()
    published.sql("delete from conveyors where conveyor_id = ?", [conveyor])
    published.report()
    assert not page.exists()


def test_a_workbook_held_open_gets_a_twin_until_it_is_closed(published, monkeypatch):
    published.report()
    replace = Path.replace

    def as_on_windows(source, target):
        if target.name == "work-list.xlsx":
            raise PermissionError(target)
        return replace(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", as_on_windows)
        failure = published.report().failure
    [twin] = published.site.reports.glob("work-list-*.xlsx")
    assert twin.name in failure
    assert twin.name in published.page("work.html")
    assert len(jobs(sheets(published.site, twin.name)["Idlers to inspect"])) == 2
    assert published.report().failure is None
    assert not twin.exists()
