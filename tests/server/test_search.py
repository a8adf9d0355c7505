"""The server searches for built-in mistakes in the background."""

import threading
import time

from support.server import BANK, RIGHT

from grader.diagnosis.search import Search

MEDIAN = RIGHT | {"mean": "12.500000"}
VARIANCE = RIGHT | {"spread": "17.796875"}


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_marks_do_not_wait_for_the_search_and_credit_follows_it(site, monkeypatch):
    may_search, for_class = threading.Event(), Search.for_class
    monkeypatch.setattr(Search, "for_class", lambda *given: may_search.wait(60) and for_class(*given))
    site.desk.write(BANK.replace(".yaml", ".decisions.yaml"), "mistakes: {metric.no_root: 0.5}")
    site.set("disclosure: marks")
    try:
        site.submit("ada", VARIANCE)
        assert "<b>2</b> / 3<br>provisional" in site.http.get(site.links["ada"] + "/feedback").text
        assert site.rows()["ada"]["status"] == "held"
        assert "has not seen every sheet" in site.staff()
    finally:
        may_search.set()
    eventually(lambda: site.rows()["ada"]["status"] == "graded")
    assert (site.rows()["ada"]["score"], site.rows()["ada"]["diagnosis"]) == ("2.5", "metric.no_root")


def test_a_students_visit_is_enough_to_start_it(site):
    site.set("practice: true")
    site.submit("ada", MEDIAN)
    eventually(lambda: "Another summary" in site.http.get(site.links["ada"] + "/feedback").text)
    assert "Not every cause" not in site.http.get(site.links["ada"] + "/feedback").text
