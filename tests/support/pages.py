"""The dashboard with no server and no browser: Streamlit's `AppTest`, with each job solved on the spot.

    def test_something(site):                    # the fixture of tests/pages
        tab = site.open("/validate?example=orange&folds=2")
        tab.click("Tune")
        assert "Your model is now" in tab.text

Each step runs the page to its end, and fails on a traceback. Controls are found by their labels.
"""

import json
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from html import unescape
from pathlib import Path
from secrets import token_hex
from types import SimpleNamespace
from unittest.mock import patch
from urllib.parse import parse_qsl, urlencode, urlsplit

from streamlit.components.v2.bidi_component.main import _make_trigger_id
from streamlit.components.v2.component_manager import BidiComponentManager
from streamlit.proto.WidgetStates_pb2 import WidgetState, WidgetStates
from streamlit.runtime import Runtime
from streamlit.runtime.caching.cache_resource_api import clear_session_cache
from streamlit.testing.v1 import AppTest
from streamlit.testing.v1.element_tree import Block, Widget
from streamlit.testing.v1.local_script_runner import LocalScriptRunner
from streamlit.testing.v1.util import patch_config_options
from streamlit.util import calc_hash

import app
from pages.parts.server.middleware import COOKIE
from pages.parts.workspace import jobs
from spsvm_core.errors import InputError
from spsvm_core.locations import FOLDER_VARIABLE
from spsvm_core.runtime.job import Job
from spsvm_core.runtime.plan import execute

PATIENCE_SECONDS = 600
_COMPONENTS = BidiComponentManager()  # the pages register each one once in a process
_RESULTS = {}  # by the plan's key, so that no test solves what another has


class InlinePool:
    """Stands in for the pool of workers. While `is_paused`, new jobs stay at their start."""

    def __init__(self):
        self.is_paused = False
        self.jobs = []  # all that were asked for

    def request(self, plan, owner):
        self.jobs.append(job := Job(plan))
        if self.is_paused:
            return job
        try:
            if plan.key not in _RESULTS:
                _RESULTS[plan.key] = execute(plan)
            job.finish(_RESULTS[plan.key])
        except InputError as error:
            job.state, job.error = "failed", str(error)
        return job

    def release(self, job, owner):
        if job.state == "running":
            job.state = "cancelled"

    def expect_work(self, after=0.0, is_heavy=False):
        pass


class Site:
    """One user's dashboard, which saves their analyses in `folder`."""

    def __init__(self, folder):
        self.folder, self.pool, self.tabs = folder, InlinePool(), []
        self._cookie = token_hex()

    def open(self, address="/", *, stranger=False):
        """A new tab in the user's browser, or in someone else's."""
        tab = Tab(self, token_hex() if stranger else self._cookie)
        self.tabs.append(tab)
        return tab.visit(address)

    def restart(self):
        """Closes the tabs, and leaves only what is on disk."""
        while self.tabs:
            self.tabs.pop().close()
        self._cookie = token_hex()


@contextmanager
def running_site(folder: Path) -> Iterator[Site]:
    site = Site(folder)
    with ExitStack() as stack:
        for change in (
            patch.dict("os.environ", {FOLDER_VARIABLE: str(folder)}),
            patch_config_options({"server.address": "127.0.0.1"}),
            patch.object(app, "prepare_landing", lambda: None),
            patch("pages.parts.explore.views.HEAD_START_SECONDS", 0),
            patch.object(app, "pool", lambda: site.pool),
            patch.object(jobs, "pool", lambda: site.pool),
        ):
            stack.enter_context(change)
        stack.callback(site.restart)
        yield site


def plain(markup):
    """Markdown or HTML as it reads on the page."""
    text = re.sub(r"(?s)<style>.*?</style>|(?<!\\)</?[a-z][^>]*>", " ", markup)
    text = re.sub(r"(?<!\\)\*\*|:material/\w+:|\u2060", "", text)
    return " ".join(unescape(re.sub(r"\\(.)", r"\1", text)).split())


class Tab:
    """A browser's tab. `app` is its `AppTest`, for whatever the methods here leave out."""

    def __init__(self, site, cookie):
        self.site, self._cookie, self._session = site, cookie, None

    # Moving about

    def visit(self, address):
        """As typing the address does: a new session, which finds the work that this browser left."""
        self.close()
        self._session, parts = token_hex(), urlsplit(address)
        self.app = AppTest(app.__file__, default_timeout=PATIENCE_SECONDS)
        self.app._bidi_component_manager = _COMPONENTS
        self.app._page_hash = calc_hash(parts.path.strip("/") or "explore")
        self.app.query_params = dict(parse_qsl(parts.query))
        return self.run()

    def refresh(self):
        return self.visit(self.address)

    def go_to(self, title):
        """By the sidebar."""
        self.app._page_hash, self.app.query_params = calc_hash(title.lower()), {}
        return self.run()

    def close(self):
        if self._session is not None:
            clear_session_cache(self._session)
        self._session = None

    def run(self, *changes):
        """Runs the page with the states of the widgets that changed, or the fragment that holds them."""
        tab, changed = self, {change.id for change in changes}
        widgets = (node for node in self.app if isinstance(node, Widget) and node.id in changed)
        fragment = next((widget._fragment_id for widget in widgets), "")

        class Runner(LocalScriptRunner):
            def __init__(self, *arguments, **keywords):
                super().__init__(*arguments, **keywords)
                self._script_entrypoint, self._session_id = app.main, tab._session
                tab._runtime = Runtime.instance()
                client = SimpleNamespace(cookies={COOKIE: tab._cookie})
                tab._runtime.get_client.return_value = SimpleNamespace(client_context=client)

            def script_stopped(self):
                self._script_thread.join(PATIENCE_SECONDS)  # AppTest would ask a thousand times a second
                return super().script_stopped()

        with patch("streamlit.testing.v1.app_test.LocalScriptRunner", Runner):
            self.app._run(WidgetStates(widgets=changes), fragment_id=fragment)
        faults = ["\n".join([*fault.stack_trace, fault.message]) for fault in self.app.exception]
        assert not faults, faults[0]
        return self

    # Reading

    @property
    def title(self):
        return self.app.session_state["page"]

    @property
    def query(self):
        return self.app.query_params

    @property
    def address(self):
        path = "/" if self.title == "Explore" else f"/{self.title.lower()}"
        return f"{path}?{urlencode(self.query)}" if self.query else path

    @property
    def workspace(self):
        return self.app.session_state["workspace"]

    @property
    def text(self):
        """Labels and prose, a line each, with what is folded away. Charts and tables are not in it."""
        lines = []
        for node in self.app:
            proto = node.proto.popover if node.type == "popover" else getattr(node, "proto", None)
            lines += [plain(getattr(proto, part, "")) for part in ("label", "body")]
            lines.append(getattr(proto, "code_text", ""))
        return "\n".join(filter(None, lines))

    def alerts(self, *kinds):
        """Of the kinds "error", "warning", "info", "success" and "toast"; all, unless some are named."""
        kinds = kinds or ("error", "warning", "info", "success", "toast")
        return [plain(node.proto.body) for node in self.app if node.type in kinds]

    def marked(self, test_id):
        """The text of the HTML element with this `data-testid`."""
        markup = "".join(node.value for node in self.app.html)
        start = re.search(rf"""<(\w+)[^>]*data-testid=["']{test_id}["'][^>]*>""", markup)
        assert start, f"Nothing is marked {test_id!r} in:\n{self.text}"
        depth = 0
        for tag in re.compile(rf"<(/?){start[1]}\b").finditer(markup, start.start()):
            depth += -1 if tag[1] else 1
            if depth == 0:
                break
        return plain(markup[start.end() : tag.start()])

    def controls(self, label):
        """Those with just this label, or else those whose labels hold it."""
        labelled = [(plain(node.label), node) for node in self.app if isinstance(node, Widget)]
        exact = [node for text, node in labelled if text == label]
        return exact or [node for text, node in labelled if label in text]

    def control(self, label, nth=0):
        found = self.controls(label)
        assert found, f"No control is labelled {label!r} in:\n{self.text}"
        return found[nth]

    def components(self, name):
        """What each of the page's own components is given, by its key."""
        return {node.key: _data_of(node) for node in self._components(name)}

    @property
    def charts(self):
        """The still charts' Plotly figures, by name."""
        charts = self.components("spsvm_chart").items()
        return {key.removeprefix("chart-"): json.loads(data["figure"]) for key, data in charts}

    @property
    def live(self):
        """The open dialog's live view, or else the page's, at the slider's step."""
        views = self._components("spsvm_live")
        assert views, f"There is no live view in:\n{self.text}"
        return LiveView(self, views[-1])

    def _components(self, name):
        return [node for node in self.app.get("bidi_component") if node.proto.component_name == name]

    # Acting

    def click(self, label, nth=0):
        """A button, or a box to tick."""
        control = self.control(label, nth)
        assert control.type in ("button", "checkbox", "toggle")
        is_box = control.type in ("checkbox", "toggle")
        return self.run(control.set_value(not control.value if is_box else True)._widget_state)

    def fill(self, label, value, nth=0):
        return self.run(self.control(label, nth).set_value(value)._widget_state)

    def choose(self, option, label=None):
        """An option as it is shown, of any radio, select box or row of buttons, or of the one labelled."""
        for control in self.app if label is None else self.controls(label):
            offered = control.options if control.type in ("radio", "selectbox", "button_group") else ()
            if shown := {plain(shown): shown for shown in offered}.get(option):
                assert not control.disabled
                if control.type == "button_group":
                    return self.run(WidgetState(id=control.id, string_array_value={"data": [shown]}))
                return self.run(WidgetState(id=control.id, string_value=shown))
        raise AssertionError(f"No control offers {option!r} in:\n{self.text}")

    def open(self, label):
        """A tab of the page, or a fold, whose content is made only while it is open."""
        for block in (node for node in self.app if isinstance(node, Block)):
            if block.type == "expander" and label in plain(block.label):
                return self.run(WidgetState(id=block.proto.id, bool_value=True))
            if block.type == "tab_container" and label in (tab.label for tab in block.children.values()):
                return self.run(WidgetState(id=block.proto.tab_container.id, string_value=label))
        raise AssertionError(f"No tab or fold is labelled {label!r} in:\n{self.text}")

    def drop(self, label, file, content=None):
        """Gives an upload box a path, or a name with its text or bytes."""
        data = Path(file).read_bytes() if content is None else content
        data = data.encode() if isinstance(data, str) else data
        box = next(box for box in self.app.file_uploader if label in box.label)
        return self.run(box.set_value((Path(file).name, data, "text/plain"))._widget_state)

    def upload(self, file, content=None):
        """Opens a table on Data: a path, or a name with its text, bytes or data frame."""
        content = content.to_csv(index=False) if hasattr(content, "to_csv") else content
        return self.go_to("Data").drop("Drop your table", file, content)

    def download(self, label):
        """The file's bytes."""
        button = next(node for node in self.controls(label) if node.type == "download_button")
        files = self._runtime.media_file_mgr
        with patch.object(Runtime, "_instance", self._runtime):
            address = button.proto.url or files.execute_deferred(button.proto.deferred_file_id)
        return files._storage.get_file(address.rpartition("/")[2]).content

    def edit_groups(self, action, **arguments):
        """As the editor on Groups asks: `edit_groups("create", members=["a", "b"], name="pair")`."""
        (editor,) = self._components("spsvm_group_editor")
        request = {"id": token_hex(4), "action": action, "arguments": arguments}
        outbox = {"address": _data_of(editor)["storage_key"], "requests": [request]}
        return self.run(WidgetState(id=editor.proto.id, json_value=json.dumps({"outbox": outbox})))


def _data_of(component):
    return json.loads(component.proto.json or component.proto.mixed.json or "null")


class LiveView:
    """`view` is the plain form of a `View`."""

    def __init__(self, tab, component):
        self._tab, self._id = tab, component.proto.id
        self.view, self.index = _data_of(component)["view"], _data_of(component)["index"]
        self.labels = self.view["slider"]["labels"]
        self.label = self.labels[self.index]

    def readout(self, test_id):
        return self._now(next(one for one in self.view["readouts"] if one["test_id"] == test_id)["values"])

    @property
    def sentence(self):
        return " ".join(
            self._now(self.view[part]) for part in ("headlines", "sentences") if self.view.get(part)
        )

    @property
    def rows(self):
        """The cells of each row of its first table."""
        table = next(cell for cell in (*self.view["cells"], *self.view.get("panels", ())) if "header" in cell)
        return [row["cells"] for row in self._now(table["rows"])]

    def move_to(self, index):
        """Lets the slider go at a step; -1 is the last."""
        position = {"index": index % len(self.labels), "sentAt": int(token_hex(4), 16)}
        return self._tab.run(WidgetState(id=self._id, json_value=json.dumps({"position": position})))

    def act(self, key, value=None):
        """Presses the button of one of its actions."""
        events = json.dumps([{"event": "action", "value": {"key": key, "value": value}}])
        return self._tab.run(WidgetState(id=_make_trigger_id(self._id, "events"), json_trigger_value=events))

    def _now(self, per_step):
        return per_step[min(self.index, len(per_step) - 1)]
