"""The preprocessing settings."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Preprocessing:
    """The settings of a `Preprocessor`, as a value."""

    impute: Literal["median", "mean", "zero"] = "median"
    log: Literal["all"] | tuple[str, ...] = ()
    scaling: Literal["standard", "robust", "none"] = "standard"
    encoding: Literal["onehot", "binary"] = "onehot"
    rare_below: int = 3
    missing_level: bool = True
    degree: Literal[1, 2] = 1
