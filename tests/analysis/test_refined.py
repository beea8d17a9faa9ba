"""Refinement through `run`, on simulated tables that mislead a plain selector."""

import json

import numpy as np
import pandas as pd
import pytest

from spsvm_core import Analysis, InputError, compare, load_model, run
from spsvm_core.files.model import model_bytes
from spsvm_core.files.tables import curves_table, selected_table
from spsvm_core.groups import GroupSet
from spsvm_core.summary.methods_paragraph import methods_text

SEEDS = range(5)


def trap(name, seed, rows=600):
    rng = np.random.default_rng(seed)
    X, y = rng.normal(size=(rows, 20)), rng.integers(2, size=rows)
    if name == "minority":
        X, y = rng.normal(size=(1500, 20)), rng.random(1500) < 0.22
        X[:, :6] += 0.4 * y[:, None]
    elif name == "far_cell":
        X[:, 0] += 3 * y
        X[3, 0] = 873
    elif name == "heavy_tails":
        X = rng.standard_cauchy((rows, 20))
        X[:, :3] += 3 * y[:, None]
    elif name == "copies":
        X[:, :4] += np.outer(y, [2.2, 1.6, 0.8, 0.8])
        X[:, 10:18] = X[:, :1]
    elif name == "u_shape":
        y = 2 * X[:, 0] ** 2 + 1.5 * X[:, 1] + 0.4 * rng.logistic(size=rows) > 1.5
    elif name == "blank_matters":
        X[:, 0] += 1.1 * y
        X[rng.random(rows) < np.where(y, 0.5, 0.05), 1] = np.nan
    return pd.DataFrame(X).add_prefix("x").assign(label=y.astype(int))


def refined(table, **settings):
    return run(table, Analysis(**{"refine": True, "folds": 3} | settings))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    ("name", "keep", "error", "note"),
    [
        ("minority", 6, 0.23, None),
        ("far_cell", 1, 0.1, "'x0' is 873 in row '4'"),
        ("heavy_tails", 3, 0.15, None),
        ("copies", 2, 0.16, "'x0' has exact copies, perhaps in other units: 'x10'"),
        ("u_shape", 2, 0.15, None),
        ("blank_matters", 2, 0.28, None),
    ],
)
def test_a_trap_gives_the_right_list(name, keep, error, note, seed):
    result = refined(trap(name, seed), keep=keep)
    assert result.selected == [f"x{i}" for i in range(keep)]
    assert result.cv_error < error
    assert note is None or any(note in found for found in result.notes)


def test_without_refining_the_budget_is_topped_up_and_guessing_is_owned_up_to():
    table = trap("minority", 0)
    result = run(table, Analysis(keep=8, folds=2, refine=False))
    assert result.selected == [f"x{i}" for i in range(6)]
    (warning,) = (note for note in result.notes if "better than guessing" in note)
    assert "refining" in warning and "class weights" in warning
    assert "The unspent budget went to" in methods_text(result)[0]
    model = result.exploration.setup.model
    assert (
        run(table, Analysis(keep=8, folds=2, refine=False, C=model.C, C_prime=model.C_prime)).selected == []
    )


def test_a_far_cell_is_noted_only_where_it_can_matter():
    table = trap("u_shape", 0)
    table.loc[3, "x7"] = 873
    assert refined(table, keep=2).notes == []
    assert "'x7' is 873 in row '4'" in refined(table, keep=2, refine=False).notes[0]


def test_a_plain_table_gets_no_note():
    assert run(trap("u_shape", 0), Analysis(keep=2, folds=2, refine=False)).notes == []


@pytest.mark.parametrize("shape", [(200, 10), (60, 100)])
def test_on_noise_the_nested_error_is_a_half(shape):
    errors = []
    for rng in map(np.random.default_rng, range(3 if shape[0] > 100 else 6)):
        table = pd.DataFrame(rng.normal(size=shape)).add_prefix("x").assign(label=np.arange(shape[0]) % 2)
        errors.append(refined(table, nested=True, at_most=2).nested_error)
    assert np.mean(errors) == pytest.approx(0.5, abs=0.08)


@pytest.fixture(scope="module")
def messy():
    table = trap("u_shape", 0).iloc[:, [0, 1, 2, 3, 4, -1]]
    rng, is_case = np.random.default_rng(1), table["label"] == 1
    table.loc[rng.random(600) < np.where(is_case, 0.5, 0.05), "x2"] = np.nan
    table["status"] = np.where(rng.random(600) < np.where(is_case, 0.8, 0.2), "single", "married")
    table.loc[5, "status"], table.loc[6, "status"], table.loc[7, "x1"] = None, "widowed", 5e4
    return table


@pytest.fixture(scope="module")
def result(messy):
    return refined(messy, keep=4)


def test_column_order_and_where_the_path_stops_change_nothing(messy, result):
    whole = refined(messy[messy.columns[::-1]]).exploration
    assert [len(point.step.selected) for point in whole.points] == [1, 2, 3, 4, 5, 6]
    assert whole.selected_names(3) == result.selected == ["status", "x0", "x1", "x2"]
    assert whole.curve.error()[3] == result.cv_error
    np.testing.assert_array_equal(whole.points[3].step.predictor.coef, result.predictor.coef)


def test_a_rare_level_has_no_weight_of_its_own(messy, result):
    model = load_model(model_bytes(result))
    scores = {level: model.decision_function(messy.assign(status=level)) for level in ("single", "married")}
    share = (messy["status"] == "single").sum() / 598
    for level in (None, "widowed"):
        average = share * scores["single"] + (1 - share) * scores["married"]
        assert model.decision_function(messy.assign(status=level)) == pytest.approx(average)


def test_the_model_file_and_the_tables_each_give_the_scores(messy, result):
    scores = result.model.scores(result.exploration.setup.preprocessor.transform(messy))[:, 0]
    predicted = load_model(model_bytes(result)).predict_table(messy)
    assert predicted.scores[:, 0] == pytest.approx(scores)

    weights, curves = selected_table(result).set_index("term"), curves_table(result)
    assert weights["effect"].loc[["x0", "x2=(missing)"]].tolist() == ["curved", "straight"]
    straight = weights["original weight"].dropna()
    rows = messy.assign(x2=messy["x2"].fillna(messy["x2"].median())).drop([5, 6])
    raw = {"x2=(missing)": messy["x2"].isna().drop([5, 6]), "status=single": rows["status"] == "single"}
    rows = rows.assign(**raw, **{"(intercept)": 1})
    bends = {
        name: np.interp(rows[name], own["value"], own["adds"]) for name, own in curves.groupby("feature")
    }
    by_hand = rows[straight.index].to_numpy(float) @ straight.to_numpy() + sum(bends.values())
    assert by_hand == pytest.approx(np.delete(scores, [5, 6]))
    assert predicted.contributions(0)["x0"] == pytest.approx(bends["x0"][0])


@pytest.mark.parametrize("change", [{"term": "x9"}, {"knots": [1.0, 0.0]}, {"values": [[0.0]]}])
def test_a_damaged_curve_is_refused(result, change):
    stored = json.loads(model_bytes(result))
    stored["curves"][0] |= change
    with pytest.raises(InputError, match=r"damaged: .*curve"):
        load_model(json.dumps(stored).encode())


def test_the_methods_paragraph_names_the_search_and_the_curves(result):
    text = methods_text(result)[0]
    assert "local search" in text and "piecewise-linear effects of 'x0'" in text and "retrained" not in text


def test_groups_checks_and_many_classes_are_refined_too(messy):
    groups = GroupSet.from_mapping({"a": ["x0", "x3"], "b": ["x0", "x2"]})
    table = messy.assign(label=messy["label"] + (messy["x0"] > 1.3))
    settings = {"nested": True, "permutations": 2, "resamples": 2, "multiclass": "per_class"}
    groups = GroupSet(groups.groups, always_keep=("x1",), excluded=("x4",))
    found = refined(table, keep=1, groups=groups, class_weight="balanced", **settings)
    assert found.selected == ["b"] == list(found.selection_frequencies)
    assert found.permutation_test.observed < 0.2 < found.permutation_test.shuffled.min()
    assert found.nested_error < 0.2 < found.to_dict()["always_kept_error"]
    assert any("all the classes at once" in note for note in found.notes)


def test_compare_has_the_refined_row_beside_the_unrefined(messy, result):
    analysis = Analysis(refine=True, keep=4, folds=3)
    errors = compare(messy, analysis, methods=["nu-sp-svm"]).table["error"]
    assert errors.index[0] == "nu-sp-svm-refined" and errors.iloc[0] == result.cv_error
    assert errors["nu-sp-svm-2"] == run(messy, analysis.replace(refine=False)).cv_error
    assert len(compare(messy, analysis.replace(refine=False), methods=["nu-sp-svm"]).table) == 2


def test_the_forest_serves_comparisons_alone(messy):
    table = messy[["x0", "x4", "label"]]
    row = compare(table, Analysis(keep=1, folds=2), methods=["random-forest"]).table.iloc[0]
    assert row["selected"] == ["x0"] and row["error"] < 0.4
    with pytest.raises(InputError, match="comparisons alone"):
        run(table, Analysis(method="random-forest"))
