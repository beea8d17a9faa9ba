import pytest

from spsvm_core import InputError
from spsvm_core.documents import Format

THIRD = Format(
    "example",
    "example file",
    upgrades=(lambda old: {"sizes": [old["size"]]}, lambda old: old | {"unit": "cm"}),
)


@pytest.mark.parametrize(
    "stored",
    [{"version": 1, "size": 4}, {"version": 2, "sizes": [4]}, THIRD.header | {"sizes": [4], "unit": "cm"}],
)
def test_every_earlier_version_goes_through_the_upgrades_that_it_lacks(stored):
    assert THIRD.upgraded(stored) == {"sizes": [4], "unit": "cm"}


@pytest.mark.parametrize(
    ("version", "said"), [(4, "newer"), (0, "damaged"), ("1", "damaged"), (None, "damaged")]
)
def test_an_unknown_version_is_refused(version, said):
    with pytest.raises(InputError, match=said):
        THIRD.upgraded({"version": version})
