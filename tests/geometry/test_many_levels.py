import numpy as np
import pytest
from scipy import sparse

from spsvm_core import radius_bounds
from spsvm_core.geometry import ball


@pytest.mark.filterwarnings("error")
def test_a_ball_that_every_level_touches_needs_no_large_qp(monkeypatch):
    rng = np.random.default_rng(0)
    X = sparse.hstack(
        [sparse.identity(80, format="csr")[np.arange(240) % 80], 0.03 * rng.normal(size=(240, 2))]
    )
    expected, sizes, solve = radius_bounds(X.toarray()).exact, [], ball._core_weights
    monkeypatch.setattr(ball, "_LARGEST_SPARSE_CORE", 20)
    monkeypatch.setattr(ball, "_core_weights", lambda gram: sizes.append(len(gram)) or solve(gram))
    found = radius_bounds(X)
    assert found.exact == pytest.approx(expected, rel=1e-6)
    assert max(sizes) <= 20 < len(found.support)
