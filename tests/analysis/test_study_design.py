"""From a simulated flawed study to its result, its folds and its model file."""

import json

import numpy as np
import pandas as pd
import pytest

from spsvm_core import Analysis, InputError, Preprocessor, load_model, run
from spsvm_core.analysis.setup import set_up
from spsvm_core.cli.main import main
from spsvm_core.files.model import model_bytes
from spsvm_core.files.report import report_bytes
from spsvm_core.groups import GroupSet
from spsvm_core.tables import Table
from spsvm_core.tasks.classification import ClassEvaluation
from spsvm_core.tasks.predictions.numbers import Interval

ROWS = np.arange(60)
Y = np.array(["case", "control"])[ROWS % 2]
NOISE = np.random.default_rng(0).normal(size=(60, 30))


def frame(values, **columns):
    return pd.DataFrame(values).add_prefix("x").assign(**{"label": Y} | columns)


def counts(marker=1):
    random = np.random.default_rng(1)
    means = random.lognormal(4, 1, 40) * random.lognormal(0, 0.2, (60, 1)) * (2 - ROWS % 2)[:, None]
    means[::2, 3] *= marker
    return frame(random.poisson(means))


def test_replicates_of_noise_are_at_chance():
    data = frame(NOISE[ROWS % 20] + 0.1 * NOISE[::-1], sample_id=[f"s{i}" for i in ROWS % 20])
    assert run(data, Analysis(keep=10)).cv_error > 0.3
    unnamed = data.drop(columns="sample_id")
    assert run(unnamed, Analysis(keep=10)).cv_error > 0.3
    assert run(unnamed, Analysis(keep=10, subject=False)).cv_error < 0.15


def test_depth_is_flagged_beside_the_error_and_goes_with_normalising(tmp_path, capsys):
    counts().to_csv(path := tmp_path / "counts.csv", index=False)
    main(["fit", str(path), "--keep", "3", "--nested"])
    lines = capsys.readouterr().out.splitlines()
    assert lines[0].startswith("Report this") and "sample totals" in lines[2]
    assert any("Sensitivity for 'case'" in line for line in lines)
    main(["fit", str(path), "--keep", "3", "--normalise", "cpm", "--json"])
    result = json.loads(capsys.readouterr().out)
    assert result["cv_error"] > 0.3 and result["positive"] == "case"


def test_the_report_has_the_checklist():
    html = report_bytes(run(frame(NOISE[:, :2], batch=ROWS % 2), Analysis(keep=1, folds=2))).decode()
    error, design = (
        html.split(f'<section id="{name}"')[1].split("</section>")[0] for name in ("answer", "design")
    )
    assert "Still open: batches" in error
    assert "Batches (still open)" in design and "Positive class" in design


@pytest.mark.parametrize("how", ["cpm", "clr"])
def test_a_normalised_model_needs_every_column_and_ignores_depth(how):
    data = counts(marker=6)
    result = run(data, Analysis(keep=1, normalise=how))
    model, X = load_model(model_bytes(result)), data.drop(columns="label")
    assert (result.selected, list(model.feature_names_in_)) == (["x3"], list(X))
    assert (model.predict(X) == Y).all()
    np.testing.assert_allclose(model.decision_function(7 * X), model.decision_function(X.to_numpy()))
    assert model.predict_table(7 * data[list(X)]).warnings == []
    with pytest.raises(InputError, match="raw values of all 40 columns"):
        model.predict(X[["x3"]])


def test_leaving_a_batch_out_shows_a_batch_effect():
    run_of = np.where(ROWS % 10 < 8, ROWS % 2, 1 - ROWS % 2)
    data = frame(NOISE + 3 * run_of[:, None], batch=run_of)
    settings = {"keep": 3, "class_weight": "none"}
    result = run(data, Analysis(leave_batch_out=True, nested=True, resamples=2, **settings))
    splits = result.exploration.setup.splits
    assert [(set(run_of[s.train]), set(run_of[s.test])) for s in splits] == [({1}, {0}), ({0}, {1})]
    assert result.cv_error > 0.4 > 0.3 > run(data, Analysis(**settings)).cv_error
    adjusting = Analysis(groups=GroupSet(always_keep=("batch",)))
    assert "batch" in adjusting.dataset(Table.from_frame(data)).columns


def test_repeats_do_not_count_the_same_batches_again():
    data = frame(NOISE[:, :4], batch=ROWS // 20)
    dataset = Analysis(leave_batch_out=True).dataset(Table.from_frame(data))
    once, again = (set_up(dataset, Analysis(repeats=repeats)) for repeats in (1, 10))
    assert (again.repeats, len(again.splits)) == (1, len(once.splits))


def test_a_stored_threshold_keeps_its_positive_class():
    table = Table.from_frame(frame(NOISE, label=np.array(["AD", "HC"])[ROWS % 2]))
    stored = Analysis.from_json('{"version": 1, "choice": {"score_threshold": 0.4}}')
    assert (stored.dataset(table).classes[1], Analysis().dataset(table).classes[1]) == ("HC", "AD")
    assert Analysis.from_json(stored.to_json()).dataset(table).classes[1] == "HC"


def test_a_lower_threshold_finds_more_of_the_same_class(tmp_path, capsys):
    label = np.where(NOISE[:, 0] + NOISE[:, 9] > 0, "dead", "survived")
    frame(NOISE[:, :2], label=label).to_csv(table := tmp_path / "table.csv", index=False)
    found = []
    for threshold in (0, -1):
        assert main(["fit", str(table), "--keep=1", f"--score-threshold={threshold}", "--json"]) == 0
        printed = json.loads(capsys.readouterr().out)
        assert printed["positive"] == "dead"
        found.append(printed["report"]["sensitivity"]["value"])
    assert found[1] > found[0]


def test_tick_boxes_are_one_feature_with_a_column_each():
    answers = np.array(["☑1 ☑2", "☑3", "☑2", "☑1", "☑2 ☑3", None])[ROWS % 6]
    encoder = Preprocessor(scaling="none").fit(pd.DataFrame({"Q": answers}))
    assert (list(encoder.get_feature_names_out()), set(encoder.sources_)) == (["Q=1", "Q=2", "Q=3"], {"Q"})
    new = pd.DataFrame({"Q": ["☑1 ☑3", "2", None]})
    assert encoder.transform(new).tolist() == [[1, 0, 1], [0, 1, 0], [0, 0, 0]]
    result = run(frame(NOISE[:, :3], Q=answers), Analysis(keep=1))
    predicted = load_model(model_bytes(result)).predict_table(new[:2])
    assert (predicted.frame["prediction"].tolist(), predicted.warnings) == (["control", "case"], [])


def series(seed, rows=200):
    """Unrelated random walks."""
    walks = np.random.default_rng(seed).normal(size=(rows, 5)).cumsum(axis=0)
    dates = pd.date_range("2021-01-01", periods=rows).strftime("%Y-%m-%d")
    return pd.DataFrame(walks, columns=[*"abcd", "label"]).assign(date=dates)


@pytest.mark.parametrize("seed", range(2))
def test_unrelated_random_walks_tell_nothing(seed):
    result = run(series(seed))
    assert not result.assessment.beats_guessing and not result.clear
    assert run(series(seed), Analysis(order=False, keep=4)).assessment.beats_guessing


def shops(seed, label, count=8, weeks=50):
    """Each shop has random walks of its own, and the rows are in no order."""
    random = np.random.default_rng(seed)
    walks = random.normal(size=(count, weeks, 5)).cumsum(axis=1).reshape(-1, 5)
    data = pd.DataFrame(walks, columns=[*"abcd", "drift"]).assign(
        shop=np.repeat([f"shop {number}" for number in range(count)], weeks),
        date=np.tile(pd.date_range("2021-01-01", periods=weeks, freq="W").strftime("%Y-%m-%d"), count),
        level=np.repeat(3 * random.normal(size=count), weeks),
        noise=random.normal(size=count * weeks),
    )
    data["label"] = data.eval(label)
    return data.drop(columns=["drift", "level", "noise"]).sample(frac=1, random_state=0)


@pytest.mark.parametrize("seed", range(2))
def test_the_random_walks_of_several_shops_tell_nothing(seed):
    result = run(shops(seed, "drift"))
    assert result.exploration.setup.study.times is not None and not result.assessment.beats_guessing
    assert set(result.clear) <= {"shop"}
    assert not run(shops(seed, "drift"), Analysis(subject="shop", order="date")).clear


def test_among_several_shops_a_real_effect_and_the_shops_levels_are_clear():
    result = run(shops(0, "2 * a + 3 * level + 0.5 * drift"))
    assert result.exploration.setup.study.times is not None and result.assessment.beats_guessing
    assert set(result.clear) == {"a", "shop"}


def test_shops_that_only_differ_in_level_need_no_time_order():
    assert run(shops(0, "level + noise"), Analysis(keep=1)).exploration.setup.study.times is None


def test_the_periods_show_a_drift_and_add_up_to_the_figure():
    data = series(0).assign(a=np.random.default_rng(1).normal(size=200))
    data["label"] = 3 * data["a"] + 0.1 * data["b"] + 4 * (data.index >= 175)
    found = run(data, Analysis(order="date", keep=1))
    periods = found.to_dict()["periods"]
    rows, errors = np.array([(period["rows"], period["error"]) for period in periods]).T
    assert (periods[0]["from"], periods[-1]["to"], errors.argmax()) == ("2021-03-09", "2021-07-19", 4)
    assert np.sqrt(np.average(errors**2, weights=rows)) == pytest.approx(found.cv_error)


def test_blocks_of_time_count_for_as_many_rows_as_their_mistakes_allow():
    random, blocks = np.random.default_rng(0), np.arange(2000) // 200
    y = random.integers(2, size=2000)

    def width(shared):
        scores = (2 * y - 1) * (1 + shared * random.normal(size=10)[blocks]) + random.normal(size=2000)
        estimate = ClassEvaluation(y, scores[None, :, None], blocks).error()
        return estimate.high - estimate.low

    assert width(0) < 0.06 < 0.15 < width(1)


def test_prediction_intervals_allow_for_a_next_period_that_is_off_as_a_whole():
    random, periods, covered = np.random.default_rng(0), np.arange(100) // 20, []
    for _ in range(300):
        *known, coming = random.normal(size=(6, 20)).cumsum(axis=1) + 3 * random.normal(size=(6, 1))
        interval = Interval.fit(np.zeros((1, 100)), np.ravel(known)[None], periods)
        covered.append(np.mean((interval.low <= coming) & (coming <= interval.high)))
    assert 0.87 < np.mean(covered) < 0.96
