"""`spsvm [FILE]`: start the dashboard."""

import argparse
import os
import re
import socket
import subprocess
import sys
import time
import webbrowser
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from spsvm_core.errors import InputError
from spsvm_core.locations import APP_DIR, START_FILE_VARIABLE

FIRST_PORT = 8501
PORTS_TO_TRY = 100
# Arrow's own allocator, and glibc's for each thread, would hold on to memory that an idle server has freed.
_LEAN = {"ARROW_DEFAULT_MEMORY_POOL": "system", "MALLOC_ARENA_MAX": "2"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", nargs="?", metavar="FILE", help="a table or project to open in place of the example"
    )
    parser.add_argument(
        "--host", default="127.0.0.1", help="the address to listen on (default: this machine only)"
    )
    parser.add_argument(
        "--allow-host",
        action="append",
        default=[],
        type=_host_name,
        metavar="NAME",
        help="another name by which browsers reach the dashboard, such as a proxy's; may be repeated",
    )
    parser.add_argument("--port", type=int, help=f"default: the first free one from {FIRST_PORT}")
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")


def _host_name(text: str) -> str:
    """From a name, or from a whole address."""
    with suppress(ValueError):
        name = (urlsplit(text if "://" in text else f"//{text}").hostname or "").encode("idna").decode()
        if re.fullmatch(r"[\w.-]+", name):
            return name
    raise argparse.ArgumentTypeError(f"{text!r} is not a host's name, such as spsvm.example.org")


def execute(args: argparse.Namespace) -> None:
    environment = _LEAN | {name: value for name, value in os.environ.items() if name != START_FILE_VARIABLE}
    if args.file is not None:
        if not Path(args.file).is_file():
            raise InputError(f"There is no file or command {args.file!r}. See 'spsvm --help'.")
        environment[START_FILE_VARIABLE] = str(Path(args.file).resolve())
    port = _free_port(args.host, args.port)
    reachable = "localhost" if args.host in ("0.0.0.0", "::") else args.host
    # With a browser address given, Streamlit does not ask a public service for this machine's own.
    options = {"server.address": args.host, "server.port": port, "browser.serverAddress": reachable}
    python = [sys.executable, "-P"]  # which imports nothing from the user's folder
    command = [*python, "-m", "streamlit", "run", str(APP_DIR / "app.py"), "--server.headless=true"]
    command += [f"--{name}={value}" for name, value in options.items()]
    command += [f"--server.corsAllowedOrigins=https://{name}" for name in args.allow_host]
    if not args.no_browser:
        opener = "from spsvm_core.cli.serve import open_when_ready as o; import sys; o(*sys.argv[1:])"
        # Silent, since Ctrl-C reaches it too.
        subprocess.Popen([*python, "-c", opener, reachable, str(port)], stderr=subprocess.DEVNULL)
    if os.name == "nt":
        raise SystemExit(subprocess.call(command, env=environment))
    os.execve(sys.executable, command, environment)  # so that signals reach the server itself


def _free_port(host: str, asked: int | None) -> int:
    if asked is not None and not 0 < asked < 2**16:
        raise InputError(f"The port must be between 1 and 65535, not {asked}.")
    for port in range(FIRST_PORT, FIRST_PORT + PORTS_TO_TRY) if asked is None else [asked]:
        try:
            family = socket.AF_INET6 if ":" in host else socket.AF_INET
            socket.create_server((host, port), family=family).close()
        except OSError as error:
            cause = error.strerror
        else:
            return port
    raise InputError(f"Cannot listen on {host}, port {port}: {cause}. Choose another --host or --port.")


def open_when_ready(host: str, port: str) -> None:
    for _ in range(300):
        try:
            socket.create_connection((host, int(port)), timeout=1).close()
        except OSError:
            time.sleep(0.2)
        else:
            webbrowser.open(f"http://{f'[{host}]' if ':' in host else host}:{port}")
            return
