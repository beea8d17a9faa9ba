"""The way out when prices have risen above the budget, which leaves no slider to move."""

import streamlit as st

from pages.parts.widgets.text import literal
from pages.parts.workspace.state import Workspace
from spsvm_core.errors import InputError
from spsvm_core.groups.money import amount


def offered_higher_budget(workspace: Workspace) -> bool:
    """If the budget buys nothing, says so and offers the lowest that does."""
    setup = workspace.setup(workspace.analysis)
    if not setup.axis.prices:
        return False
    try:
        setup.position_of(workspace.analysis.choice)
    except InputError as error:
        lowest = min(setup.axis.prices)
        st.warning(literal(error), icon=":material/sell:")
        st.button(f"Spend {amount(lowest)}", type="primary", on_click=lambda: workspace.update(spend=lowest))
        return True
    return False
