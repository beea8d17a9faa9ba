import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from spsvm_core import Analysis, InputError, load_model, run
from spsvm_core.cli.main import main
from spsvm_core.files.model import model_bytes
from spsvm_core.files.tables import out_of_fold_table
from tests.support.samples import noise


def loans(n=600, n_noise=2, seed=0, labels=("good", "bad")):
    """Simulated. The last third is the test set."""
    rng = np.random.default_rng(seed)
    y = (rng.random(n) < 0.25).astype(int) + (len(labels) > 2) * (rng.random(n) < 0.4)
    frame = pd.DataFrame(rng.normal(size=(n, 2 + n_noise))).add_prefix("x")
    frame[["x0", "x1"]] += np.outer(y, [1.0, 0.7])
    return frame.assign(label=np.array(labels)[y], split=np.where(np.arange(n) < 2 * n // 3, "train", "test"))


FIVE_TO_ONE = Analysis(label="label", positive="bad", keep=2, refine=True, miss_costs={"bad": 5})


def test_costs_set_the_threshold_and_the_measure_and_are_not_scolded():
    frame = loans()
    result, plain = run(frame, FIVE_TO_ONE), run(frame, FIVE_TO_ONE.replace(goal={}))
    table = out_of_fold_table(result).query("fold != 'held out'")
    cost = ((table.actual != table.prediction) * np.where(table.actual == "bad", 5, 1)).mean()
    assert result.to_dict()["cv_cost"] == pytest.approx(cost)
    assert cost < 0.75 * plain.assessment.cross_validated.error(result.assessment.measure).value
    assert result.cv_error > plain.cv_error and not any("better than" in note for note in result.notes)
    by_hand = run(frame, FIVE_TO_ONE.replace(goal={}, score_threshold=result.rule.threshold))
    assert not any("better than" in note for note in by_hand.notes)


@pytest.mark.parametrize("labels", [("good", "bad"), ("good", "late", "bad")])
def test_a_saved_model_decides_by_probability_times_cost_as_the_analysis_did(labels):
    frame = loans(labels=labels)
    result = run(frame, FIVE_TO_ONE.replace(positive=None))
    model, test = load_model(model_bytes(result)), frame.query("split == 'test'")
    predictions = model.predict_table(test)
    np.testing.assert_allclose(list(predictions.figures.values()), list(result.assessment.figures.values()))
    assert predictions.labelled.reliability.brier == pytest.approx(
        result.assessment.held_out.reliability.brier
    )
    cheapest = model.classes_[
        (model.predict_proba(test) * np.where(model.classes_ == "bad", 5, 1)).argmax(axis=1)
    ]
    assert (model.predict(test) == cheapest).mean() > 0.93
    assert predictions.frame.columns[-1].startswith("probability")


@pytest.mark.parametrize("n_noise", [2, 40])
def test_a_folds_threshold_takes_no_notice_of_its_test_rows(n_noise):
    frame = loans(240, n_noise).drop(columns="split")
    first = run(frame, FIVE_TO_ONE).exploration
    frame.loc[first.setup.splits[0].test, "x0"] += 5
    second = run(frame, FIVE_TO_ONE).exploration
    assert first.folds[0][-1].threshold == second.folds[0][-1].threshold
    assert first.folds[1][-1].threshold != second.folds[1][-1].threshold


def test_a_sensitivity_is_reached_on_new_rows_though_the_model_overfits():
    analysis = Analysis(label="label", positive="bad", keep=8, refine=True, sensitivity=0.9, folds=2)
    found = [run(loans(240, 200, seed), analysis).assessment.held_out.recall(1).value for seed in range(4)]
    assert np.mean(found) > 0.83


def test_auc_can_choose_the_model():
    result = run(loans(), Analysis(label="label", measure="auc", rule="min"))
    setup, folds = result.exploration.setup, result.exploration.folds
    by_fold = [
        [roc_auc_score(setup.y[split.test], fit.rows) for fit in fold]
        for split, fold in zip(setup.splits, folds, strict=True)
    ]
    areas = np.mean(by_fold, axis=0)
    assert (result.index, result.assessment.on_the_curve) == (areas.argmax(), pytest.approx(1 - areas.max()))


def test_on_pure_noise_the_probabilities_stay_near_the_prevalence():
    spreads = []
    for seed in range(5):
        model = load_model(model_bytes(run(noise(seed, 60, 200), Analysis(refine=True, at_most=5, keep=5))))
        spreads.append(np.abs(model.predict_proba(noise(seed + 99, 60, 200))[:, 1] - 0.5).mean())
    assert np.mean(spreads) < 0.05


def test_a_shifted_cohort_gets_a_warning_and_a_like_one_does_not():
    model = load_model(model_bytes(run(loans(), FIVE_TO_ONE)))
    for seed in range(1, 6):
        assert not any("differ from" in w for w in model.predict_table(loans(40, seed=seed)).warnings)
    new = loans(40, seed=1)
    assert "'x1' is 1" in model.predict_table(new.assign(x1=new.x1 + 1.3)).warnings[0]
    assert "spread out" in model.predict_table(new.assign(x1=10 * (new.x1 - new.x1.mean()))).warnings[0]


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (["--miss-cost", "bad", "-5"], "above 0"),
        (["--miss-cost", "bad", "five"], "not 'five'"),
        (["--miss-cost", "bad", "nan"], "must be a number"),
        (["--miss-cost", "bda", "5"], "Did you mean 'bad'"),
        (["--sensitivity", "95"], "such as 0.95"),
        (["--sensitivity", "0.999"], "it takes 999"),
        (["--sensitivity", "0.9", "--miss-cost", "bad", "5"], "not allowed with"),
    ],
)
def test_a_goal_that_cannot_be_served_is_refused(tmp_path, capsys, flags, said):
    loans(90).to_csv(tmp_path / "loans.csv", index=False)
    assert main(["fit", str(tmp_path / "loans.csv"), *flags]) == 2
    assert said in capsys.readouterr().err


def test_the_command_gives_the_cost_and_a_goal_survives_json(tmp_path, capsys):
    loans(150).to_csv(tmp_path / "loans.csv", index=False)
    words = ["fit", str(tmp_path / "loans.csv"), "--keep", "2", "--miss-cost", "bad", "5"]
    main([*words, "--json"])
    cost = json.loads(capsys.readouterr().out)["cv_cost"]
    main(words)
    assert f"cross-validated cost per row is {cost:.3f}" in capsys.readouterr().out
    assert Analysis.from_json(FIVE_TO_ONE.to_json()) == FIVE_TO_ONE
    with pytest.raises(InputError, match="not both"):
        FIVE_TO_ONE.replace(sensitivity=0.9)
