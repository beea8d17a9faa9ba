"""The preprocessing settings."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from spsvm_core.preprocessing.preprocessor import Preprocessor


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

    def build(self, column_names: Sequence[str] | None = None, refining: bool = False) -> "Preprocessor":
        """An unfitted preprocessor whose output is the same in whatever order the columns come."""
        from spsvm_core.preprocessing.preprocessor import CompactPreprocessor, RefiningPreprocessor

        settings = {field.name: getattr(self, field.name) for field in fields(self)}
        kind = RefiningPreprocessor if refining else CompactPreprocessor
        return kind(**settings, column_names=column_names, sort_by_name=True)
