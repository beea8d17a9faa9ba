"""Keeps other sites out of the server, and the server's pages away from other sites."""

import ipaddress
import logging
import socket
from contextlib import suppress
from functools import lru_cache
from urllib.parse import urlsplit

import streamlit as st
from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

# It names no host. Streamlit and Plotly make scripts, styles and images of their own as they run.
CONTENT_POLICY = (
    "default-src 'self' data: blob: 'unsafe-inline' 'unsafe-eval'; "
    "object-src 'none'; base-uri 'self'; form-action 'self'; frame-ancestors 'self'"
)


def _name_in(address: str) -> str:
    with suppress(ValueError):
        return urlsplit(address if "://" in address else f"//{address}").hostname or ""
    return ""


def _proxy_names() -> set[str]:
    """From `--allow-host`. They are kept in Streamlit's own option, since it must accept them too."""
    return {_name_in(origin) for origin in st.get_option("server.corsAllowedOrigins")} - {""}


def _is_our_name(name: str) -> bool:
    with suppress(ValueError):
        ipaddress.ip_address(name)
        return True  # another site can point its name at this machine, but cannot own its address
    listening = st.get_option("server.address") or "0.0.0.0"
    names = {"localhost", listening, st.get_option("browser.serverAddress"), *_proxy_names()}
    if listening in ("0.0.0.0", "::"):
        machine = socket.gethostname()
        names |= {machine, f"{machine.partition('.')[0]}.local"}
    return name in {own.lower() for own in names}


def _foreign_name(headers: Headers) -> str | None:
    host, origin = headers.get("host", ""), headers.get("origin")
    if not _is_our_name(_name_in(host)):
        return _name_in(host)
    # Streamlit would ask an outside service for this machine's address before refusing any other origin.
    if origin is None or origin in (f"http://{host}", f"https://{host}"):
        return None
    name = _name_in(origin)
    return None if origin.startswith(("http://", "https://")) and name in _proxy_names() else name


@lru_cache(maxsize=64)
def _refusal(name: str) -> str:
    """It is logged too, once, since a browser does not show why a connection was refused."""
    text = (
        f"SP-SVM Explorer refused a request under the name {name[:100]!r}. If that name is yours, such as "
        "a proxy's, start spsvm with --allow-host and the name."
    )
    logging.getLogger(__name__).warning(text)
    return text


class Guard:
    """Refuses a foreign Host or Origin, and gives every other response the content policy."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message)["content-security-policy"] = CONTENT_POLICY
            await send(message)

        answer = self._app
        if scope["type"] != "lifespan" and (name := _foreign_name(Headers(scope=scope))) is not None:
            text = _refusal(name)
            answer = PlainTextResponse(text, 403) if scope["type"] == "http" else WebSocketClose(1008)
        await answer(scope, receive, send_with_policy)
