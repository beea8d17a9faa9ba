"""Learn, Radius and Papers."""

import json

import pytest

from spsvm_core.studies.lessons import LESSONS, budget, grouping
from spsvm_core.studies.lessons.lesson import Setting
from spsvm_core.studies.reproduction.running import EXPERIMENTS


@pytest.mark.parametrize("number", LESSONS)
def test_a_lesson_opens_by_its_link(site, number):
    knob = LESSONS[number].modes[LESSONS[number].first_mode].knob
    tab = site.open(f"/learn?lesson={number}&{knob.name}={knob.values[-2]}&present=true")
    assert LESSONS[number].question in tab.text and tab.live.index == len(knob.values) - 2


def test_a_bad_link_falls_back_and_the_slider_moves_the_address(site):
    tab = site.open("/learn?lesson=3&seed=2&keep=99")
    assert "cannot be used" in tab.alerts("toast")[0]
    tab.live.move_to(8)
    assert tab.address == "/learn?lesson=3&seed=2&keep=9"
    assert tab.live.sentence == budget.view(Setting(2, "budget")).sentences[8]
    assert len(tab.app.latex) == len(budget.LESSON.formulas)


def test_open_in_explore_sets_the_users_groups_aside(site):
    tab = site.open("/?example=wdbc&groups=Ten+measurements&folds=2&refine=false")
    tab.go_to("Learn").choose("5. Groups").click("Open in Explore")
    assert f"of {grouping.N_GROUPS} groups" in tab.live.label
    assert "of 10 groups" in tab.go_to("Learn").click("Back to my table").live.label


def test_presenting_keeps_the_seed_and_the_list_of_lessons_at_hand(site):
    tab = site.open("/learn?lesson=3&present=true")
    assert not tab.app.sidebar.children and tab.fill("Seed", 2).query["seed"] == "2"
    assert LESSONS[1].question in tab.choose("1. Margin").text


def test_radius_sliders_travel_in_the_link(site):
    tab = site.open("/radius?example=wdbc&sample=50&folds=2")
    assert tab.live.move_to(18).query["mu"] == "0.9"
    tab.choose("Bounds by dimension").click("Simplex")
    assert "1.3663 half diameters" in tab.live.sentence
    tab.choose("Radius against margin")
    tab.live.move_to(tab.live.view["slider"]["marks"]["□ Least product"])
    stranger = site.open(tab.address, stranger=True)
    assert "at" in tab.query and (stranger.live.view, stranger.live.index) == (tab.live.view, tab.live.index)


def test_each_experiment_shows_its_stored_table_and_figure(site):
    tab = site.open("/papers?experiment=adult")
    assert "Figure 5 of Gómez-Verdejo" in tab.text and "16.3 (14)" in tab.text
    assert "Pruned, as in the paper" in json.dumps(tab.charts)
    for experiment in EXPERIMENTS.values():
        assert f"{experiment.result} of {experiment.paper} · stored" in tab.choose(experiment.title).text
        assert tab.charts[experiment.name]["data"]
