from datetime import datetime, timedelta

import pytest

from beltwise.report.folder import conveyor_page
from benchmarks.browser import CHROMIUM, PATIENCE_MS, open_browser
from tests.report.planted import MARKUP

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="chromium is not on PATH")

DRAW_EVERY_CHART = "dispatchEvent(new Event('beforeprint'))"


@pytest.fixture(scope="module")
def awkward(publish_copy):
    """The demo, with markup wherever a user's text can be."""
    published = publish_copy()
    [(conveyor,)] = published.sql("select min(conveyor_id) from conveyors")
    published.rename("conveyor_id", conveyor, MARKUP)
    published.rename("idler_id", "I4", MARKUP)
    for table, columns in {
        "site_info": "name",
        "shutdowns": "name",
        "replacement_plan": "shutdown advice",
        "thickness_readings": "source_file source_sheet",
        "idler_status": "reason",
        "data_issues": "message file",
    }.items():
        assignments = ", ".join(f"{column} = $text" for column in columns.split())
        published.sql(f"update {table} set {assignments}", {"text": MARKUP})
    published.report()
    return published


@pytest.fixture(scope="module")
def browser():
    with open_browser() as opened:
        yield opened


@pytest.fixture
def visit(browser, awkward):
    faults = []
    tab = browser.new_page(viewport={"width": 390, "height": 800})
    tab.set_default_timeout(PATIENCE_MS)
    tab.on("pageerror", lambda error: faults.append(error))
    tab.on("requestfailed", lambda request: faults.append(request.url))
    tab.on("request", lambda r: r.url.startswith(("file:", "data:")) or faults.append(r.url))

    def go(name):
        tab.goto((awkward.site.reports / name).as_uri())
        return tab

    yield go
    tab.close()
    assert faults == []


@pytest.mark.parametrize(
    "name", ["index.html", "work.html", "idlers.html", "models.html", "data.html"]
)
def test_a_page_fits_a_phone_and_keeps_text_as_text(visit, name):
    tab = visit(name)
    assert tab.locator("tbody tr").count() > 0
    assert tab.evaluate("document.documentElement.scrollWidth") <= 390
    assert MARKUP in tab.inner_text("header")
    assert tab.locator("img[src=x], a[href=x]").count() == 0
    assert tab.evaluate("window.ran") is None


def test_a_conveyors_charts_are_all_drawn_for_printing_and_hovers_are_plain(visit):
    tab = visit(conveyor_page(MARKUP))
    assert tab.inner_text("h1") == MARKUP
    tab.evaluate(DRAW_EVERY_CHART)
    kinds = tab.eval_on_selector_all(".chart:has(svg)", "all => all.map(c => c.dataset.chart)")
    assert len(kinds) == tab.locator(".chart").count()
    assert set(kinds) >= {"forecast", "profiles", "heatmap", "throughput", "spectrum"}
    assert "Outer race" in tab.locator(".evidence").first.locator(".chart").last.text_content()
    tab.evaluate(
        "Plotly.Fx.hover(document.querySelector('[data-chart=profiles]').plot, "
        "[{curveNumber: 0, pointNumber: 0}])"
    )
    assert MARKUP in tab.locator(".hovertext").text_content()
    assert MARKUP in tab.inner_text("#readings")


def test_the_timeline_shows_every_dated_belt_on_request(visit, awkward):
    [(n_dated,)] = awkward.sql("select count(wear_out_date_p10) from belt_forecasts")
    tab = visit("index.html")
    tab.evaluate(DRAW_EVERY_CHART)
    tab.get_by_role("button", name="Show all").click()
    labels = tab.locator(".ytick").all_text_contents()
    assert len(labels) == n_dated
    assert "…" + MARKUP[-19:] in labels


def test_tables_sort_by_value_and_search(visit, awkward):
    tab = visit("index.html")
    table = tab.locator("#conveyors")
    table.get_by_role("button", name="Cover, mm").click()
    covers = [float(text) for text in table.locator("td.number").all_inner_texts() if text]
    assert covers == sorted(covers)
    assert max(covers) > 10 > min(covers)
    [(conveyor,)] = awkward.sql("select max(conveyor_id) from conveyors")
    table.get_by_role("searchbox").fill(conveyor.lower())
    table.locator("tbody a").click()
    assert tab.inner_text("h1") == conveyor


@pytest.mark.parametrize(("days", "is_told"), [(1, False), (5, True)])
def test_a_report_that_no_run_has_replaced_says_its_age(visit, awkward, days, is_told):
    [(as_of,)] = awkward.sql("select as_of from site_info")
    tab = visit("work.html")
    tab.clock.set_fixed_time(datetime.fromisoformat(f"{as_of}T12:00Z") + timedelta(days=days))
    tab.reload()
    assert (f"This report is {days} days old" in tab.inner_text("main")) == is_told
