"""The way back: the tab's recent work, and the analyses of this table that were saved before a restart."""

from dataclasses import replace

import streamlit as st

from pages.parts.widgets.controls import bound
from pages.parts.widgets.text import literal, page_heading
from pages.parts.workspace import links
from pages.parts.workspace.address import settings_of
from pages.parts.workspace.saved import Saved, SavedAnalyses
from pages.parts.workspace.state import Work, Workspace
from spsvm_core.analysis.settings import Analysis
from spsvm_core.wording import counted, quoted

MOST_SETTINGS_NAMED = 3
_BOOKKEEPING = ("chosen_by", "tuned", "norms")


def show_table_heading(workspace: Workspace, title: str, remark: str = "") -> None:
    """The first line of a page that works on the open table."""
    with st.container(key="table-heading", horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.html(page_heading(title, remark), width="content")
        show_recent_button(workspace)


def show_recent_button(workspace: Workspace) -> None:
    offers = offers_for(workspace)
    is_offering = bool(offers) and not workspace.has_own_settings()
    # A new key closes it once the table has changed.
    with (
        st.popover(
            "Restore saved work" if is_offering else "Recent",
            icon=":material/history:",
            type="primary" if is_offering else "tertiary",
            key=f"recent-{workspace.id}",
        ),
        st.container(key="recent-panel", gap="xsmall"),
    ):
        listed = [
            work.analysis
            for work in workspace.recent
            if work.table.fingerprint == workspace.table.fingerprint
        ]
        if offers := [saved for saved in offers if saved.analysis not in listed]:
            st.markdown("**Saved for this table**")
        for number, saved in enumerate(offers):
            _show_entry(workspace, _work_of(workspace, saved), f"Saved {_when(saved)}", f"saved-{number}")
        st.markdown("**Recent in this tab**")
        show_recent(workspace, "menu")
        if workspace.example is None:
            st.caption("The page's link never holds your own table. To share it, save a project on Export.")
        if workspace.store is not None:
            _show_saving(workspace, workspace.store)
    if workspace.example is not None and (left_out := links.left_out(workspace)):
        st.badge(
            f"Link omits your {'groups' if left_out == ['groups'] else 'settings'}",
            icon=":material/link_off:",
            color="orange",
            help=f"A link cannot hold these: {literal(', '.join(left_out))}. Whoever opens this one may see "
            "other numbers. To share all of it, save a project on the Export page.",
        )


def show_recent(workspace: Workspace, place: str, most: int | None = None) -> None:
    if not workspace.recent:
        st.caption("When you open another table, this one waits here with its groups and settings.")
    for work in workspace.recent[:most]:
        _show_entry(workspace, work, work.title, f"{place}-{work.id}")


def show_offer(workspace: Workspace) -> None:
    """The likeliest saved analysis, until the table has settings of its own."""
    if not workspace.has_own_settings() and (offers := offers_for(workspace)):
        with st.container(horizontal=True, vertical_alignment="center", key="data-warning-saved"):
            saved = offers[0]
            text = f"Your work on this table was saved {_when(saved)}: {summary_of(saved.analysis)}."
            st.info(literal(text), icon=":material/history:")
            st.button(
                "Restore it", type="primary", on_click=workspace.open, args=(_work_of(workspace, saved),)
            )


def offers_for(workspace: Workspace) -> list[Saved]:
    """Saved analyses of the open table other than the open one."""
    if (store := workspace.store) is None:
        return []
    table = workspace.table
    saved = workspace.memo(
        "saved", lambda: store.of_table(table, workspace.id), (store.is_on, store.count() > 0)
    )
    return [one for one in saved if one.analysis != workspace.analysis]


def _work_of(workspace: Workspace, saved: Saved) -> Work:
    return replace(workspace.copy(), analysis=saved.analysis)


def _when(saved: Saved) -> str:
    return f"on {saved.time.day} {saved.time:%B at %H:%M}"


def _show_entry(workspace: Workspace, work: Work, title: str, key: str) -> None:
    with st.container(key=f"recent-entry-{key}", gap=None):
        st.button(
            literal(title),
            key=f"recent-open-{key}",
            type="tertiary",
            icon=":material/undo:",
            on_click=workspace.open,
            args=(work,),
        )
        st.caption(literal(f"{counted(work.table.n_rows, 'row')}, {summary_of(work.analysis)}"))


def summary_of(analysis: Analysis) -> str:
    """Enough to tell two analyses of one table apart."""
    usual, groups = settings_of(Analysis()), analysis.groups
    parts = [counted(len(groups.groups), "group")] * bool(groups.groups)
    if marked := len(groups.always_keep) + len(groups.excluded):
        parts.append(counted(marked, "marked column"))
    changed = {
        n: value for n, value in settings_of(analysis).items() if value != usual[n] and n not in _BOOKKEEPING
    }
    if keep := changed.pop("keep", None):
        parts.append(f"budget {keep:,}")
    if ignored := changed.pop("ignored", None):
        parts.append(f"{counted(len(ignored), 'column')} ignored")
    parts += [_setting_text(*setting) for setting in list(changed.items())[:MOST_SETTINGS_NAMED]]
    if (more := len(changed) - MOST_SETTINGS_NAMED) > 0:
        parts.append(counted(more, "more setting"))
    return ", ".join(parts) or "default settings"


def _setting_text(name: str, value: object) -> str:
    title = "C′" if name == "C_prime" else name.replace("_", " ")
    if isinstance(value, bool):
        return f"{title} {'on' if value else 'off'}"
    if isinstance(value, str):
        return f"{'predicting' if name == 'label' else title} {quoted(value, 30)}"
    return f"{title} {value:.4g}" if isinstance(value, int | float) else f"{title} set"


def _show_saving(workspace: Workspace, store: SavedAnalyses) -> None:
    def switch(on: bool) -> None:
        store.switch(on)
        workspace.saved_as = None

    st.toggle("Save my analyses on this computer", **bound("recent-saving", store.is_on, switch))
    st.caption(
        "Roles, groups and settings are saved, never rows, and offered when you open the same table again. "
        f"They are in {literal(store.folder)}."
    )
    if store.error:
        st.warning(literal(store.error), icon=":material/warning:")
    if count := store.count():
        st.button(f"Delete {counted(count, 'saved analysis', 'saved analyses')}", on_click=store.clear)
