import json
from dataclasses import replace

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from scipy import sparse
from sklearn.metrics import roc_auc_score

from spsvm_core import Analysis, run
from spsvm_core.analysis.assessment import assess
from spsvm_core.preprocessing.categorical import MISSING
from spsvm_core.render.answer_view import answer_view
from spsvm_core.summary.charts.features import any_two, feature_facts, feature_figure, heat_map_figure
from spsvm_core.summary.checks import learning_sentence
from spsvm_core.summary.features import features_of
from spsvm_core.summary.samples import characteristics, missing_sentence
from spsvm_core.summary.sections import features_section
from spsvm_core.tables import Table
from spsvm_core.tasks.classification import ERROR
from tests.support.samples import noise


@pytest.fixture(scope="module")
def frame():
    """Simulated. Risk rises with the marker's logarithm, at both ends of the dose and in the north."""
    rng, n = np.random.default_rng(0), 900
    marker, dose, site = rng.normal(size=n), rng.normal(size=n), rng.choice(["east", "north", "west"], n)
    is_ill = 3 * marker + 1.5 * (dose**2 - 1) + 2 * (site == "north") + 0.5 * rng.logistic(size=n) > 0.7
    marker[0], dose[0], is_ill[0] = 3.0, 2.5, False  # mislabelled
    columns = {"marker": 100 * 2**marker, "dose": 50 + 10 * dose, "site": site}
    columns |= {"idle": np.where(np.arange(n) < 9, np.nan, rng.normal(size=n)), "spare": rng.normal(size=n)}
    return pd.DataFrame(columns).assign(
        name=[f"P{i}" for i in range(n)], y=np.where(is_ill, "sick", "healthy")
    )


@pytest.fixture(scope="module")
def result(frame):
    settings = {"label": "y", "id": "name", "positive": "sick", "log": ("marker",), "folds": 3}
    return run(frame, Analysis(keep=3, refine=True, learning_curve=True, **settings)).with_whole_path()


def view_of(result, exploration=None):
    return answer_view(assess(result.analysis, exploration or result.exploration), result.dataset.ids)


def test_the_sentence_and_the_ranking_say_what_was_simulated(result):
    view, guess = view_of(result), f"{result.exploration.setup.baseline(ERROR):.1%} by always guessing"
    errors = view.readouts[1].values
    assert errors[2] == f"{result.assessment.estimate.value:.1%}"
    assert view.headlines[2] == "3 of the 5 features are enough to tell sick from healthy:"
    assert view.sentences[2].startswith(f"{errors[2]} error, against {guess}")
    assert view.headlines[0] == f"1 of the 5 features gives {errors[0]} error,"
    assert view.sentences[0].endswith(f"A list of 3 gets about {errors[2]}.")
    assert view.sentences[3] == f"which is not clearly better than {errors[2]} with 3."
    assert [tuple(row.cells) for row in view.cells[1].rows[2]] == [
        ("marker", "clear", "higher → sick"),
        ("dose", "clear", "middling → healthy"),
        ("site", "clear", "north → sick"),
    ]


def test_the_dots_are_a_named_sample_and_their_counts_are_the_curves(result):
    chart = view_of(result).cells[2].charts[0]
    healthy, wrong_healthy, sick, wrong_sick = chart.layers[1:]
    assert chart.note.startswith("A sample of 600 of 900 rows")
    wrong = sum(int(layer.text[2].split()[0]) for layer in (wrong_healthy, wrong_sick))
    assert wrong == round(900 * result.cv_error)
    scores = dict(zip(result.dataset.ids, result.assessment.cross_validated.scores[0, :, 0], strict=True))
    assert [np.sign(scores[hint.split()[1]]) for hint in sick.hints] == np.sign(sick.x[2]).tolist()
    assert np.mean(sick.x[2]) - np.mean(healthy.x[2]) > np.mean(sick.x[0]) - np.mean(healthy.x[0])


def test_the_radius_lies_in_its_band_and_a_far_baseline_cuts_the_axis(result):
    view = view_of(result)
    band, exact = view.cells[3].charts[0].figure["data"]
    assert (np.diff([band["y"][:4:-1], exact["y"], band["y"][:5]], axis=0) > -1e-6).all()
    axis, baseline = (
        view.cells[0].charts[0].figure["layout"]["yaxis"],
        result.exploration.setup.baseline(ERROR),
    )
    assert axis["ticktext"][-1] == f"{baseline:.1%}" and axis["tickvals"][-1] < axis["range"][1] < baseline


def test_a_path_that_is_still_arriving_claims_nothing_about_the_rest(result):
    whole = result.exploration
    for steps in (0, 1):
        view = view_of(
            result, replace(whole, points=whole.points[:2], folds=[f[:steps] for f in whole.folds])
        )
        assert view.sentences[1] == "Longer lists are still being tried. The error is still being measured."
        json.dumps(view.to_plain(), allow_nan=False)
    assert view.sentences[0].endswith("by always guessing the largest class.")


def test_noise_is_never_called_enough_and_a_wide_view_stays_small():
    view = view_of(run(noise(0, 40, 1000), Analysis(folds=2)).with_whole_path())
    assert not any("enough" in headline for headline in view.headlines)
    assert view.headlines[0].startswith("Nothing was found")
    assert len(json.dumps(view.to_plain())) < 200_000


def test_no_error_at_all_still_has_an_interval():
    frame = noise(0, 64, 2).assign(x0=lambda frame: frame.x0 + 30 * (frame.label == "b"))
    error = view_of(run(frame, Analysis(keep=1)).with_whole_path()).readouts[1]
    low, high = error.details[0].removeprefix("likely ").split(" to ")
    assert (error.values[0], low) == ("0.0%", "0.0%") and 5.7 <= float(high[:-1]) < 10  # Wilson's, widened


def test_features_are_in_the_tables_units_and_their_effects_add_up_to_the_score(frame, result):
    result = replace(result, analysis=result.analysis.replace(keep=5))
    features = features_of(result)
    by_name = {feature.name: feature for feature in features.shown}
    for name in ("marker", "dose", "idle"):
        np.testing.assert_allclose(by_name[name].values, frame[name], rtol=1e-7, atol=1e-8)
    assert by_name["site"].values.tolist() == frame.site.tolist()
    model = replace(result.model, pairs=())
    scores = model.scores(result.exploration.setup.preprocessor.transform(result.dataset.X))
    np.testing.assert_allclose(sum(feature.effects for feature in features.shown) + model.intercept, scores)
    about, *_, mistakes = features_section(result, features).blocks
    assert mistakes.rows[0][0] == "P0" and "600 of the 900 rows" in about.text
    area = roc_auc_score(frame.y == "sick", frame.marker)
    assert feature_facts(by_name["marker"], features).startswith(f"alone, AUC {area:.2f}")
    assert feature_facts(by_name["dose"], features).endswith("curved effect")


@pytest.mark.parametrize("kind", ["categories", "sparse", "products"])
def test_every_picture_is_a_valid_figure_with_three_classes(frame, kind):
    rows = frame.head(90).drop(columns=["name", "y"]).assign(label=["a", "b", "c"] * 30)
    settings = (
        {"degree": 2, "keep": 9} if kind == "products" else {"log": ("marker",), "keep": 5, "refine": True}
    )
    if kind == "sparse":
        rows = Table.from_sparse(sparse.random(90, 4, 0.4, "csr", random_state=0), np.arange(90) % 3)
        settings["log"] = "all"
    result = run(rows, Analysis(folds=2, **settings)).with_whole_path()
    features = features_of(result)
    assert sorted(feature.name for feature in features.shown) == result.selected
    figures = [feature_figure(feature, features) for feature in features.shown]
    figures += [heat_map_figure(features), any_two(features).figure]
    assert all(go.Figure(figure).data for figure in figures)
    assert len(view_of(result).cells[2].charts[0].layers) == 7


def test_the_samples_table_counts_levels_quartiles_and_blanks(frame, result):
    header, *rows = characteristics(result.dataset, ["dose", "site", "idle"])
    cells, sick = {row[0]: dict(zip(header, row, strict=True)) for row in rows}, frame[frame.y == "sick"]
    assert cells["dose"]["y: sick"].startswith(f"{sick.dose.median():.3g} ({sick.dose.quantile(0.25):.3g} to")
    assert cells["site: north"]["y: sick"].startswith(f"{(sick.site == 'north').sum()} (")
    assert (cells["idle"]["Missing"], cells["dose"]["Missing"]) == ("9 (1%)", "0")
    assert (
        missing_sentence(result.dataset)
        == "9 values are missing in all: in 1 of 5 features and 9 of 900 rows."
    )


def test_the_learning_curve_ends_on_the_models_error_and_reads_its_slope(result):
    rows, errors, _ = result.learning_curve.points(result.exploration, result.index, ERROR)
    assert rows.tolist() == [120, 240, 360, 480, 600]
    assert errors[0] > errors[-1] == result.cv_error
    falling, flat = (np.array([[50, 100], [error, 0.2], [0.02, 0.02]]) for error in (0.3, 0.21))
    assert learning_sentence(falling, ERROR).startswith("More rows would probably help")
    assert learning_sentence(flat, ERROR).startswith("There is no clear sign")


def test_a_yes_or_no_column_is_shown_by_its_answers_and_padded_numbers_get_a_note():
    rng = np.random.default_rng(0)
    smokes, insured = rng.random((2, 200)) < 0.5
    frame = pd.DataFrame(
        {
            "smokes": np.where(np.arange(200) < 5, None, np.where(smokes, "Yes", "No")),
            "insured": insured * 1.0,
            "visits": rng.choice(["01", "02", "10"], 200),
            "label": np.where(3.0 * smokes - 2 * insured + rng.normal(size=200) > 0.5, "sick", "well"),
        }
    )
    result = run(frame, Analysis(keep=2, refine=True, folds=2)).with_whole_path()
    levels = {f.name: set(f.values) for f in features_of(result).shown}
    assert levels == {"smokes": {"yes", "no", MISSING}, "insured": {"0", "1"}}
    ranked = view_of(result).cells[1].rows[1]
    assert [row.cells[2] for row in ranked] == ["yes → sick", "higher → well"]
    assert any(note.startswith("Read 'visits' as categories") for note in result.notes)
