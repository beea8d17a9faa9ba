"""The server's workers, routes and middleware. Nothing in this folder knows of pages or workspaces."""

import threading
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import cache
from typing import Any

from starlette.middleware import Middleware
from starlette.routing import Route
from streamlit import delta_generator

from pages.parts.server.guard import Guard
from pages.parts.server.middleware import BrowserCookie
from pages.parts.server.routes import PLOTLY_PATH, plotly_script
from spsvm_core.runtime.pool import Pool


@cache
def pool() -> Pool:
    return Pool()


def app_arguments(warm_up: Callable[[], None]) -> dict[str, Any]:
    """For `st.App`. `warm_up` runs in the background as the server starts."""

    @asynccontextmanager
    async def lifespan(_: object) -> AsyncIterator[None]:
        # Or the first element resolves every loaded module's path, to learn that this is no Python prompt.
        delta_generator._use_warning_has_been_displayed = True
        pool()
        threading.Thread(target=warm_up, daemon=True).start()
        try:
            yield
        finally:
            pool().close()

    return {
        "lifespan": lifespan,
        "routes": [Route(f"/{{base:path}}{PLOTLY_PATH}", plotly_script)],
        "middleware": [Middleware(Guard), Middleware(BrowserCookie)],
    }
