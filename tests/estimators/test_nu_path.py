import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from spsvm_core import L1SVC, InputError, NuSPSVC, nu_path
from tests.support.samples import sample


@pytest.mark.parametrize("norm", [1, 2])
@pytest.mark.parametrize("shape", [(80, 8, 2), (60, 6, 3), (20, 40, 2)])
def test_a_path_equals_separate_fits_in_the_order_given(shape, norm):
    X, y = sample(*shape)
    model = NuSPSVC(C=30, C_prime=10, norm=norm, fill=True)
    nus = [0.5, 0.0, 1.0, 0.25, 0.9]
    path = nu_path(model, X, y, nus)
    assert not hasattr(model, "coef_")
    assert_array_equal(path.nus, nus)
    for place, nu in enumerate(nus):
        model.set_params(nu=nu).fit(X, y)
        assert path.objectives[place] == pytest.approx(model.objective_, rel=1e-6)
        assert_array_equal(path.supports[place], model.get_support())
        if norm == 2:
            assert_allclose(path.full_coefs[place], model.full_coef_, atol=1e-3)


def test_the_default_grid_is_every_count():
    path = nu_path(NuSPSVC(), *sample(n_classes=3))
    assert_allclose(path.nus, np.arange(1, 9) / 8)
    assert path.full_coefs.shape == (8, 3, 8)
    assert path.full_intercepts.shape == (8, 3)
    assert (np.diff(path.objectives) > 0).all()


@pytest.mark.parametrize(("model", "nus"), [(L1SVC(), None), (NuSPSVC(), []), (NuSPSVC(), [0.5, 2])])
def test_bad_arguments(model, nus):
    with pytest.raises(InputError):
        nu_path(model, *sample(), nus)
