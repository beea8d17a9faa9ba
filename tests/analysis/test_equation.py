"""There is one equation: what is printed gives the probability, and the probability gives the decision."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax

from spsvm_core import Analysis, run
from spsvm_core.files.tables import curves_table
from tests.support.samples import bent, noise


def cohort(n=300, seed=0, shift=-1.0):
    """Simulated, with straight effects on the log-odds."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {"age": rng.normal(60, 9, n), "dose": rng.normal(size=n), "other": rng.normal(size=n)}
    )
    frame["site"] = rng.choice(["east", "north", "west"], n, p=[0.2, 0.5, 0.3])
    log_odds = shift + 0.08 * (frame.age - 60) - 0.7 * frame.dose + 0.9 * (frame.site == "west")
    frame["status"] = np.where(rng.random(n) < expit(log_odds), "ill", "well")
    return frame.assign(dose=frame.dose.mask(np.arange(n) < 2))


BASE = Analysis(label="status", positive="ill", keep=3, folds=3, effects="straight")


@pytest.mark.parametrize(
    ("settings", "cut"),
    [
        ({}, 0.5),
        ({"refine": False}, 0.5),
        ({"miss_costs": {"ill": 5}}, 1 / 6),
        ({"class_weight": "balanced"}, (cohort().status == "ill").mean()),
        ({"score_threshold": -0.8}, expit(-0.8)),
        ({"sensitivity": 0.9}, None),
    ],
    ids=str,
)
def test_the_weights_give_the_probability_and_one_threshold_on_it_the_prediction(settings, cut):
    result, new = run(cohort(), BASE.replace(**settings)), cohort(2000, seed=1)
    weights, table = result.weights.set_index("term"), result.predict_table(new)
    rows = pd.get_dummies(new.drop(columns="status"), prefix_sep="=", dtype=float).assign(
        **{"(intercept)": 1}
    )
    by_hand = rows.fillna(weights["blank counts as"])[weights.index] @ weights["original weight"]
    np.testing.assert_allclose(expit(by_hand), table.probability)
    np.testing.assert_allclose(by_hand, table.score)
    stated = float(re.search(r"is above ([\d.]+)", result.equation)[1])
    assert ((table.prediction == "ill") == (table.probability > stated)).all()
    if cut is None:
        assert (table.prediction == "ill")[new.status == "ill"].mean() == pytest.approx(0.9, abs=0.06)
    else:
        assert stated == pytest.approx(cut, rel=1e-5)
    assert table.probability.mean() == pytest.approx((new.status == "ill").mean(), abs=0.05)


@pytest.mark.parametrize(
    ("settings", "decision"),
    [
        ({}, "well"),
        ({"class_weight": "balanced"}, "well"),
        ({"miss_costs": {"ill": 9}}, "ill"),
        ({"sensitivity": 0.8}, "ill"),
    ],
    ids=str,
)
def test_a_model_that_found_nothing_gives_everyone_one_decision(settings, decision):
    frame = noise(0, 60, 20).iloc[:, :20].assign(status=np.resize(["ill", "well", "well"], 60))
    table = run(frame, BASE.replace(**settings)).predict_table(frame)
    assert table.probability.nunique() == 1 and set(table.prediction) == {decision}


@pytest.mark.filterwarnings("ignore:.*could not be proved optimal")
@pytest.mark.parametrize("factor", [100, 1e298])
def test_one_wild_cell_does_not_flatten_the_probabilities(factor):
    frame, new = cohort(shift=0), cohort(2000, seed=1, shift=0)
    mistyped = frame.copy()
    mistyped.loc[frame.status.eq("well").idxmax(), "age"] *= factor
    clean, spoilt = (
        (
            (run(own, BASE.replace(effects="auto")).predict_table(new).probability - (new.status == "ill"))
            ** 2
        ).mean()
        for own in (frame, mistyped)
    )
    assert spoilt < clean + 0.015


@pytest.mark.filterwarnings("ignore:.*could not be proved optimal")
@pytest.mark.parametrize("settings", [{}, {"label": "other"}, {"degree": 2}, {"refine": False}], ids=str)
def test_a_cell_of_1e300_is_no_crash_in_training_or_prediction(settings):
    frame = cohort(90)
    frame.loc[5, "age"] = 1e300
    table = run(frame, Analysis(**{"label": "status", "keep": 4, "folds": 3} | settings)).predict_table(frame)
    assert np.isfinite(table.select_dtypes("float").drop(columns="actual", errors="ignore")).all(axis=None)


def test_a_test_row_does_not_change_what_below_the_limit_counts_as():
    frame = cohort(120).assign(split=np.resize(["train", "train", "test"], 120))
    frame["age"] = frame.age.round(1).astype(object).mask(frame.age < 50, "<LOD")
    lower = frame.copy()
    lower.loc[2, "age"] = 3.0
    first, second = (run(own.to_csv(index=False).encode(), BASE) for own in (frame, lower))
    assert "age" in first.selected and first.equation == second.equation
    pd.testing.assert_frame_equal(first.predict_table(frame), second.predict_table(frame))


def by_hand(equation, frame):
    """Each score of the printed equation, for rows of raw values."""
    levels = {name: re.findall(rf"\[{name} = (.*?)\]", equation) for name in frame}
    for name, reference in re.findall(r"reference level of (\w+) is (\w+)", equation):
        levels[name].append(reference)
    names = {
        "between": lambda x, low, high: np.clip(x, low, high) - low,
        "min": np.minimum,
        "max": np.maximum,
        "frame": frame,
        "levels": levels,
    }
    for logged, name, fill in re.findall(
        r"(log2\()?(\w+)\)? = (\S+?)[;.](?: |$)", equation.split("counts as:")[1].split("\n")[0]
    ):
        names[name] = (np.log2(frame[name]) if logged else frame[name]).fillna(float(fill))
    scores = []
    for text in re.findall(r"^score.* = (.*(?:\n    .*)*)", equation, re.MULTILINE):
        text = re.sub(r"\[(\w+) = (.*?)\]", r"(frame.\1 == '\2')", text)
        text = re.sub(r"\[(\w+) is blank or other\]", r"(~frame.\1.isin(levels['\1']))", text)
        text = re.sub(r"\[(\w+) is blank\]", r"frame.\1.isna()", text)
        text = re.sub(r"\[(\w+) is other\]", r"(frame.\1.notna() & ~frame.\1.isin(levels['\1']))", text)
        scores.append(eval(f"({text.replace('×', '*').replace('log2(', '(')})", names))
    return np.column_stack(scores)


@pytest.mark.parametrize(
    "settings", [{}, {"degree": 2, "keep": 6}, {"label": "kind"}, {"label": "amount"}], ids=str
)
def test_the_printed_equation_reproduces_the_predictions(settings):
    frame, new = bent(600, 0), bent(200, 1)
    new.loc[:3, "year"], new.loc[4, "site"] = [1900, 2100, np.nan, 2000], "elsewhere"
    settings = {"label": "status", "keep": 4, "folds": 2} | settings
    result = run(
        frame[["year", "marker", "dose", "site", settings["label"]]], Analysis(log=("marker",), **settings)
    )
    scores, table = by_hand(result.equation, new), result.predict_table(new)
    assert result.model.curves and (result.model.pairs or "degree" in settings)
    if settings["label"] == "amount":
        np.testing.assert_allclose(
            scores[:, 0].clip(*result.rule.limits), table.prediction, rtol=1e-4, atol=1e-3
        )
    else:
        probabilities = softmax(scores, axis=1) if scores.shape[1] > 1 else expit(scores)
        np.testing.assert_allclose(probabilities, table.filter(like="probability"), atol=1e-4)


def test_the_tables_reproduce_a_curved_model():
    frame = bent(600, 0)[["year", "dose", "amount"]].dropna()
    result = run(frame, Analysis(label="amount", keep=2, folds=2, effects="curved"))
    new = bent(100, 1).assign(year=np.linspace(1960, 2040, 100)).dropna()
    weights = result.weights.set_index("term")["original weight"].dropna()
    total = new.assign(**{"(intercept)": 1})[weights.index] @ weights
    for name, knots in curves_table(result).groupby("feature"):
        (first, last), (below, above) = (knots[column].iloc[[0, -1]] for column in ("value", "slope beyond"))
        total += np.interp(new[name], knots.value, knots.adds)
        total += below * (new[name] - first).clip(upper=0) + above * (new[name] - last).clip(lower=0)
    np.testing.assert_allclose(total.clip(*result.rule.limits), result.predict(new))
