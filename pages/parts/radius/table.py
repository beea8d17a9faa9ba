"""What the views need to know of the workspace's table, worked out once, and the choice of two columns."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import partial

from pages.parts.radius.state import RadiusState, change
from pages.parts.widgets.controls import bound, selectbox
from pages.parts.workspace.state import Workspace
from spsvm_core.analysis.setup import Setup
from spsvm_core.errors import InputError
from spsvm_core.geometry import RadiusBounds, radius_bounds
from spsvm_core.selection.model import ModelSettings
from spsvm_core.studies.radius import drawable_columns
from spsvm_core.wording import unknown

_MOST_OPTIONS = 200


@dataclass(frozen=True, eq=False)
class TableGeometry:
    key: Hashable
    setup: Setup
    columns: list[str]  # those that can be drawn, best first
    whole: RadiusBounds  # of all the encoded columns


def geometry_of(workspace: Workspace) -> TableGeometry:
    analysis = workspace.analysis.replace(model=ModelSettings())

    def make() -> TableGeometry:
        dataset, setup = workspace.dataset(), workspace.setup(analysis)
        return TableGeometry(
            key, setup, drawable_columns(dataset, setup), radius_bounds(setup.training_rows(dataset))
        )

    return workspace.memo(
        "geometry", make, key := (workspace.table.fingerprint, analysis.of_path()), shared=True
    )


def choose_pair(workspace: Workspace) -> tuple[str, str]:
    """Shows the two select boxes, and gives the columns that they stand at."""
    columns, settings = geometry_of(workspace).columns, RadiusState.of(workspace)
    if len(columns) < 2:
        raise InputError(
            "A picture needs two numeric columns, and this table offers fewer. "
            "The other views work on any columns."
        )
    x = settings.x if settings.x in columns else next(name for name in columns if name != settings.y)
    y = settings.y if settings.y in columns and settings.y != x else next(n for n in columns if n != x)

    def choose(axis: str, name: str) -> None:
        if name not in columns:
            raise unknown("numeric column", name, columns)
        # Taking the other axis's column swaps the two.
        change(workspace, **({"x": y, "y": x} if name in (x, y) else {"x": x, "y": y, axis: name}))

    many = len(columns) > _MOST_OPTIONS
    for axis, label, name in (("x", "Column across", x), ("y", "Column up", y)):
        selectbox(
            label,
            list(dict.fromkeys([*columns[:_MOST_OPTIONS], x, y])),
            accept_new_options=many,
            help="Numeric columns, after preprocessing; those that say most of the label come first."
            + (f" The first {_MOST_OPTIONS} are listed: type the name of any other." if many else ""),
            **bound(f"radius-{axis}", name, partial(choose, axis)),
        )
    return x, y
