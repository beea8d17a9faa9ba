"""What the Radius page's controls stand at. It lives in the workspace, and on an example in the link too."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

from pages.parts.widgets.controls import bound
from pages.parts.workspace import links
from pages.parts.workspace.links import among, within
from pages.parts.workspace.state import PageState, Workspace
from spsvm_core.selection.model import ModelSettings
from spsvm_core.selection.radius.kernels import KERNELS
from spsvm_core.studies.radius import DISTRIBUTIONS, SHARES

VIEWS = {
    "ball": "The ball",
    "bounds": "Bounds on this table",
    "dimensions": "Bounds by dimension",
    "trade": "Radius against margin",
}
MODELS = ("r-svm-plus-mu", "r-svm-plus", "r-svm")
SIMULATED_ROWS = (2, 3000)
DIMENSIONS = (1, 300)
COSTS = (1e-3, 1e4)
GAMMAS = (1e-6, 1e3)
DEGREES = (2, 5)
MOST_OUTLIERS = 0.5
SAMPLES = (50, 100_000)


_PARSERS: dict[str, Callable[[str], Any]] = {
    "view": among(VIEWS),
    "x": str,
    "y": str,
    "mu": among(SHARES.tolist()),
    "step": within(int, 0, 1000),
    "distribution": among(DISTRIBUTIONS),
    "rows": within(int, *SIMULATED_ROWS),
    "lowest": within(int, *DIMENSIONS),
    "highest": within(int, *DIMENSIONS),
    "dimensions": within(int, *DIMENSIONS),
    "model": among(MODELS),
    "two_columns": among((True, False)),
    "cost": within(float, *COSTS),
    "radius": among(("pairwise", "exact")),
    "outliers": within(float, 0, MOST_OUTLIERS),
    "kernel": among(KERNELS),
    "degree": within(int, *DEGREES),
    "gamma": within(float, *GAMMAS),
    "sample": within(int, *SAMPLES),
    "at": within(float, 0, COSTS[1]),
}


@dataclass
class RadiusState(PageState):
    link_parsers = _PARSERS
    project_key = "radius"

    view: str = "ball"
    # The two columns; a name that this table lacks counts as none.
    x: str | None = None
    y: str | None = None
    mu: float = 0.5
    step: int | None = None  # on the current model's path
    # Simulated rows
    distribution: str = "normal"
    rows: int = 1000
    lowest: int = 20
    highest: int = 120
    dimensions: int | None = None
    # The radius model, which is not the workspace's until the user says so
    model: str = "r-svm-plus-mu"
    two_columns: bool = False
    cost: float = 1.0
    radius: Any = "pairwise"
    outliers: float = 0.0
    kernel: Any = None
    degree: int = 2
    gamma: float | None = None
    sample: int | None = None
    at: float | None = None

    @classmethod
    def initial(cls, workspace: Workspace) -> Self:
        return cls(**links.usable(workspace.project_pages.get("radius", {}), _PARSERS))

    def as_model(self, class_weight: Any) -> ModelSettings:
        if self.model == "r-svm":
            return ModelSettings(self.model, class_weight=class_weight)
        return ModelSettings(
            self.model,
            C=self.cost,
            class_weight=class_weight,
            radius=self.radius,
            outlier_fraction=self.outliers if self.radius == "exact" else 0.0,
            kernel=self.kernel,
            kernel_degree=self.degree,
            kernel_gamma=self.gamma,
        )


def change(workspace: Workspace, **changes: Any) -> None:
    RadiusState.of(workspace).update(**changes)


def control(workspace: Workspace, name: str, **also: Any) -> dict[str, Any]:
    """A widget's arguments for one setting. Changing it sets ``also`` too."""
    value = getattr(RadiusState.of(workspace), name)
    return bound(f"radius-{name}", value, lambda new: change(workspace, **{name: new}, **also))
