import numpy as np

from spsvm_core import Analysis, run
from tests.support.samples import noise


def study(site):
    frame = noise(0, 50, 2)
    frame[["x0", "x1"]] += np.outer(frame.label == "b", [1.5, 1.5])
    tab = site.open("/data").upload("study.csv", frame)
    tab.workspace.update(folds=2)
    return tab


def test_a_budget_picked_by_eye_gets_a_fair_figure_with_no_click(site):
    tab = study(site).go_to("Explore").live.move_to(0).go_to("Validate")
    assert "Report this" in tab.marked("verdict")
    assert not tab.control("I fixed this before").value


def test_a_tuned_model_gets_the_figure_that_the_library_gives(site):
    tab = study(site).go_to("Validate").open("Tune").click("Tune")
    assert tab.workspace.analysis.search.tuned
    expected = run(tab.workspace.table, Analysis(refine=True, folds=2, tune="quick"))
    assert tab.open("Error").marked("reported-error") == f"{expected.assessment.estimate.value:.1%}"


def test_shuffles_and_resamples_run_when_they_are_asked_for(site):
    tab = study(site).go_to("Validate")
    site.pool.is_paused = True
    assert tab.click("Shuffle 99 times").control("Shuffles").value == 99
    site.pool.is_paused = False
    assert "Of 2 label shuffles, none" in tab.fill("Shuffles", 2).text
    assert "of 60 resamples" in tab.open("Stability").click("Resample 60 times").text


def test_a_goal_reaches_the_verdict_explore_and_predict(site):
    frame = noise(0, 90, 2)
    frame["x0"] += 1.5 * (frame.label == "b")
    tab = site.open("/data").upload("loans.csv", frame).go_to("Validate").choose("Lowest cost")
    cost = run(frame, Analysis(refine=True, miss_costs={"b": 5})).to_dict()["cv_cost"]
    assert tab.marked("reported-error") == f"{cost:.3f}" and "Brier score" in tab.text
    assert f"{cost:.3f}" in tab.go_to("Explore").live.readout("cv-error")
    tab.click("Predict new rows").drop("New rows", "cohort.csv", frame.assign(x0=frame.x0 + 2).to_csv())
    assert tab.title == "Export" and "differ from the training rows" in tab.text
    assert tab.marked("figure-cost")
