"""The user's own panel, as a method that selects nothing and has a path of one step."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from spsvm_core.selection.axis import PANEL_SIZE
from spsvm_core.selection.fitted_model import FittedModel
from spsvm_core.selection.membership import Membership
from spsvm_core.selection.method import Method
from spsvm_core.selection.model import DesignMatrix, ModelSettings, Step


def _path(model: ModelSettings, design: DesignMatrix, grid: np.ndarray) -> Iterator[Step]:
    panel = set(model.panel)
    selected = np.flatnonzero([name in panel for name in design.groups])
    columns = Membership(design).columns(selected)
    return (Step(FittedModel(columns, np.zeros((1, len(columns))), np.zeros(1)), selected) for _ in grid)


def in_place_of(method: Method) -> Method:
    """`method` keeps its settings, since it stands in for the user when the panel is judged."""
    return replace(
        method,
        name="panel",
        title="Your panel",
        sentence="We named the panel ourselves.",
        references=(),
        reads=(*method.reads, "method", "panel"),
        axis=PANEL_SIZE,
        grid=lambda model, _: np.array([len(model.panel)]),
        path=_path,
        settle=lambda model, shape: replace(method.settle(model, shape), multiclass="joint"),
        search=None,
    )
