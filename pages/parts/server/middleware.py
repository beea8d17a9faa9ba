"""What every request passes through."""

import secrets

from starlette.datastructures import MutableHeaders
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
