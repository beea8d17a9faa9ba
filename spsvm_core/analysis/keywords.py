"""Every keyword of `Analysis`, spelt out for editors and `help`. The parts' own classes hold the defaults."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypedDict

from spsvm_core.groups import GroupSet


class Keywords(TypedDict, total=False):
    # What each column is for
    label: str | None
    id: str | None
    subject: str | Literal[False] | None
    order: str | Literal[False] | None
    frequency: str | None
    event: str | Literal[False] | None
    split: str | None
    ignored: Sequence[str]
    features: Sequence[str]
    numbers: Sequence[str]
    categories: Sequence[str]
    task: str
    log_label: bool
    positive: str | None
    threshold: float | None
    merged: Sequence[tuple[str, str]]
    dropped: Sequence[str]
    merge_spellings: bool
    batch: str | None
    leave_batch_out: bool
    normalise: Literal["none", "cpm", "median", "clr"]
    normalised: Sequence[str]
    drop_repeats: bool
    # Preprocessing
    impute: Literal["median", "mean", "zero"]
    log: Literal["all"] | Sequence[str]
    scaling: Literal["standard", "robust", "none"]
    encoding: Literal["onehot", "binary"]
    rare_below: int
    missing_level: bool
    degree: Literal[1, 2]
    groups: GroupSet | Mapping[str, Any]
    always_keep: Sequence[str]
    prices: Mapping[str, float] | None
    # The method
    method: str
    norm: Literal[1, 2] | None
    C: float | None
    C_prime: float | None
    multiclass: Literal["joint", "per_class"]
    fill: bool
    refit: bool
    refine: bool | None
    effects: Literal["auto", "curved", "straight"]
    top_up: bool | None
    panel: Sequence[str]
    class_weight: Literal["auto", "balanced", "none"]
    solver: str
    radius: Literal["pairwise", "exact"]
    outlier_fraction: float
    kernel: Literal["linear", "poly", "rbf"] | None
    kernel_degree: int
    kernel_gamma: float | None
    output_bound: float
    # The goal: one or the other
    miss_costs: Mapping[Any, float] | Sequence[tuple[str, float]]
    sensitivity: float | None
    # Where on the path to stand
    keep: int | None
    nu: float | None
    at: float | None
    spend: float | None
    rule: Literal["auto", "min", "one-se"]
    measure: str
    at_most: int | None
    chosen_by: Literal["plan", "eye", "rule"]
    prespecified: bool | None
    picked_from: int
    score_threshold: float
    prevalence: float | None
    horizon: float | None
    # Tuning and validation
    tune: Literal["off", "quick", "wide", "paper"]
    norms: Sequence[Literal[1, 2]]
    tuned: bool
    changed_since: bool
    nested: bool
    permutations: int
    resamples: int
    learning_curve: bool
    folds: int
    repeats: int
    seed: int
    # Whole parts, as another analysis has them
    roles: Any
    preprocessing: Any
    model: Any
    goal: Any
    choice: Any
    search: Any
    checks: Any
