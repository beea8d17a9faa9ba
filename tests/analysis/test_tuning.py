from dataclasses import replace

import numpy as np
import pytest

from spsvm_core import Analysis, InputError, run
from spsvm_core.analysis.setup import set_up
from spsvm_core.analysis.tuning import plan_tuning, search_space, untuned
from spsvm_core.runtime.plan import execute
from spsvm_core.summary.charts.checks import protocol_figures, search_figure
from spsvm_core.tables import Table, make_dataset
from spsvm_core.tasks.classification import ERROR
from spsvm_core.validation.curve import Curve
from spsvm_core.validation.grid_search import Surface
from spsvm_core.validation.scoring import Scored
from tests.support.samples import noise


@pytest.fixture(scope="module")
def table():
    frame = noise(0, 40, 3)
    frame[["x0", "x1"]] += np.outer(frame.label == "b", [2, 1.5])
    return Table.from_frame(frame)


def test_each_step_takes_its_best_setting_before_the_rule_picks():
    wrong = [  # of 100 rows, by split, setting and step
        [[30, 14, 9], [20, 10, 12]],
        [[30, 14, 13], [20, 14, 12]],
    ]
    by_split = [[Scored(np.array([[50 - n, n], [0, 50]]), 1, 0.0) for n in np.ravel(s)] for s in wrong]
    surface = Surface(Curve(by_split), 3, ERROR)
    assert surface.envelope() == [3, 4, 2]
    assert (surface.pick("min"), surface.pick("one-se"), surface.pick(None, [1])) == ((0, 2), (1, 1), (1, 2))


def test_applying_the_winner_leaves_the_search_as_it_was(table):
    asked, dataset = Analysis(tune="quick", folds=3), make_dataset(table)
    result = run(table, asked)
    slid = result.analysis.replace(keep=1, chosen_by="eye")
    spaces = {search_space(set_up(dataset, a), a) for a in (asked, result.analysis, slid)}
    assert len(spaces) == 1
    assert run(table, result.analysis).to_dict() == result.to_dict()
    assert untuned(result.analysis).replace(chosen_by="plan") == Analysis(folds=3)


@pytest.mark.parametrize("tune", ["quick", "wide"])
def test_a_search_starts_from_the_defaults(table, tune):
    setup = set_up(make_dataset(table), Analysis())
    assert search_space(setup, Analysis(tune=tune)).models[0] == replace(setup.model, top_up=False)


def test_a_given_budget_and_norm_are_not_searched(table):
    tuned = run(table, Analysis(tune="quick", keep=1, norm=1, folds=3)).analysis
    assert (tuned.choice.keep, tuned.choice.chosen_by, tuned.search.norms) == (1, "plan", (1,))


def test_the_papers_protocol_tunes_the_pruned_model_at_each_budget(table):
    analysis, dataset = Analysis(tune="paper", refine=False, norm=1, rule="min", folds=2), make_dataset(table)
    setup = set_up(dataset, analysis)
    tuning = execute(plan_tuning(dataset, setup, analysis, search_space(setup, analysis)))
    models = tuning.space.models
    assert sorted({model.C / 40 for model in models}) == pytest.approx([1e-2, 1, 1e2, 1e4, 1e6])
    assert {round(model.C_prime / model.C, 6) for model in models} == {0.01, 0.1, 1, 10, 100}

    tuned = tuning.applied_to(analysis)
    assert not tuned.model.fill and not tuned.model.refit
    assert run(table, tuned).cv_error == tuning.surface.error.min()
    (figure,) = protocol_figures(tuning, setup, "min")
    pruned, retrained, selected, chosen = figure["data"]
    assert pruned["y"].tolist() == tuning.surface.error.min(axis=0).tolist()
    assert retrained["y"][tuned.choice.keep - 1] == run(table, tuned.replace(refit=True)).cv_error
    assert (selected["y"] <= selected["x"]).all() and chosen["x"][0] == tuned.choice.keep

    heat_map = search_figure(tuning, setup, tuning.pick("min"))
    box = heat_map["layout"]["shapes"][0]
    assert heat_map["data"][0]["z"][int(box["y0"] + 0.5), int(box["x0"] + 0.5)] == tuning.surface.error.min()


def test_another_method_cannot_be_tuned(table):
    with pytest.raises(InputError, match="Turn tuning off"):
        run(table, Analysis(method="f-test", tune="quick"))
