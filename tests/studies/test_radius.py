import json

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.svm import SVC

from spsvm_core import Analysis, InputError
from spsvm_core.analysis.setup import set_up
from spsvm_core.cli.main import main
from spsvm_core.groups import GroupSet
from spsvm_core.render.radius.ball import ball_view
from spsvm_core.render.radius.bounds import dimensions_view
from spsvm_core.render.radius.trade import trade_view
from spsvm_core.runtime.plan import execute
from spsvm_core.studies import radius as study
from spsvm_core.tables import Table, make_dataset
from spsvm_core.tasks.classification import ERROR


def frame(n=40):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.standard_normal((n, 3)), columns=["z", "a", "noise"])
    label = np.where(table["z"] + 0.6 * table["a"] > 0, "yes", "no")
    return table.assign(
        twin=table["z"] + 0.01 * rng.standard_normal(n), colour=rng.choice(["r", "g", "b"], n), label=label
    )


def dataset(n=40):
    return make_dataset(Table.from_frame(frame(n)))


def layer(chart, name):
    return next(one for one in chart.layers if one.name == name)


def test_the_columns_first_offered_are_numeric_telling_and_unlike():
    data = dataset(200)
    columns = study.drawable_columns(data, set_up(data, Analysis()))
    assert sorted(columns) == ["a", "noise", "twin", "z"]
    assert columns[0] in ("z", "twin")
    assert columns[1] == "a"


def test_a_sparse_table_with_a_column_left_out_gives_the_right_plane():
    X = sparse.random(30, 5, density=0.6, random_state=0, format="csr")
    data = make_dataset(Table.from_sparse(X, np.arange(30) % 2))
    setup = set_up(data, Analysis(groups=GroupSet(excluded=data.columns[:1]), scaling="none"))
    plane = study.plane_of(data, setup, (data.columns[3], data.columns[1]))
    assert plane.points == pytest.approx(X.toarray()[:, [3, 1]])


def test_every_drawn_row_lies_in_the_circle_and_the_lens_at_every_share():
    data = dataset()
    plane = study.plane_of(data, set_up(data, Analysis()), ("z", "a"))
    balls = study.balls_by_share(plane)
    chart = ball_view(plane, study.SHARES, balls, balls[0], 2).cells[0].charts[0]
    assert chart.figure["layout"]["yaxis"]["scaleanchor"] == "x"
    for step, ball in enumerate(balls):
        points, circle, lens, ends = (
            np.vstack([np.column_stack([layer(chart, n).x[step], layer(chart, n).y[step]]) for n in names])
            for names in (("yes", "no"), ["Exact ball"], ["Its lens"], ["Farthest pair"])
        )
        assert np.linalg.norm(circle - ball.center, axis=1) == pytest.approx(ball.exact)
        assert np.linalg.norm(points - ball.center, axis=1).max() == pytest.approx(ball.exact)
        from_ends = [np.linalg.norm(shape[:, None] - ends, axis=2).max(axis=1) for shape in (points, lens)]
        assert from_ends[0].max() == pytest.approx(2 * ball.half_diameter)
        assert from_ends[1] == pytest.approx(2 * ball.half_diameter)


def test_the_simplex_first_breaks_the_claim_at_14_dimensions():
    steps = study.dimension_steps(1, 20)
    view = dimensions_view(steps, execute(study.plan_bounds_by_dimension("simplex", 0, steps, 0)), True)
    assert view.slider.labels[view.slider.marks["The claim first fails"]] == "14 dimensions"
    assert ["fails" in sentence for sentence in view.sentences] == list(steps >= 14)


def test_the_trade_view_marks_the_least_product_and_draws_the_boundary_on_the_chosen_axes():
    trial = study.set_up_trial(dataset(90), Analysis(method="r-svm-plus-mu", folds=2), ("z", "a"), 40)
    path, plain = execute(study.plan_trial(trial))
    assert len(trial.setup.train) == 40
    svm = SVC(kernel="linear", tol=1e-9).fit(trial.plane.points[:, ::-1], trial.plane.y)
    assert plain.points[0].step.predictor.coef == pytest.approx(svm.coef_, abs=1e-3)

    view = trade_view(path, plain, ERROR, trial.plane)
    products = [point.radii.weighted_product for point in path.points]
    assert view.slider.marks["□ Least product"] == np.argmin(products)
    boundary = layer(view.cells[2].charts[0], "Boundary")
    on_it = np.column_stack([boundary.y[0], boundary.x[0]])  # the design is in order of name
    assert path.points[0].step.predictor.scores(on_it[np.isfinite(on_it[:, 0])]) == pytest.approx(0, abs=1e-9)
    json.dumps(view.to_plain(), allow_nan=False)


@pytest.mark.parametrize("method", ["r-svm-plus-mu", "r-svm-plus"])
def test_a_soft_ball_is_named_and_drawn_with_the_rows_that_it_leaves_out(method):
    analysis = Analysis(method=method, radius="exact", outlier_fraction=0.1, folds=2)
    trial = study.set_up_trial(dataset(), analysis, ("z", "a"), 40)
    path, plain = execute(study.plan_trial(trial))
    view = trade_view(path, plain, ERROR, trial.plane, ids=trial.dataset.ids)
    (ball,), listed = path.points[0].step.soft_balls, view.panels[0].rows[0]

    def squares(across, up):  # the design is in order of name
        return (np.column_stack([up, across]) - ball.center) ** 2 @ ball.mu / ball.r

    outside = np.flatnonzero(squares(*trial.plane.points.T) > 1.005)
    assert 0 < len(outside) <= 4 and {row.cells[0] for row in listed} == set(trial.dataset.ids[outside])
    assert f"leaves out {len(outside)} of 40 rows" in view.sentences[0]
    rim, ringed = (layer(view.cells[2].charts[0], name) for name in ("Soft ball", "Outside it"))
    assert np.nanmax(np.abs(squares(rim.x[0], rim.y[0]) - 1)) < 0.01 and len(ringed.x[0]) == len(outside)
    hard, soft = (trace["y"][0] for trace in view.cells[3].charts[0].figure["data"][:2])
    assert soft == pytest.approx(np.sqrt(ball.r / ball.mu.sum())) and soft < hard


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"method": "r-svm", "kernel": "rbf"}, "no kernel form"),
        ({"method": "r-svm-plus-mu", "groups": GroupSet(always_keep=("a",))}, "cannot be made to keep"),
    ],
)
def test_what_a_model_cannot_do_is_refused_before_any_fit(settings, cause):
    with pytest.raises(InputError, match=cause):
        set_up(dataset(), Analysis(**settings))


@pytest.mark.parametrize(
    ("method", "kernel"), [("r-svm", None), ("r-svm-plus-mu", None), ("r-svm-plus", "poly"), ("rmm", "rbf")]
)
def test_the_command_fits_saves_and_predicts(method, kernel, tmp_path, capsys):
    data, settings, model, out = (str(tmp_path / n) for n in ("t.csv", "s.json", "m.json", "p.csv"))
    frame().to_csv(data, index=False)
    (tmp_path / "s.json").write_text(Analysis(folds=2, kernel=kernel).to_json())
    main(["fit", data, "--method", method, "--settings", settings, "--model", model, "--json"])
    result = json.loads(capsys.readouterr().out)
    assert result["duality_gap"] <= 1e-6
    assert {"z", "twin"} & set(result["selected"])
    main(["predict", model, data, "-o", out])
    assert (pd.read_csv(out)["prediction"] == frame()["label"]).mean() > 0.8
