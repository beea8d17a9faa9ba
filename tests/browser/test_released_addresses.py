from urllib.parse import parse_qsl, urlsplit

import pytest
from playwright.sync_api import expect

from tests.release.addresses import LINKS, PAGES


# The other pages are opened by their links below.
@pytest.mark.parametrize("path", sorted(set(PAGES) - {urlsplit(link).path for link in LINKS}))
def test_an_address_opens_its_page(path, page, server):
    page.goto(server.url + path)
    expect(page).to_have_title(f"{PAGES[path]} · SP-SVM Explorer")


@pytest.mark.parametrize("link", LINKS)
def test_every_value_of_a_link_is_taken_up(link, page, server):
    # The page rewrites the address from its own state, which drops what it does not know.
    page.goto(f"{server.url}{link}&unknown=1")
    page.wait_for_function("!location.search.includes('unknown=')")
    given, written = urlsplit(link), urlsplit(page.evaluate("location.href"))
    expect(page).to_have_title(f"{PAGES[given.path]} · SP-SVM Explorer")
    assert set(parse_qsl(given.query)) <= set(parse_qsl(written.query))
