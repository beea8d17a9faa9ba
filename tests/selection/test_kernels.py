import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics.pairwise import pairwise_kernels

from spsvm_core.selection.radius.kernels import KERNELS, ProximityMap


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("form", [np.array, sparse.csr_matrix, sparse.csr_array])
def test_the_kernels_are_scikit_learn_s(kernel, form):
    rows, new = np.random.default_rng(0).normal(size=(2, 6, 4))
    expected = pairwise_kernels(new, rows, kernel, filter_params=True, degree=3, gamma=0.2, coef0=1)
    np.testing.assert_allclose(ProximityMap(kernel, 3, 0.2, 2.0, rows).transform(form(new)), 2 * expected)
