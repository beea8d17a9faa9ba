"""The way back: the tab's recent work, and the analyses of this table that were saved before a restart."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial
from typing import Any

import streamlit as st

from pages.parts.widgets.controls import bound
from pages.parts.widgets.text import literal, page_heading
from pages.parts.workspace import links
from pages.parts.workspace.address import settings_of
from pages.parts.workspace.files import Files
from pages.parts.workspace.saved import Saved, SavedAnalyses
from pages.parts.workspace.state import Workspace
from spsvm_core.analysis.settings import Analysis
from spsvm_core.errors import InputError
from spsvm_core.groups.money import amount
from spsvm_core.selection.registry import METHODS
from spsvm_core.tables.roles import roles_within
from spsvm_core.wording import counted, quoted

REMINDED_FOR = timedelta(days=1)
MOST_SETTINGS_NAMED = 4
_BOOKKEEPING = ("chosen_by", "prespecified", "picked_from", "tuned", "changed_since", "norms")
# The most telling first. Other settings are only counted.
_PHRASES: dict[str, Callable[[Any], str]] = {
    "label": lambda name: f"predicting {quoted(name, 30)}",
    "panel": lambda names: f"your own panel of {len(names):,}",
    "keep": lambda count: f"budget {count:,}",
    "spend": lambda money: f"spending {amount(money)}",
    "ignored": lambda names: f"{counted(len(names), 'column')} ignored",
    "dropped": lambda classes: f"{counted(len(classes), 'class', 'classes')} left out",
    "merged": lambda _: "classes merged",
    "method": lambda name: METHODS[name].title if name in METHODS else quoted(name),
    "refine": lambda _: "not refined",
    "tune": lambda _: "tuned",
    "norm": lambda norm: f"{norm}-norm",
    "C": lambda cost: f"C = {cost:.4g}",
    "folds": lambda count: f"{count} folds",
    "seed": lambda seed: f"seed {seed}",
}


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
        listed = [(work.table.fingerprint, work.analysis) for work in workspace.recent]
        if offers := [saved for saved in offers if (saved.checksum, saved.analysis) not in listed]:
            st.markdown("**Saved for this table**")
        for number, saved in enumerate(offers):
            reopen = partial(restore, workspace, saved)
            _show_entry(f"Saved {_when(saved)}", _about(workspace, saved), reopen, f"saved-{number}")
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
        about = f"{counted(work.table.n_rows, 'row')}, {summary_of(work.analysis)}"
        _show_entry(work.title, about, partial(workspace.open, work), f"{place}-{work.id}")


def show_offer(workspace: Workspace) -> None:
    """The likeliest saved analysis, until the table has settings of its own."""
    if not workspace.has_own_settings() and (offers := offers_for(workspace)):
        with st.container(horizontal=True, vertical_alignment="center", key="data-warning-saved"):
            saved = offers[0]
            text = f"Your work on this table was saved {_when(saved)}: {_about(workspace, saved)}."
            st.info(literal(text), icon=":material/history:")
            st.button("Restore it", type="primary", on_click=restore, args=(workspace, saved))


def remind_of_saved_work(workspace: Workspace) -> None:
    """No table outlasts a restart, so a page that is refreshed after one shows an example."""
    is_fresh = not (workspace.is_seen or links.incoming() or workspace.is_users_own())
    saved = workspace.store.latest() if is_fresh and workspace.store else None
    if saved and "source" in saved.file_names and datetime.now() - saved.time < REMINDED_FOR:
        note = f"Your work on {quoted(saved.file_names['source'])} is saved. Upload it on Data to carry on."
        st.toast(literal(note), icon=":material/history:", duration="long")


def offers_for(workspace: Workspace) -> list[Saved]:
    """Saved work on the open table's file, however that was read, other than the open work."""
    if (store := workspace.store) is None:
        return []
    find = partial(store.of_table, workspace.table, workspace.files, workspace.id)
    offers: dict[tuple[str, Analysis], Saved] = {}
    for saved in workspace.memo("saved", find, (store.is_on, store.count() > 0)):
        offers.setdefault((saved.checksum, saved.analysis), saved)
    offers.pop((workspace.table.fingerprint, workspace.analysis), None)
    return list(offers.values())


def _lacking_files(workspace: Workspace, saved: Saved) -> dict[str, str]:
    """The names of the files of labels and test rows that it had, and that are not given now."""
    if saved.checksum == workspace.table.fingerprint:
        return {}
    given = {"source", *workspace.table.origin, *(workspace.files.additions() if workspace.files else ())}
    return {role: name for role, name in saved.file_names.items() if role not in given}


def restore(workspace: Workspace, saved: Saved) -> None:
    """Opens it, with the table read as it was then. Rows are never saved, so other files are asked for."""
    work, lacking = replace(workspace.copy(), analysis=saved.analysis), _lacking_files(workspace, saved)
    for role, name in lacking.items():
        then = ", and then restore it" * (role == "labels")
        note = f"Give the {role} file {quoted(name)} again on Data, under “Labels and test files”{then}."
        st.toast(literal(note), icon=":material/upload:", duration="infinite")
    if "labels" in lacking:
        return
    if saved.checksum != workspace.table.fingerprint:
        files = replace(workspace.files or Files(workspace.table), options=dict(saved.options))
        if isinstance(table := files.attempt(saved.analysis.roles.ignored), InputError):
            st.toast(literal(f"The table cannot be read as it was then. {table}"), icon=":material/error:")
            return
        work = work.new_version(
            table, saved.analysis.replace(roles=roles_within(table, saved.analysis.roles)), files
        )
    workspace.open(replace(work, pages={}, project_pages=saved.pages))


def _about(workspace: Workspace, saved: Saved) -> str:
    parts = [summary_of(saved.analysis)]
    if saved.options and saved.checksum != workspace.table.fingerprint:
        parts.append(counted(len(saved.options), "reading option"))
    parts += [f"the {role} file {quoted(name)}" for role, name in _lacking_files(workspace, saved).items()]
    return ", ".join(parts)


def _when(saved: Saved) -> str:
    return f"on {saved.time.day} {saved.time:%B at %H:%M}"


def _show_entry(title: str, about: str, reopen: Callable[[], None], key: str) -> None:
    with st.container(key=f"recent-entry-{key}", gap=None):
        st.button(
            literal(title), f"recent-open-{key}", type="tertiary", icon=":material/undo:", on_click=reopen
        )
        st.caption(literal(about))


def summary_of(analysis: Analysis) -> str:
    """Enough to tell two analyses of one table apart."""
    usual, groups = settings_of(Analysis()), analysis.groups
    parts = [counted(len(groups.groups), "group")] * bool(groups.groups)
    if marked := len(groups.always_keep) + len(groups.excluded):
        parts.append(counted(marked, "marked column"))
    parts += ["prices"] * groups.is_priced
    changed = {
        n: value for n, value in settings_of(analysis).items() if value != usual[n] and n not in _BOOKKEEPING
    }
    named = [phrase(changed[name]) for name, phrase in _PHRASES.items() if name in changed]
    parts += named[:MOST_SETTINGS_NAMED]
    if others := len(changed) - len(named[:MOST_SETTINGS_NAMED]):
        parts.append(counted(others, "other setting" if parts else "changed setting"))
    return ", ".join(parts) or "default settings"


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
