from urllib.parse import parse_qsl, urlsplit

import pytest

from tests.release.addresses import LINKS, PAGES


@pytest.mark.parametrize("path", PAGES)
def test_an_address_opens_its_page(path, site):
    site.pool.is_paused = path != "/learn"  # which waits for its lesson
    assert site.open(path).title == PAGES[path]


@pytest.mark.parametrize("link", LINKS)
def test_every_value_of_a_link_is_taken_up(link, site):
    given = urlsplit(link)
    site.pool.is_paused = given.path != "/learn"
    # The page rewrites the address from its own state, which drops what it does not know.
    tab = site.open(f"{link}&unknown=1")
    assert tab.title == PAGES[given.path] and "unknown" not in tab.query
    assert set(parse_qsl(given.query)) <= tab.query.items()
