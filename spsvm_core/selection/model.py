"""What methods take and give: their settings, a design matrix, and the steps along a path."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

from spsvm_core.frames import Matrix
from spsvm_core.selection.fitted_model import FittedModel
from spsvm_core.tasks import Task
from spsvm_core.tasks.classification import Classification

if TYPE_CHECKING:
    from spsvm_core.selection.refinement.structure import Structure

COST_RANGE = (1e-6, 1e12)


@dataclass(frozen=True)
class ModelSettings:
    """The method and its settings. ``None`` and ``"auto"`` are settled from the data's shape."""

    method: str = "nu-sp-svm"
    norm: Literal[1, 2] | None = None
    C: float | None = None
    C_prime: float | None = None
    multiclass: Literal["joint", "per_class"] = "joint"
    fill: bool = True
    refit: bool = True
    refine: bool | None = None  # None becomes `refines_by_default` at once
    effects: Literal["auto", "curved", "straight"] = "auto"  # of a refined model; only "auto" has pairs
    top_up: bool | None = None  # ν-SP-SVM settles None on under `fill`, `refit` and its default costs
    panel: tuple[str, ...] = ()  # the groups or columns to fit, in the place of any selection
    class_weight: Literal["auto", "balanced", "none"] = "auto"
    solver: str = "auto"
    # The radius-margin models and RMM
    radius: Literal["pairwise", "exact"] = "pairwise"
    outlier_fraction: float = 0.0
    kernel: Literal["linear", "poly", "rbf"] | None = None
    kernel_degree: int = 2
    kernel_gamma: float | None = None
    output_bound: float = 10.0  # RMM's B

    def __post_init__(self) -> None:
        if self.refine is None:
            object.__setattr__(self, "refine", self.refines_by_default)

    @property
    def refines_by_default(self) -> bool:
        """Yes, unless a rival is named or a setting asks for what only the paper's model has."""
        return self.method == ModelSettings.method and self.refit and self.multiclass == "joint"


class Shape(NamedTuple):
    """All that a method's defaults may depend on."""

    rows: int
    columns: int  # encoded
    groups: int
    classes: int  # 2 for any task with one score
    always_kept: int = 0
    prices: tuple[float, ...] = ()  # of the groups, if the budget is money


@dataclass(frozen=True, eq=False)
class DesignMatrix:
    """Encoded training rows, and the units that a method selects among."""

    X: Matrix
    y: np.ndarray  # as the task has it
    # In order of name. Every column of X is in a group, is always kept, or marks blanks.
    groups: Mapping[str, Sequence[int]]
    group_weights: Mapping[str, float] | None = None
    always_keep: Sequence[int] = ()
    # From a column to the one that marks its empty cells, which only a refined model may use.
    blanks: Mapping[int, int] = field(default_factory=dict)
    prices: Mapping[str, float] | None = None  # one for every group, none negative
    sources: Sequence[str] | None = None  # each column's feature; by default each is its own
    units: np.ndarray | None = None  # (N,): rows with one number, such as a subject's, are not independent
    times: np.ndarray | None = None  # (N,), if the rows are in time order
    series: np.ndarray | None = None  # (N,), if several series share those times
    frequencies: np.ndarray | None = None  # (N,): how many times each row counts
    task: Task = Classification()  # noqa: RUF009

    @property
    def shape(self) -> Shape:
        n_classes = max(2, self.task.n_scores(self.y))
        n_columns = self.X.shape[1] - len(self.blanks)
        prices = () if self.price_array is None else tuple(self.price_array.tolist())
        return Shape(len(self.y), n_columns, len(self.groups), n_classes, len(self.always_keep), prices)

    @cached_property
    def price_array(self) -> np.ndarray | None:
        return None if self.prices is None else np.array([self.prices[name] for name in self.groups], float)


@dataclass(frozen=True, eq=False)
class Step:
    """One fit on a path."""

    predictor: FittedModel  # what predicts
    selected: np.ndarray  # indices into the design's groups
    gap: float | None = None  # relative duality gap; None for a method that has no certificate
    pruned: FittedModel | None = None  # the unretrained model, where the method has both
    sizes: np.ndarray | None = None  # (1, G) or, by class, (K, G): how much weight each group carries
    chosen: np.ndarray | None = None  # like sizes: which of them the budget went to
    tied: np.ndarray | None = None  # like sizes: which of them lie on epsilon
    mu: np.ndarray | None = None  # (d,): the learnt scaling of the radius models
    values: Mapping[str, float] = field(default_factory=dict)  # "epsilon", "objective", ...
    proposed: np.ndarray | None = None  # the method's own selection, if it was then refined or topped up
    # Of a refined model: minus the log of its odds against the model of no group, what it is made of, and
    # for a short list the weights of those terms.
    evidence: float | None = None
    structure: "Structure | None" = None
    term_weights: np.ndarray | None = None
