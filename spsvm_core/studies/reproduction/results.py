"""What a reproduction has measured so far, and its file."""

from pathlib import Path
from typing import Self

from pydantic import model_validator

from spsvm_core.documents import REPRODUCTION, Record, document_bytes, read_document
from spsvm_core.errors import InputError
from spsvm_core.files.files import write_whole
from spsvm_core.wording import quoted

STORED_DIR = Path(__file__).parent / "stored"


class SearchGrid(Record):
    """How one method is tuned."""

    grid: dict[str, list[float]]  # every combination is tried; the last setting varies fastest
    folds: int | None  # None where the protocol has a validation set
    tol: float


class Runs(Record):
    """Each list has an entry for each run, or is empty where the protocol does not record it."""

    tested: list[int] = []
    wrong: list[int] = []
    features: list[int] = []
    chosen: list[list[float]] = []  # in the order of the grid
    fits: list[int] = []
    uncertified: list[int] = []  # fits whose duality gap stayed above the tolerance
    seconds: list[float] = []  # of CPU time
    wrong_rows: list[list[int]] = []
    selected: list[list[str]] = []
    # These have an entry for each budget, with the other settings tuned for it.
    path_wrong: list[list[int]] = []
    path_wrong_retrained: list[list[int]] = []
    path_features: list[list[int]] = []
    path_selected: list[list[list[str]]] = []

    @model_validator(mode="after")
    def _line_up(self) -> Self:
        always = (self.wrong, self.features, self.chosen, self.fits, self.uncertified, self.seconds)
        if any(len(values) != len(self) for values in always) or any(
            len(values) not in (0, len(self)) for _, values in self
        ):
            raise ValueError("the lists differ in length")
        if min(self.tested, default=1) < 1:
            raise ValueError("a run has no test rows")
        return self

    def __len__(self) -> int:
        return len(self.tested)

    def __add__(self, more: "Runs") -> "Runs":
        return Runs(**{name: values + getattr(more, name) for name, values in self})


class Series(Record):
    """One method on one data set."""

    case: str
    method: str
    search: SearchGrid
    runs: Runs


class MeasuredRadii(Record):
    """One run of the radius experiment: squared radii, with an entry for each number of dimensions."""

    dimensions: list[int]
    squared: dict[str, list[float]]  # by the fields of RadiusBounds


class Results(Record):
    name: str
    full: bool = False
    series: list[Series] = []
    radii: list[MeasuredRadii] = []

    def find(self, case: str, method: str) -> Series | None:
        return next((one for one in self.series if (one.case, one.method) == (case, method)), None)

    def with_run(self, new: Series | MeasuredRadii) -> "Results":
        if isinstance(new, MeasuredRadii):
            return self.model_copy(update={"radii": [*self.radii, new]})
        if (old := self.find(new.case, new.method)) is None:
            return self.model_copy(update={"series": [*self.series, new]})
        longer = old.model_copy(update={"runs": old.runs + new.runs})
        return self.model_copy(update={"series": [longer if one is old else one for one in self.series]})


def read_results(path: Path) -> Results:
    try:
        return read_document(path.read_bytes(), REPRODUCTION, Results)
    except OSError as error:
        raise InputError(f"Cannot read {quoted(path, 200)}: {error.strerror}.") from None


def save_results(results: Results, path: Path) -> None:
    """Replaces the file whole, so that a run which is stopped can resume from it."""
    write_whole({path: document_bytes(REPRODUCTION, results)})


def stored_results(name: str) -> Results:
    """Those that come with the package."""
    return read_results(STORED_DIR / f"{name}.json")
