"""What every request passes through."""

import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from pages.parts.server.routes import PLOTLY_PATH

COOKIE = "spsvm_browser"


class BrowserCookie:
    """Names each browser at random, so that a refreshed page can find its work again."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or COOKIE in Request(scope).cookies:
            await self._app(scope, receive, send)
            return

        # Told by the request, since the 304 that a returning browser gets does not say what it stands for.
        wants_page = "text/html" in Headers(scope=scope).get("accept", "")
        # A page that came from the browser's cache still asks for this before it connects.
        is_starting = scope["path"].endswith("/_stcore/host-config")

        async def send_with_cookie(message: Message) -> None:
            if message["type"] == "http.response.start" and (wants_page or is_starting):
                headers, name = MutableHeaders(scope=message), secrets.token_hex(24)
                headers.append("set-cookie", f"{COOKIE}={name}; Path=/; HttpOnly; SameSite=Lax")
                if wants_page:  # a new browser lacks Plotly too, and can fetch it while Streamlit starts
                    headers.append("link", f"<{PLOTLY_PATH}>; rel=preload; as=script")
            await send(message)

        await self._app(scope, receive, send_with_cookie)
