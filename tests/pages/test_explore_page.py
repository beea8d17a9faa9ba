import re

import pandas as pd
import pytest

from spsvm_core.runtime.pool import WORKER_DIED
from tests.support.samples import noise, sample

SMALL = "/?example=orange&folds=2"


def test_the_slider_and_the_view_travel_in_the_address(site):
    tab = site.open(f"{SMALL}&keep=4&seed=oops")
    assert "'oops' for seed cannot be used" in tab.alerts("toast")[0]
    assert tab.live.index == 3 and tab.live.readout("cv-error") in tab.live.sentence
    tab.live.act("view-method").live.move_to(4)
    assert tab.query == {"example": "orange", "keep": "5", "folds": "2", "view": "method"}
    shown = tab.live.view
    assert (tab.refresh().live.view, tab.live.index) == (shown, 4)
    assert tab.live.act("own-table").title == "Data"


def test_the_papers_rule_keeps_the_sliders_place(site):
    tab = site.open(f"{SMALL}&keep=5&view=method&refine=false")
    filled = int(tab.live.readout("selected-count"))
    tab.choose("Paper's rule: drop them")
    assert tab.live.index == 4 and int(tab.live.readout("selected-count")) < filled


def test_an_upload_outlasts_a_refresh_and_no_stranger_sees_it(site):
    tab = site.open("/data").upload("study.csv", noise(0, 30, 4)).go_to("Explore").live.move_to(2)
    before = tab.live.readout("cv-error")
    assert (tab.refresh().live.index, tab.live.readout("cv-error"), tab.query) == (2, before, {})
    site.pool.is_paused = True
    assert site.open(tab.address, stranger=True).workspace.example == "wdbc"


def test_a_budget_between_two_steps_can_be_typed(site):
    tab = site.open("/data").upload("wide.csv", noise(0, 20, 100))
    tab.workspace.update(folds=2, refine=False)
    steps = len(tab.go_to("Explore").live.labels)
    tab.live.act("typed", 99)
    assert "99 of 100" in tab.live.label and len(tab.live.labels) == steps + 1


def test_refining_can_be_switched_off_and_on(site):
    tab = site.open(f"{SMALL}&refine=true&keep=5")
    refined = tab.live.view
    assert tab.controls("Effects") and not tab.click("Refine the list").controls("Effects")
    assert tab.live.view != refined and not tab.workspace.analysis.model.refine
    assert tab.click("Refine the list").live.view == refined


def test_a_job_is_cancelled_or_fails_and_is_tried_again(site):
    site.pool.is_paused = True
    tab = site.open(SMALL).click("Cancel")
    assert site.pool.jobs[-1].state == "cancelled" and not tab.controls("Cancel")
    job = tab.click("Try again").site.pool.jobs[-1]
    assert job.state == "running" and tab.controls("Cancel")
    job.state, job.error = "failed", WORKER_DIED
    assert tab.run().alerts("error") == [WORKER_DIED]
    site.pool.is_paused = False
    assert not tab.click("Try again").alerts("error") and tab.live.rows


@pytest.mark.parametrize("title", ["Explore", "Validate", "Data"])
def test_a_numeric_label_is_never_spoken_of_as_classes(site, title):
    frame = noise(0, 40, 2).assign(label=lambda frame: 20 + 3 * frame.x0 + frame.x1**2)
    tab = site.open("/data").upload("yield.csv", frame).go_to(title)
    live = [tab.live.sentence, tab.live.readout("cv-error")] if title == "Explore" else []
    assert not re.findall(r"(?i).*(?:class|guessing).*", "\n".join([tab.text, *live]))
    if title == "Data":
        assert tab.choose("Low or high").controls("Positive class")
    else:
        assert "actual" in str(tab.live.view if live else tab.charts).lower()


def test_a_swap_makes_a_panel_that_is_judged_honestly_and_can_be_left(site):
    tab = site.open("/?example=clinic&spend=120&folds=2")
    label, leaving = tab.live.label, tab.live.rows[1][0]
    assert f"In place of '{leaving}'" in tab.live.act("own-panel", leaving).text
    tab.click("Swap")
    assert tab.query["panel"] and leaving not in tab.query["panel"]
    stated = tab.live.readout("cv-error")
    assert "chosen by looking at this table" in tab.go_to("Validate").text
    assert tab.marked("reported-error") == stated
    assert tab.go_to("Explore").click("Back to the slider").live.label == label


@pytest.mark.parametrize("settings", [{}, {"refine": False}, {"measure": "auc"}], ids=str)
def test_a_swap_or_a_removal_gives_the_figure_that_it_promised(site, settings):
    X, y = sample(60, 6, seed=1)
    tab = site.open("/data").upload("study.csv", pd.DataFrame(X).add_prefix("x").assign(label=y))
    tab.workspace.update(folds=3, keep=3, **settings)
    tab.go_to("Explore").live.act("own-panel", tab.live.rows[0][0])
    for button, row in (("Remove", -1), ("Swap", 1), ("Swap", 1)):
        promised = tab.app.get_by_key("panel-swaps").children.values()
        figure = [*promised][row].markdown[-1].value
        assert tab.click(button).live.readout("cv-error") == figure


@pytest.mark.parametrize("method", ["f-test", "l2-svm"])
def test_a_rival_as_the_model_is_explored_too(site, method):
    tab = site.open(f"/?example=orange&folds=2&method={method}")
    assert "%" in tab.live.readout("cv-error") and tab.live.rows
    assert tab.click("Explore with ν-SP-SVM").live.label.startswith("ν = ")


def test_only_the_first_view_of_a_visit_is_given_a_head_start(site):
    """A move of the slider reruns a fragment, and so finds the session's state as the arrival left it."""
    assert site.open(SMALL).app.session_state["arrived"] is False
