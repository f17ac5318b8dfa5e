from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from beltwise.report.jobs import plan_work

TODAY = date(2026, 3, 1)


def after(days):
    return TODAY + timedelta(days=days)


def belt(**known):
    undated = dict.fromkeys(
        [
            "shutdown_date",
            "replace_by_date",
            "order_by_date",
            "next_survey_date",
            "last_survey_date",
        ]
    )
    return undated | {"belt_id": "CV1@2024-01-01", "conveyor_id": "CV1", "status": "ok"} | known


def idler(**known):
    return {"idler_id": "I1", "state": "watch", "raised_on": TODAY} | known


def keys(belts=(), idlers=()):
    return [job.key for jobs in vars(plan_work(belts, idlers, TODAY)).values() for job in jobs]


@pytest.mark.parametrize(
    ("days", "urgencies"),
    [(-90, ["now"]), (0, ["now"]), (1, ["soon"]), (30, ["soon"]), (365, ["later"]), (366, [])],
)
def test_an_order_is_as_urgent_as_its_date(days, urgencies):
    orders = plan_work([belt(order_by_date=after(days))], [], TODAY).orders
    assert [order.urgency for order in orders] == urgencies


def test_a_belt_at_its_limit_is_changed_and_ordered_now_even_with_no_date():
    work = plan_work([belt(status="at_limit", shutdown_date=after(60))], [], TODAY)
    assert [(job.urgency, job.due_date) for job in work.changes + work.orders] == [
        ("now", TODAY)
    ] * 2


def test_a_reading_at_the_limit_is_checked_today_whatever_the_forecast():
    [job] = plan_work([belt(status="at_limit", replace_by_date=after(400))], [], TODAY).changes
    assert (job.short_text, job.due_date) == ("Check or change belt CV1", TODAY)


def test_a_change_is_listed_without_a_shutdown_calendar():
    [change] = plan_work([belt(replace_by_date=after(100))], [], TODAY).changes
    assert change.due_date == after(100)


@given(st.integers(-90, 90), st.integers(-90, 90))
def test_keys_do_not_move_with_dates(first, second):
    def planned(days):
        columns = ("shutdown_date", "order_by_date", "next_survey_date")
        return keys([belt(**dict.fromkeys(columns, after(days)))])

    assert planned(first) == planned(second)
    assert len(set(planned(first))) == 3


def test_the_next_survey_and_the_next_defect_are_new_jobs():
    surveyed = belt(next_survey_date=TODAY, last_survey_date=after(-30))
    assert keys([belt(next_survey_date=TODAY)]) != keys([surveyed])
    assert keys(idlers=[idler()]) == keys(idlers=[idler(state="alarm")])
    assert keys(idlers=[idler()]) != keys(idlers=[idler(raised_on=after(-200))])


@given(st.text(min_size=1, max_size=90))
def test_short_text_is_one_line_of_at_most_40_characters(name):
    [job] = plan_work([], [idler(idler_id=name + "7")], TODAY).inspections
    assert len(job.short_text) <= 40
    assert job.short_text.endswith("7")
    assert len(job.short_text.splitlines()) == 1
