"""What the server sends besides pages."""

import gzip
from functools import cache

import plotly
from starlette.requests import Request
from starlette.responses import Response

from spsvm_core.render.scripts import PLOTLY_JS

PLOTLY_PATH = f"spsvm/plotly-{plotly.__version__}.min.js"  # relative, so that it holds under a sub-path


@cache
def _packed_plotly() -> bytes:
    """Once, since packing it for each request holds up every page for a fifth of a second."""
    return gzip.compress(PLOTLY_JS.read_bytes(), 5)


def plotly_script(request: Request) -> Response:
    headers = {"cache-control": "public, max-age=31536000, immutable", "vary": "accept-encoding"}
    is_nearby = request.url.hostname in ("localhost", "127.0.0.1", "::1")  # then packing only costs time
    if is_nearby or "gzip" not in request.headers.get("accept-encoding", ""):
        headers["content-encoding"] = "identity"  # or Streamlit would pack it
        return Response(PLOTLY_JS.read_bytes(), media_type="text/javascript", headers=headers)
    return Response(
        _packed_plotly(), media_type="text/javascript", headers=headers | {"content-encoding": "gzip"}
    )
