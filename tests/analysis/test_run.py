from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from distributed import LocalCluster
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline

from spsvm_core import Analysis, InputError, NuSPSVC, Preprocessor, radius_bounds, run
from spsvm_core.analysis.exploration import plan_exploration
from spsvm_core.analysis.setup import set_up
from spsvm_core.groups import Group, GroupSet
from spsvm_core.runtime.plan import execute
from spsvm_core.selection.registry import METHODS
from spsvm_core.tables import Table, make_dataset


def study(n=90, share=0.5, seed=0):
    rng = np.random.default_rng(seed)
    ill = np.arange(n) < share * n
    frame = pd.DataFrame(rng.normal(size=(n, 6)), columns=list("abcdef"))
    frame["b"] += 1.6 * ill
    frame["e"] = 100 * (frame["e"] - 1.6 * ill)
    frame.loc[::11, "a"] = np.nan
    return frame.assign(label=np.where(ill, "ill", "well"))


def explored(frame, analysis):
    dataset = make_dataset(Table.from_frame(frame), analysis.roles)
    return execute(plan_exploration(dataset, set_up(dataset, analysis)))


def test_the_error_is_that_of_a_pipeline_refitted_in_each_fold():
    frame = study()
    result = run(frame, Analysis(keep=3, norm=2, C=10, C_prime=10, refine=False))
    pipeline = make_pipeline(Preprocessor(), NuSPSVC(0.5, C=10, C_prime=10, fill=True, refit=True))
    X, y = frame.drop(columns="label"), frame["label"]
    predicted = cross_val_predict(pipeline, X, y, cv=result.exploration.setup.splits)
    assert result.cv_error == pytest.approx(np.mean(predicted != y))
    assert result.selected == X.columns[pipeline.fit(X, y)[-1].get_support()].tolist()
    assert {"b", "e"} < set(result.selected)


def test_a_fixed_budget_gives_the_step_that_the_slider_shows():
    whole, result = explored(study(), Analysis()), run(study(), Analysis(keep=4))
    assert (result.selected, result.cv_error) == (whole.selected_names(3), whole.curve.error()[3])


def test_a_fractional_nu_is_solved_as_given():
    result = run(study(), Analysis(nu=0.4))
    assert (result.nu, result.selected) == (pytest.approx(0.4), ["b", "e"])


def test_test_rows_reach_neither_the_model_nor_its_error():
    frame = study().assign(split=["train", "train", "test"] * 30)
    spoilt = frame.copy()
    spoilt.loc[frame["split"] == "test", list("abcdef")] *= -1000
    clean, other = (run(table, Analysis(keep=2)) for table in (frame, spoilt))
    assert clean.cv_error == other.cv_error
    np.testing.assert_array_equal(*(r.exploration.points[1].step.predictor.coef for r in (clean, other)))
    assert any("30 test rows are held out" in note for note in clean.notes)


def test_shuffling_the_columns_changes_nothing():
    frame = study().assign(site=list("xyz") * 30)
    analysis = Analysis(label="label", groups=GroupSet((Group("pair", ("b", "c")),)))
    first, second = (run(table, analysis).to_dict() for table in (frame, frame.iloc[:, ::-1]))
    assert first == second


def test_a_small_class_brings_balanced_weights_but_the_reported_error_stays_plain():
    result = run(study(120, share=0.15), Analysis(keep=2))
    confusion = result.exploration.curve.tallies[1].sum(axis=0)
    assert result.exploration.setup.measure(result.analysis.choice).key == "balanced"
    assert result.cv_error == pytest.approx(1 - np.trace(confusion) / 120)
    assert any("balanced error" in note for note in result.notes)


def test_the_radii_are_those_of_the_selected_and_of_the_weighted_columns():
    frame = study()
    X = Preprocessor().fit_transform(frame.drop(columns="label"))
    for point in explored(frame, Analysis()).points:
        columns, w = point.step.predictor.columns, point.step.predictor.coef[0]
        plain, weighted = radius_bounds(X[:, columns]).exact, radius_bounds(X[:, columns], w**2).exact
        assert point.radii.selected_product == pytest.approx(plain**2 * w @ w, rel=1e-5)
        assert point.radii.weighted_product == pytest.approx(weighted**2 * len(w), rel=1e-5)


def test_sparse_input_reaches_the_method_sparse(monkeypatch):
    method, seen = METHODS["nu-sp-svm"], []

    def spy(model, design, grid):
        seen.append(sparse.issparse(design.X))
        return method.path(model, design, grid)

    monkeypatch.setitem(METHODS, method.name, replace(method, path=spy))
    X = sparse.random(60, 300, 0.1, "lil", random_state=0)
    X[:30, 7] = 3.0
    assert run(Table.from_sparse(X, np.arange(60) < 30), Analysis(keep=1)).selected == ["x8"]
    assert seen and all(seen)


def test_an_uncertified_fit_is_a_warning_and_a_note(monkeypatch):
    method = METHODS["nu-sp-svm"]
    loose = replace(method, path=lambda *given: (replace(s, gap=0.02) for s in method.path(*given)))
    monkeypatch.setitem(METHODS, method.name, loose)
    with pytest.warns(ConvergenceWarning, match="could not be proved optimal"):
        assert "2.0e-02" in run(study(), Analysis(keep=1)).notes[-1]


def test_processes_and_a_dask_cluster_give_the_same_result():
    alone = run(study()).to_dict()
    assert run(study(), n_jobs=2).to_dict() == alone
    with LocalCluster(n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        assert run(study(), scheduler=cluster.scheduler_address).to_dict() == alone
        assert cluster.scheduler.n_tasks > 5


def test_a_dask_cluster_with_no_worker_is_refused(monkeypatch):
    monkeypatch.setattr("spsvm_core.runtime.plan.CONNECT_SECONDS", 2)
    with (
        LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None) as cluster,
        pytest.raises(InputError, match="No worker"),
    ):
        run(study(), scheduler=cluster.scheduler_address)


def test_nothing_to_choose_among_is_refused():
    with pytest.raises(InputError, match="always kept or excluded"):
        run(study(), Analysis(groups=GroupSet(always_keep=tuple("abcdef"))))
