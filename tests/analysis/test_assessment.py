"""How few, and how sure: the length, the fair figure and what is said of them, on simulated tables."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from spsvm_core import Analysis, run
from spsvm_core.analysis.assessment import assess
from spsvm_core.analysis.exploration import plan_answer_first
from spsvm_core.analysis.setup import set_up
from spsvm_core.locations import DATASETS_DIR
from spsvm_core.runtime.plan import execute
from spsvm_core.summary.answer import answer_of
from spsvm_core.tables import Table
from tests.support.samples import noise, study

QUICK = Analysis(label="label", effects="straight", folds=3)


def shifted(shifts, n_rows=200, n_columns=12, seed=0):
    frame = noise(seed, n_rows, n_columns)
    frame.iloc[:, : len(shifts)] += np.outer(frame.label == "b", shifts)
    return frame


def test_the_seed_does_not_move_the_length_on_wdbc():
    lists = {
        tuple(run(DATASETS_DIR / "wdbc.csv.gz", Analysis(seed=seed, folds=2)).selected) for seed in (0, 1)
    }
    assert len(lists) == 1 and 2 <= len(*lists) <= 8


def test_three_true_columns_in_a_wide_table_give_a_short_list_that_is_enough():
    result = run(study("wide", 0), QUICK)
    assert len(result.selected) <= 5 and len({"x0", "x1", "x2"}.intersection(result.selected)) >= 2
    assert not result.assessment.nothing_found and result.assessment.is_enough


def test_many_weak_columns_are_not_called_enough_when_few_are_allowed():
    assessment = run(shifted([0.7] * 12), QUICK.replace(at_most=2)).assessment
    assert assessment.beats_guessing and not assessment.is_enough
    assert assessment.longer.count == 12 and assessment.longer.error < assessment.estimate.value - 0.1


def test_the_answer_does_not_depend_on_how_far_the_path_has_got():
    result = run(shifted([1.5, 1.2]), QUICK)
    whole = result.with_whole_path()
    assert len(result.exploration.points) == len(result.selected) + 2 < len(whole.exploration.points)
    assert whole.to_dict() == result.to_dict() and whole.verdict == result.verdict


def test_a_large_table_gets_its_figure_before_any_fold_goes_to_the_end():
    dataset = QUICK.dataset(Table.from_frame(shifted([1.5, 1.2], 60, 30)))
    plan = plan_answer_first(dataset, replace(set_up(dataset, QUICK), cells=10**9))
    early = [list(task()) for task in plan.tasks[:4]]
    first, last = (assess(QUICK, found) for found in (plan.combine(early + [[]] * 4), execute(plan)))
    assert first.is_settled and not first.exploration.is_complete and last.exploration.is_complete
    assert (first.index, first.estimate) == (last.index, last.estimate)


def test_the_length_is_said_to_be_settled_before_any_fold_has_run():
    whole = run(shifted([1.5, 1.2]), QUICK).exploration

    def said(steps):
        return str(answer_of(assess(QUICK, replace(whole, points=whole.points[:steps], folds=[[]] * 3))))

    assert "Longer lists are still being tried" in said(3)
    assert said(4).startswith("2 of the") and "That length is settled" in said(4)


def test_the_figure_is_that_of_repeating_the_whole_choice_in_each_fold():
    frame = shifted([1.0, 0.6, 0.4, 0.3], 90, 6)
    result = run(frame, QUICK.replace(nested=True))
    lengths = [len(run(frame.iloc[split.train], QUICK).selected) for split in result.exploration.setup.splits]
    picks = result.exploration.fold_picks("auto", result.analysis.choice)
    assert [step + 1 for step in picks] == lengths and len(set(lengths)) > 1
    wrong = [
        np.fliplr(fold[n - 1].tally).trace()
        for fold, n in zip(result.exploration.folds, lengths, strict=True)
    ]
    assert result.nested_error == pytest.approx(sum(wrong) / len(frame))


@pytest.fixture(scope="module")
def on_noise():
    lowest = QUICK.replace(rule="min", at_most=6)
    return [run(noise(seed, 60, 40), lowest.replace(seed=seed)) for seed in range(12)]


def test_on_noise_the_lowest_point_is_stated_as_a_half(on_noise):
    stated = np.mean([result.assessment.estimate.value for result in on_noise])
    assert np.mean([result.cv_error for result in on_noise]) < stated - 0.04
    assert stated == pytest.approx(0.5, abs=0.04)


def test_on_noise_nothing_is_found(on_noise):
    simplest = [assess(QUICK.replace(at_most=6), result.exploration) for result in on_noise]
    assert sum(assessment.nothing_found for assessment in simplest) >= 10
    assert np.mean([assessment.index + 1 for assessment in simplest]) < 2


def test_no_point_of_the_slider_is_stated_below_the_lowest(on_noise):
    for result in on_noise:
        assessment = result.assessment
        others = set(range(6)) - {assessment.simplest}
        assert min(assessment.at(index).estimate.value for index in others) >= assessment.estimate.value


def test_the_added_value_is_the_paired_gain_on_fresh_rows():
    frame = shifted([1.0, 1.2], 3400, 3).assign(split=["train"] * 400 + ["test"] * 3000)
    result = run(frame, QUICK.replace(always_keep=["x0"], prespecified=True))
    fresh = frame[400:]
    areas = [roc_auc_score(fresh.label, score) for score in (result.predict_proba(fresh)[:, 1], fresh.x0)]
    assert result.assessment.added_value["auc"].value == pytest.approx(areas[0] - areas[1])


def test_the_added_values_interval_holds_the_gain_on_fresh_rows():
    held = []
    for seed in range(15):
        frame = shifted([1.0, 1.2], 4200, 3, seed).assign(split=["train"] * 200 + ["test"] * 4000)
        result = run(frame, QUICK.replace(always_keep=["x0"], prespecified=True, keep=1))
        stated, fresh = result.without_test_rows().assessment.added_value, result.assessment.added_value
        held += [stated[name].low < fresh[name].value < stated[name].high for name in ("auc", "brier")]
    assert np.mean(held) >= 0.85


def test_noise_adds_nothing_to_a_strong_kept_column():
    assessment = run(shifted([1.5]), QUICK.replace(always_keep=["x0"], prespecified=True)).assessment
    assert assessment.beats_guessing and assessment.nothing_found
    assert all(gain.low < 0 for gain in assessment.added_value.values())


def test_a_model_that_never_names_the_rare_class_can_still_beat_guessing():
    frame = noise(0, 1000, 3)
    frame["label"] = np.where(np.random.default_rng(1).random(1000) < 0.04 * np.exp(0.7 * frame.x0), "b", "a")
    assessment = run(frame, QUICK.replace(class_weight="none")).assessment
    assert assessment.estimate.value >= (frame.label == "b").mean() and assessment.beats_guessing
