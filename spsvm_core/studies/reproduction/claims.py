"""What each paper claims, judged on our results."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from spsvm_core.studies.reproduction.agreement import Agreement
from spsvm_core.studies.reproduction.data import SOURCES
from spsvm_core.studies.reproduction.gomez_verdejo import JOINT, NU_SP, WAVEFORM_NOISE


class Claim(NamedTuple):
    text: str
    holds: bool
    evidence: str


def _mean_error(found: Agreement, *methods: str) -> float:
    return float(np.mean([entry.error for method in methods for entry in found.column(method)]))


def _orange(found: Agreement) -> Iterator[Claim]:
    ours = [(found.entries[case.key, method], case.title) for case in found.cases for method in NU_SP]
    gap, where = max((abs(one.error - one.published.error), title) for one, title in ours if one.published)
    yield Claim(
        "ν-SP-SVM stays within 1 point of the published 7% at every q",
        gap <= 1,
        f"the largest gap is {gap:.1f}, at {where}",
    )
    most, where = max((one.features, title) for one, title in ours)
    yield Claim("It keeps at most 3.5 terms on average", most <= 3.5, f"the most is {most:.1f}, at {where}")
    plain = found.column("l2-svm")
    yield Claim(
        "Noise ruins the plain SVM",
        plain[-1].error > 20,
        f"{plain[0].error:.1f}% at q = 0 and {plain[-1].error:.1f}% at q = 16",
    )


def _uci(found: Agreement) -> Iterator[Claim]:
    for method, peer in zip(NU_SP, ("l2-svm", "l1-svm"), strict=True):
        pairs = zip(found.column(method), found.column(peer), strict=True)
        share = float(np.mean([ours.features / theirs.features for ours, theirs in pairs]))
        error, peer_error = _mean_error(found, method), _mean_error(found, peer)
        yield Claim(
            f"The {found.methods[method]} is as accurate as the {found.methods[peer]}, with fewer features",
            share < 1 and error <= peer_error + 0.5,
            f"a mean of {error:.1f}% against {peer_error:.1f}%, with {share:.0%} as many",
        )
    error, rfe = _mean_error(found, *NU_SP), _mean_error(found, "svm-rfe")
    yield Claim("It is level with RFE", error <= rfe + 0.5, f"{error:.1f}% against {rfe:.1f}%")


def _dexter(found: Agreement) -> Iterator[Claim]:
    for method, peer in zip(NU_SP, ("l2-svm", "l1-svm"), strict=True):
        (ours,), (theirs,) = found.column(method), found.column(peer)
        yield Claim(
            f"The {found.methods[method]} is as accurate as the {found.methods[peer]}, with fewer words",
            ours.features < theirs.features and ours.error <= theirs.error + 0.5,
            f"{ours.error:.1f}% with {ours.features:,.0f} against {theirs.error:.1f}% with "
            f"{theirs.features:,.0f}",
        )


def _adult(found: Agreement) -> Iterator[Claim]:
    entries, step = [found.column(method)[0] for method in NU_SP], found.budgets("adult", NU_SP[0]).index(4)
    errors = [entry.path()[step] for entry in entries]
    yield Claim(
        "Four groups give an error under 17%", max(errors) < 17, " and ".join(f"{e:.1f}%" for e in errors)
    )
    selections = [path[step] for entry in entries for path in entry.runs.path_selected]
    votes = Counter(name for selection in selections for name in selection)
    named = ("education-num", "relationship", "capital-gain")
    yield Claim(
        "Those always include education-num, relationship and capital-gain",
        all(votes[name] == len(selections) for name in named),
        f"of {len(selections)} selections, "
        + ", ".join(f"{n} have {name}" for name, n in votes.most_common()),
    )


def _multiclass(found: Agreement) -> Iterator[Claim]:
    signals = SOURCES["waveform40.csv"].features - WAVEFORM_NOISE
    for form, methods in (("", NU_SP), (" in the joint form too", JOINT)):
        entries = [found.entries["waveform", method] for method in methods]
        noise = max(
            sum(int(name.lstrip("x")) > signals for name in names)
            for e in entries
            for names in e.runs.selected
        )
        worst = max(entry.error for entry in entries)
        yield Claim(
            f"Waveform reaches about 14% and drops its noise{form}",
            worst < 14.5 and noise <= 2,
            f"at worst {worst:.1f}%, with {noise} of the {WAVEFORM_NOISE} noise columns",
        )
    ours, plain = (
        [found.entries["segmentation", method].error for method in methods]
        for methods in (NU_SP, ("l2-svm", "l1-svm"))
    )
    yield Claim(
        "On Segmentation it beats the standard SVMs",
        max(ours) < min(plain),
        "{:.1f}% and {:.1f}% against {:.1f}% and {:.1f}%".format(*ours, *plain),
    )


def _radius(found: Agreement) -> Iterator[Claim]:
    runs = found.results.radii
    squared = {name: np.array([run.squared[name] for run in runs]) for name in runs[0].squared}
    pairwise, box = (squared[name] / squared["exact"] for name in ("half_diameter", "feature_sum"))
    yield Claim(
        "Half the diameter is far closer to the radius than the box is",
        bool((1 / pairwise < box).all()),
        f"squared, they are {pairwise.min():.2f} to {pairwise.max():.2f} and {box.min():.1f} to "
        f"{box.max():.1f} times the exact one",
    )
    ratio = float(np.sqrt(1 / pairwise.min()))
    yield Claim(
        "On these rows the radius is at most 1.366 half diameters",
        bool((squared["exact"] <= squared["lemma"]).all()),
        f"{ratio:.2f} at most, though a simplex of 14 or more dimensions breaks the bound",
    )


def _ranks_first(found: Agreement, method: str) -> Claim:
    scores = found.scores()
    ranked = sorted(scores, key=scores.__getitem__, reverse=True)
    return Claim(
        f"{found.methods[method]} has the highest score",
        all(scores[method] > scores[other] for other in ranked if other != method),
        ", ".join(f"{found.methods[name]} {scores[name]:g}" for name in ranked),
    )


def _microarray(found: Agreement) -> Iterator[Claim]:
    yield _ranks_first(found, "r-svm-plus-mu")
    sizes = {method: np.mean([entry.features for entry in found.column(method)]) for method in found.methods}
    ours, rivals = sizes["r-svm-plus-mu"], ("l1-svm", "dr-svm")
    yield Claim(
        "It selects far fewer genes than the 1-norm and elastic-net SVMs",
        all(2 * ours < sizes[rival] for rival in rivals),
        f"a mean of {ours:,.0f} against " + " and ".join(f"{sizes[rival]:,.0f}" for rival in rivals),
    )


def _kernels(found: Agreement) -> Iterator[Claim]:
    yield _ranks_first(found, "r-svm-plus")
    error, plain, exact = (_mean_error(found, name) for name in ("r-svm-plus", "l2-svm", "r-svm-plus-exact"))
    yield Claim("Its mean error is below the SVM's", error < plain, f"{error:.1f}% against {plain:.1f}%")
    yield Claim(
        "Half the diameter serves as well as the exact radius",
        error <= exact + 0.5,
        f"{error:.1f}% against {exact:.1f}%",
    )


_JUDGES: dict[str, Callable[[Agreement], Iterator[Claim]]] = {
    "orange": _orange,
    "uci": _uci,
    "dexter": _dexter,
    "adult": _adult,
    "multiclass": _multiclass,
    "radius": _radius,
    "microarray": _microarray,
    "kernels": _kernels,
}


def claims(found: Agreement) -> list[Claim]:
    """None until every case and method has a result."""
    return list(_JUDGES[found.experiment.name](found)) if found.is_whole else []
