"""The dialog that takes a whole price list, pasted or as a file."""

from functools import partial

import streamlit as st

from pages.parts.groups.state import GroupsState
from pages.parts.widgets.text import literal
from spsvm_core.errors import InputError
from spsvm_core.groups.editing import add_prices
from spsvm_core.groups.prices import PriceList, pasted_prices, price_table, read_prices, unpriced
from spsvm_core.wording import counted, listed


def prices_dialog(state: GroupsState) -> None:
    groups, columns = state.groups, state.workspace.dataset().columns
    st.markdown(
        "With a price for each group or column, in any currency, the slider runs over money. "
        "To type them one by one, close this and tick **Use prices**."
    )
    left, right = st.columns(2)
    names = [*groups.names, *columns][:2]
    text = left.text_area(
        "Paste a name and its price on each line",
        placeholder="\n".join(f"{name}, {price}" for name, price in zip(names, (30, 2.5), strict=False)),
        height=150,
        key="prices-text",
    )
    upload = right.file_uploader("Or give a CSV or Excel file, with the headings name and price")
    report, row = st.container(), st.container(horizontal=True)
    pressed = row.button("Use these prices", type="primary", help="You can undo it.")
    row.download_button(
        "Download the list",
        partial(price_table, groups, columns),
        "prices.csv",
        icon=":material/download:",
        on_click="ignore",
        help="Every name, to fill in with a spreadsheet or for `spsvm fit --prices`.",
    )
    if groups.price_list() and row.button("Remove all prices", help="You can undo it."):
        state.finish_dialog("Removed the prices", groups.with_prices(None))
    if upload is None and not text.strip():
        if pressed:
            report.info("Paste some prices or give a file first.")
        return
    try:
        found = read_prices(upload, groups, columns) if upload else pasted_prices(text, groups, columns)
    except InputError as error:
        report.error(literal(error), icon=":material/error:")
        return
    if pressed:
        description = " ".join([f"Set {counted(len(found.prices), 'price')}.", *found.notes[1:]])
        state.finish_dialog(description.removesuffix("."), add_prices(groups, found.prices))
    report.markdown(literal(_report(found, state)))


def _report(found: PriceList, state: GroupsState) -> str:
    groups, columns = unpriced(add_prices(state.groups, found.prices), state.workspace.dataset().columns)
    left = [f"That leaves no price for {listed(groups + columns)}."] if groups or columns else []
    return " ".join([*found.notes, *left])
