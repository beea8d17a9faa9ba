import json
from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale

from spsvm_core import Analysis, InputError, run
from spsvm_core.analysis.swaps import plan_swaps
from spsvm_core.cli.main import main
from spsvm_core.groups import GroupSet
from spsvm_core.runtime.plan import execute
from spsvm_core.selection.places import Place
from spsvm_core.summary.methods_paragraph import methods_text
from spsvm_core.summary.verdict import explanation
from spsvm_core.tasks.classification import ERROR
from tests.support.samples import noise, sample

X, y = sample(90, 6, seed=3)
FRAME = pd.DataFrame(X, columns=list("abcdef")).assign(label=y)
QUICK = Analysis(method="f-test", folds=2, nested=True)


def test_the_model_is_that_of_just_the_named_columns():
    groups = GroupSet.from_mapping({"pair": ["a", "b"], "rest": ["c", "d", "e"]}).with_prices(
        {"pair": 3, "e": 1}
    )
    result = run(FRAME, Analysis(groups=groups, panel=["PAIR", "e"], refine=True, effects="straight"))
    assert (result.selected, result.price) == (["e", "pair"], 4)
    assert not result.exploration.setup.notes
    variance = result.exploration.points[0].step.structure.line_variance
    referee = LogisticRegression(C=variance, tol=1e-10).fit(scale(X[:, [0, 1, 4]]), y)
    assert result.predictor.coef == pytest.approx(referee.coef_, abs=1e-2)


@pytest.fixture(scope="module")
def picked_from_noise():
    tables = [noise(seed, 60, 200) for seed in range(2)]
    return [(table, run(table, Analysis(keep=9, folds=2)).selected) for table in tables]


@pytest.mark.parametrize("way", ["panel", "kept"])
def test_columns_picked_from_noise_are_reported_as_noise(picked_from_noise, way):
    own, reported, sureness = [], [], []
    for table, names in picked_from_noise:
        named = {"panel": names} if way == "panel" else {"groups": GroupSet(always_keep=names), "keep": 1}
        unasked = run(table, QUICK.replace(**named, nested=False))
        assert unasked.assessment.estimate.value > unasked.cv_error
        result = run(table, QUICK.replace(**named))
        assert "looking at this table" in explanation(result.assessment)
        assert "chosen from these samples" in methods_text(result)[0]
        own.append(result.cv_error)
        reported.append(result.nested_error)
        sureness.append(np.abs(result.predict_proba(table) - 0.5).mean())
    assert np.mean(own) < 0.3 and np.mean(reported) > 0.42 and np.mean(sureness) < 0.1


def test_shuffling_repeats_the_choice_too():
    def tested(**settings):
        test = run(FRAME, QUICK.replace(nested=False, permutations=2, **settings)).permutation_test
        return test.observed, *test.shuffled

    assert tested(panel=["f"]) == tested() != tested(panel=["f"], prespecified=True)


def test_what_was_fixed_beforehand_or_held_out_keeps_its_own_figure(picked_from_noise):
    table, names = picked_from_noise[0]
    assert run(table, QUICK.replace(panel=names, prespecified=True)).assessment.basis == "planned"
    split = table.assign(part=np.where(np.arange(60) < 40, "train", "test"))
    assert run(split, Analysis(panel=names, split="part")).assessment.basis == "held-out"
    covariates = table.assign(age=np.arange(60) % 2 * 3 + table.x0)
    analysis = QUICK.replace(groups=GroupSet(always_keep=("age", "x1", "x2")), keep=1, nested=False)
    assert run(covariates, analysis).assessment.basis == "planned"
    assert run(covariates, analysis.replace(prespecified=False)).assessment.hindsight == "kept"


def test_a_swap_costs_what_the_swapped_panel_then_shows():
    frame = FRAME.assign(twin=0.2 * np.cos(np.arange(90)) - FRAME.a)
    analysis = Analysis(panel=["a", "b"], refine=True, folds=3)
    result = run(frame, analysis)
    swaps = execute(plan_swaps(result.dataset, result.exploration.setup, result.selected, "a")).ranked(ERROR)
    assert {swap.newcomer: swap.likeness for swap in swaps}["twin"] < -0.9
    for swap in swaps:
        swapped = run(frame, analysis.replace(panel=["b", *filter(None, [swap.newcomer])]))
        assert swap.change == pytest.approx(swapped.cv_error - result.cv_error)


def test_the_command_takes_a_panel(tmp_path, capsys):
    FRAME.to_csv(path := tmp_path / "study.csv", index=False)
    assert main(["fit", str(path), "--panel", "f", "b", "--prespecified", "--nested", "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert (printed["selected"], printed["report"]["basis"]) == (["b", "f"], "planned")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"panel": ["a", "label"]}, "neither a feature nor a group: 'label'"),
        ({"panel": ["a"], "groups": GroupSet(excluded=("a",))}, "which is excluded"),
        ({"panel": ["a"], "groups": GroupSet(always_keep=("a",))}, "always kept already"),
        ({"panel": ["a"], "keep": 1}, "takes no budget"),
        ({"panel": ["a"], "tune": "quick"}, "Tuning is for selecting"),
        ({"panel": ["a"], "method": "l2-svm"}, "cannot be held to a panel"),
    ],
)
def test_a_bad_panel_gets_its_reason(settings, message):
    with pytest.raises(InputError, match=message):
        run(FRAME, Analysis(**settings))


def test_an_edited_panel_is_no_longer_the_prespecified_one():
    published = Analysis(panel=["a", "b"], prespecified=True)
    assert published.replace(folds=3).choice.prespecified
    assert published.replace(panel=["a", "c"]).choice.prespecified is None
    assert published.replace(keep=2) == Analysis(keep=2)


def test_a_members_stand_ins_are_offered_first_whatever_their_error():
    result = run(noise(0, 40, 8), Analysis(keep=1, folds=2))
    setup, (leaving,) = result.exploration.setup, result.selected
    plan = partial(plan_swaps, result.dataset, setup, [leaving], leaving)
    offered = {swap.newcomer for swap in execute(plan()).ranked(ERROR)}
    other = next(name for name in setup.group_names if name not in {*offered, leaving})
    place = Place(setup.group_names.index(leaving), (setup.group_names.index(other),))
    assert execute(plan([place])).ranked(ERROR)[0].newcomer == other
