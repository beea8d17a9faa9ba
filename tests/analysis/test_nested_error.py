import json

import numpy as np
import pandas as pd
import pytest

from spsvm_core import Analysis, InputError, run
from spsvm_core.analysis.checks.nested import plan_nested
from spsvm_core.analysis.setup import set_up
from spsvm_core.cli.main import main
from spsvm_core.groups import GroupSet
from spsvm_core.summary import verdict
from spsvm_core.tables import Table, make_dataset
from tests.support.samples import near_copies, noise

NESTED = Analysis(label="label", nested=True, folds=3)


def signal(seed=0, n_rows=72, n_columns=5):
    frame = noise(seed, n_rows, n_columns)
    frame[["x0", "x1", "x2"]] += np.outer(frame.label == "b", [1.5, 1.5, 1.0])
    return frame


def test_pure_noise_has_a_nested_error_near_a_half():
    results = [run(noise(seed), NESTED.replace(seed=seed, rule="min", at_most=8)) for seed in range(4)]
    nested = np.mean([result.nested_error for result in results])
    assert nested == pytest.approx(0.5, abs=0.07)
    assert np.mean([result.cv_error for result in results]) < nested - 0.04


def test_near_copies_fool_plain_folds_but_not_subject_folds():
    frames, analysis = [near_copies(seed) for seed in range(3)], NESTED.replace(norm=1, at_most=12)
    together = [run(frame, analysis.replace(subject="subject")).nested_error for frame in frames]
    plain = run(frames[0].drop(columns="subject"), analysis.replace(subject=False)).nested_error
    assert np.mean(together) == pytest.approx(0.5, abs=0.12)
    assert plain < 0.15


def test_inner_folds_keep_subjects_together_and_never_see_the_outer_test_rows():
    analysis = NESTED.replace(subject="subject", repeats=2)
    dataset = make_dataset(Table.from_frame(near_copies(0, 18, 4)), analysis.roles)
    tasks = plan_nested(dataset, set_up(dataset, analysis), analysis).tasks
    assert len(tasks) == 6
    for _, outer, inner, _ in (task.args for task in tasks):
        for split in inner:
            parts = [set(dataset.subjects[rows]) for rows in (*split, outer.test)]
            assert sum(map(len, parts)) == len(set.union(*parts)) == 18


def test_after_tuning_each_outer_fold_repeats_the_whole_search():
    frame, asked = signal(), NESTED.replace(tune="quick", at_most=2)
    tuned = run(frame, asked.replace(nested=False)).analysis
    assert tuned.search.tuned and tuned.choice.chosen_by == "rule"
    result = run(frame, Analysis.from_json(tuned.replace(nested=True).to_json()))

    wrong = 0
    for split in result.exploration.setup.splits:
        part = frame.assign(split=np.where(frame.index.isin(split.test), "test", "train"))
        own = run(part, asked.replace(nested=False))
        scores = own.exploration.points[own.index].held_out_scores[:, 0]
        wrong += np.count_nonzero((scores > 0) != (frame.label[split.test] == "b"))
    assert result.nested_error == pytest.approx(wrong / len(frame))
    assert result.assessment.basis == "nested" and not result.assessment.by_hand
    assert len(result.nested.space.models) == 6

    changed = run(frame, tuned.replace(nested=True, C=0.123))
    assert any("no longer be the winner" in note for note in changed.notes)


def test_a_budget_fixed_in_advance_needs_no_nesting():
    result = run(signal(), NESTED.replace(keep=2))
    assert result.assessment.basis == "planned"
    assert result.nested_error == result.cv_error
    assert run(signal(), NESTED.replace(keep=2, nested=False)).nested_error is None


def test_sliding_to_the_luckiest_point_does_not_lower_the_reported_error():
    frame, analysis = noise(0, 40, 8), NESTED.replace(rule="min", refine=False)
    by_rule = run(frame, analysis)
    slid = by_rule.exploration.choice_at(by_rule.index, analysis.choice)
    result = run(frame, analysis.replace(choice=slid))
    assert result.cv_error < result.nested_error == by_rule.nested_error
    unasked = run(frame, NESTED.replace(choice=slid, nested=False)).assessment
    assert unasked.basis == "corrected" and unasked.estimate.value > result.cv_error


def test_sliding_to_a_poor_budget_does_not_borrow_the_rules_error():
    frame = noise(0, 90, 3)
    frame["label"] = np.where(frame.x0 + frame.x1 > 0, "a", "b")
    result = run(frame, NESTED.replace(keep=1, chosen_by="eye"))
    assert result.assessment.basis == "by hand"
    assert result.nested_error == result.cv_error > result.assessment.nested.error().value
    assert "never better than" in verdict.explanation(result.assessment)


def test_held_out_rows_give_the_figure_and_change_nothing_else():
    frame = signal().assign(split=["train"] * 40 + ["test"] * 32)
    flipped = frame.assign(label=[*frame.label[:40], *frame.label[40:].map({"a": "b", "b": "a"})])
    result, other = (run(table, NESTED) for table in (frame, flipped))
    assert result.assessment.basis == "held-out"
    assert (result.selected, result.nested_error) == (other.selected, other.nested_error)
    assert result.to_dict()["held_out_error"] == pytest.approx(1 - other.to_dict()["held_out_error"])


def test_held_out_rows_of_training_subjects_are_not_the_ones_to_report():
    frame = near_copies(0, 12, 4).assign(split=np.resize(["train", "train", "train", "test"], 48))
    result = run(frame, NESTED.replace(subject="subject"))
    assert result.assessment.basis == "nested"
    assert any("share 12 subjects" in note for note in result.notes)


def test_the_threshold_moves_the_reported_figures_and_says_what_it_leaves():
    plain, lowered = (run(signal(), NESTED.replace(score_threshold=at)) for at in (0, -1))
    before, after = plain.assessment.reported, lowered.assessment.reported
    assert after.recall(1).value > before.recall(1).value
    assert after.specificity(1).value < before.specificity(1).value
    assert (lowered.selected, lowered.cv_error) == (plain.selected, plain.cv_error)
    assert any("not to the curve" in note for note in lowered.notes)


def test_a_model_no_better_than_the_majority_is_called_so():
    frame = noise(0, 60, 4).assign(label=["a"] * 54 + ["b"] * 6)
    assert any("no better than" in note for note in run(frame, NESTED.replace(class_weight="none")).notes)
    assert not verdict.cautions(run(signal(), NESTED).assessment)


def test_the_always_kept_baseline_is_a_model_of_those_columns_alone():
    result = run(signal(), NESTED.replace(keep=2, groups=GroupSet(always_keep=("x2",))))
    alone = run(signal()[["x2", "label"]], NESTED.replace(keep=1))
    assert result.to_dict()["always_kept_error"] == alone.cv_error > result.cv_error
    assert "a clear gain" in verdict.kept_sentence(result.assessment)


def test_the_permutation_test_tells_signal_from_noise():
    analysis = Analysis(label="label", folds=2, norm=1, at_most=2, refit=False, permutations=19)
    assert run(signal(), analysis).permutation_test.p_value == 1 / 20
    assert run(noise(0, 40, 5), analysis).to_dict()["p_value"] > 0.1


def test_a_class_too_small_to_nest_is_explained():
    with pytest.raises(InputError, match="folds within folds"):
        run(noise(0, 20, 3).assign(label=["a"] * 18 + ["b"] * 2), NESTED.replace(rule="one-se"))


def test_the_command_gives_the_librarys_figures(tmp_path, capsys):
    near_copies(0, 16, 2).to_csv(path := tmp_path / "visits.csv", index=False)
    words = ["fit", str(path), "--label", "label", "--subject", "subject", "--nested", "--resamples", "3"]
    expected = run(pd.read_csv(path), Analysis(label="label", subject="subject", nested=True))
    assert main([*words, "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert printed["nested_error"] == printed["report"]["error"]["value"] == expected.nested_error
    assert list(printed["selection_frequencies"]) == expected.selected
    assert main(words) == 0
    assert f"Report this: nested cross-validated error {expected.nested_error:.1%}" in capsys.readouterr().out
