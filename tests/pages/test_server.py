"""The middleware around Streamlit's own routes, in process: nothing here opens a socket."""

import asyncio
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from unittest.mock import MagicMock, Mock

import pytest
import streamlit
from starlette.applications import Starlette
from starlette.datastructures import Headers
from streamlit import config, net_util
from streamlit.testing.v1.util import patch_config_options
from streamlit.web.server.starlette.starlette_static_routes import create_streamlit_static_assets_routes
from streamlit.web.server.starlette.starlette_websocket import create_websocket_routes

from pages.parts.server.application import app_arguments
from pages.parts.server.middleware import COOKIE
from pages.parts.server.routes import PLOTLY_PATH

LOCAL = "127.0.0.1:8501"


class Answered(BaseException):
    pass


@pytest.fixture(autouse=True)
def lookups(monkeypatch):
    """Stands in for Streamlit's questions about this machine's addresses, which no test may provoke."""
    asked = Mock(return_value=None)
    monkeypatch.setattr(net_util, "get_internal_ip", asked)
    monkeypatch.setattr(net_util, "get_external_ip", asked)
    monkeypatch.setattr(streamlit, "get_option", lambda name: config.get_option(name))
    with listening_on("127.0.0.1"):
        yield asked
    asked.assert_not_called()


def listening_on(address, *proxies):
    return patch_config_options({"server.address": address, "server.corsAllowedOrigins": list(proxies)})


def first_answer(kind, path, headers, guarded=True):
    ours, answers = app_arguments(Mock()), []
    routes = [*create_websocket_routes(MagicMock(), ""), *create_streamlit_static_assets_routes("")]
    app = Starlette(routes=[*ours["routes"], *routes], middleware=ours["middleware"] if guarded else [])
    raw = Headers({name.replace("_", "-"): value for name, value in headers.items()}).raw
    scope = {"type": kind, "method": "GET", "path": path, "query_string": b"", "headers": raw}

    async def receive():
        return {"type": "websocket.connect"}

    async def send(message):
        answers.append(message)
        raise Answered

    # In a thread of its own: after a browser test, Playwright's event loop runs in this one.
    with suppress(Answered), ThreadPoolExecutor(1) as thread:
        thread.submit(asyncio.run, app(scope | {"asgi": {"spec_version": "2.4"}}, receive, send)).result()
    return answers[0]


def get(path="/", host=LOCAL, **headers):
    answer = first_answer("http", path, {"host": host, **headers})
    return answer["status"], Headers(raw=answer["headers"])


def connects(host, origin, guarded=True):
    answer = first_answer("websocket", "/_stcore/stream", {"host": host, "origin": origin}, guarded)
    return answer["type"] == "websocket.accept"


def test_unguarded_streamlit_admits_any_host_and_looks_itself_up(lookups):
    assert connects("other.test", "http://other.test", guarded=False)
    assert not connects(LOCAL, "http://other.test", guarded=False)
    assert lookups.call_count == 2
    lookups.reset_mock()


@pytest.mark.parametrize("address", ["127.0.0.1", "0.0.0.0"])
@pytest.mark.parametrize("host", ["other.test:8501", "localhost.other.test", "127.0.0.1.other.test", "[", ""])
def test_a_foreign_host_is_refused(address, host):
    with listening_on(address):
        assert get(host=host)[0] == 403 and not connects(host, f"http://{host}")


@pytest.mark.parametrize(
    "origin", ["http://other.test", "http://192.0.2.7:8501", "http://127.0.0.1:3000", "null", "", "http://["]
)
def test_a_foreign_origin_is_refused_before_streamlit_sees_it(origin):
    assert get(origin=origin)[0] == 403 and not connects(LOCAL, origin)


@pytest.mark.parametrize("host", [LOCAL, "localhost:9000", "[::1]:8501", "192.0.2.7:8501"])
def test_a_class_reaches_the_server_by_any_of_its_addresses(host):
    with listening_on("0.0.0.0"):
        assert get(host=host)[0] == 200 and connects(host, f"http://{host}")


def test_the_machines_name_serves_only_when_others_are_invited(monkeypatch):
    monkeypatch.setattr(socket, "gethostname", lambda: "Lectern")
    assert get(host="lectern:8501")[0] == 403
    with listening_on("0.0.0.0"):
        assert get(host="lectern:8501")[0] == get(host="lectern.local:8501")[0] == 200


@pytest.mark.parametrize("host", [LOCAL, "proxy.test"])
def test_a_named_proxy_is_admitted_whichever_host_it_passes_on(host):
    assert not connects(host, "https://proxy.test:8443")
    with listening_on("127.0.0.1", "https://proxy.test"):
        assert get(host=host)[0] == 200 and connects(host, "https://proxy.test:8443")
        assert not connects(host, "https://other.test")


def test_the_policy_lets_a_page_fetch_from_no_other_host():
    _, fresh = get(accept="text/html")
    for headers in (fresh, get(if_none_match=fresh["etag"])[1], get("/learn")[1]):
        rules = {name: rest for name, *rest in map(str.split, headers["content-security-policy"].split(";"))}
        assert "'self'" in rules["default-src"] and rules["frame-ancestors"] == ["'self'"]
        sources = {source for rest in rules.values() for source in rest}
        assert all(source.startswith("'") or source in ("data:", "blob:") for source in sources)


def test_a_returning_browser_gets_a_cookie_with_its_304():
    _, fresh = get(accept="text/html")
    status, returning = get(accept="text/html", if_none_match=fresh["etag"])
    assert status == 304 and returning["set-cookie"].startswith(f"{COOKIE}=")
    assert "set-cookie" not in get(accept="text/html", cookie=f"{COOKIE}=mine")[1]
    assert "set-cookie" not in get(f"/{PLOTLY_PATH}")[1]  # which a shared cache may keep


@pytest.mark.parametrize("base", ["/", "/tools/spsvm/"])
def test_plotly_is_served_under_any_base_path(base):
    assert get(base + PLOTLY_PATH)[1]["content-type"].startswith("text/javascript")


def test_plotly_is_packed_only_for_another_computer():
    def encoding(host):
        return get(f"/{PLOTLY_PATH}", host, accept_encoding="gzip")[1]["content-encoding"]

    with listening_on("127.0.0.1", "https://spsvm.example.org"):
        assert (encoding(LOCAL), encoding("spsvm.example.org")) == ("identity", "gzip")
