"""What the server does besides running pages: its workers, Plotly's script and the browser's cookie."""

import gzip
import secrets
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache
from typing import Any

import plotly
from starlette.datastructures import MutableHeaders
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from spsvm_core.execution.pool import Pool
from spsvm_core.plots.live import PLOTLY_JS

COOKIE = "spsvm_browser"
PLOTLY_PATH = f"/spsvm/plotly-{plotly.__version__}.min.js"


@cache
def pool() -> Pool:
    return Pool()


class _BrowserCookie:
    """Names each browser at random, so that a refreshed page can find its work again."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or COOKIE in Request(scope).cookies:
            await self._app(scope, receive, send)
            return

        async def send_with_cookie(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                if headers.get("content-type", "").startswith("text/html"):
                    headers.append(
                        "set-cookie", f"{COOKIE}={secrets.token_hex(24)}; Path=/; HttpOnly; SameSite=Lax"
                    )
                    # A new browser lacks Plotly too, and can fetch it while Streamlit starts.
                    headers.append("link", f"<{PLOTLY_PATH}>; rel=preload; as=script")
            await send(message)

        await self._app(scope, receive, send_with_cookie)


@cache
def _packed_plotly() -> bytes:
    """Once, since packing it for each request holds up every page for a fifth of a second."""
    return gzip.compress(PLOTLY_JS.read_bytes(), 5)


def _plotly_script(request: Request) -> Response:
    headers = {"cache-control": "public, max-age=31536000, immutable", "vary": "accept-encoding"}
    if "gzip" not in request.headers.get("accept-encoding", ""):
        return FileResponse(PLOTLY_JS, media_type="text/javascript", headers=headers)
    return Response(
        _packed_plotly(), media_type="text/javascript", headers=headers | {"content-encoding": "gzip"}
    )


def _prepare_landing_page() -> None:
    from pages.parts.workspace.exploration import exploration_request
    from pages.parts.workspace.state import Workspace

    pool().request(*exploration_request(Workspace.at_start()), owner="server")
    _packed_plotly()


@asynccontextmanager
async def _lifespan(_: object) -> AsyncIterator[None]:
    pool()
    threading.Thread(target=_prepare_landing_page, daemon=True).start()
    try:
        yield
    finally:
        pool().close()


def app_arguments() -> dict[str, Any]:
    return {
        "lifespan": _lifespan,
        "routes": [Route(PLOTLY_PATH, _plotly_script)],
        "middleware": [Middleware(_BrowserCookie)],
    }
