"""One outer fold of nested cross-validation, which chooses without its test rows and is scored on them."""

from collections.abc import Callable, Collection, Generator, Iterator, Sequence
from dataclasses import dataclass, replace

from spsvm_core.validation.curve import Curve
from spsvm_core.validation.folds import Split
from spsvm_core.validation.scoring import FoldScorer, Scored


@dataclass(frozen=True, eq=False)
class OuterFold:
    inner: Curve  # to pick from
    outer: list[Scored]  # the same points on the test rows, which no pick has seen


def cross_validate(score: FoldScorer, splits: Sequence[Split]) -> Generator[None, None, Curve]:
    """Yields after each fit, so that the work shows its progress and can be stopped."""
    by_split: list[list[Scored]] = [[] for _ in splits]
    for split, path in zip(splits, by_split, strict=True):
        for fit in score(split):
            path.append(replace(fit, selected=(), rows=()))
            yield None
    return Curve(by_split)


def nest(
    score: FoldScorer,
    outer: Split,
    inner: Sequence[Split],
    wanted: Callable[[Curve], Collection[int]] | None = None,
) -> Iterator[OuterFold | None]:
    """Yields None after each fit, and then the result. Given `wanted`, only its picks keep their rows."""
    curve = yield from cross_validate(score, inner)
    picks, fits = None if wanted is None else wanted(curve), []
    for point, fit in enumerate(score(outer)):
        fits.append(fit if picks is None or point in picks else replace(fit, selected=(), rows=()))
        yield None
    yield OuterFold(curve, fits)
