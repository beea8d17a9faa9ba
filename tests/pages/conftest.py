import pytest

from tests.support.pages import running_site


@pytest.fixture
def site(tmp_path):
    with running_site(tmp_path / "user") as running:
        yield running
