import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

import spsvm_core as sp
from spsvm_core.preprocessing import preprocessor
from spsvm_core.preprocessing.encoding import Encoding
from spsvm_core.preprocessing.settings import Preprocessing


@pytest.fixture
def frame():
    rng = np.random.default_rng(0)
    shop, x = np.arange(500) % 100, rng.normal(size=500)
    label = np.where(x + 3 * (shop % 2) + rng.normal(size=500) > 1.5, "yes", "no")
    table = pd.DataFrame({"x": x, "shop": [f"s{i}" for i in shop], "label": label})
    table.loc[:5, "shop"], table.loc[4:9, "x"] = None, np.nan
    return table


@pytest.mark.parametrize("refining", [False, True])
def test_the_indicators_stay_sparse_and_differ_only_by_their_means(monkeypatch, frame, refining):
    X = frame.drop(columns="label")
    new = pd.concat([X, pd.DataFrame({"x": [0.0], "shop": ["unseen"]})])
    dense = sp.Preprocessor.for_analysis(X, Preprocessing(), refining=refining)
    monkeypatch.setattr(preprocessor, "MAX_CENTRED_INDICATORS", 0)
    compact = sp.Preprocessor.for_analysis(X, Preprocessing(), refining=refining)
    encoded = Encoding.from_dict(compact.encoding_.to_dict()).transform(new)
    assert sparse.issparse(encoded) and encoded.nnz < 3 * len(new)
    shift = (dense.offset_ - compact.offset_) / dense.scale_
    assert_allclose(encoded.toarray() - shift, dense.transform(new), atol=1e-12)
    assert not sparse.issparse(sp.Preprocessor().fit_transform(X))


# The search stops tuning a ridge once little is to be gained, so two routes end a little apart.
@pytest.mark.parametrize(("refine", "share"), [(False, 0), (True, 0.03)])
def test_the_model_is_the_same_and_can_be_saved(monkeypatch, frame, tmp_path, refine, share):
    analysis = sp.Analysis(label="label", keep=2, folds=2, refine=refine)
    sp.save_model(sp.run(frame, analysis), tmp_path / "dense.json")
    monkeypatch.setattr(preprocessor, "MAX_CENTRED_INDICATORS", 0)
    result = sp.run(frame, analysis)
    sp.save_model(result, tmp_path / "sparse.json")
    sp.save_report(result, tmp_path / "report.html")
    scores = [
        sp.load_model(tmp_path / f"{name}.json").decision_function(frame) for name in ("dense", "sparse")
    ]
    assert result.selected == ["shop", "x"]
    assert_allclose(*scores, atol=1e-4 + share * scores[0].std(), rtol=share)
