"""Simulated data, for which the features that matter are known."""

from dataclasses import dataclass, field
from itertools import combinations

import numpy as np
import pandas as pd

from spsvm_core.errors import InputError
from spsvm_core.groups import Group, GroupSet
from spsvm_core.tables import Table


@dataclass(frozen=True, eq=False)
class Simulation:
    X: pd.DataFrame
    y: np.ndarray | pd.DataFrame  # of str, a numeric label, or the columns of a time and its event
    true_features: frozenset[str]  # the columns that are made to go with the label
    groups: GroupSet = field(default_factory=GroupSet)

    def table(self, name: str) -> Table:
        label = self.y if isinstance(self.y, pd.DataFrame) else pd.Series(self.y, name="label")
        return Table.from_frame(pd.concat([self.X, label], axis=1), name)


def orange(n: int = 200, q: int = 4, seed: int = 0) -> Simulation:
    """One class surrounds the other like the skin of an orange, beside ``q`` columns of noise.

    The columns are every term of degree 1 and 2, scaled as in a quadratic kernel. Only x1² and x2² matter.
    """
    rng = np.random.default_rng(seed)
    in_skin = rng.permutation(n) < n // 2
    x = rng.standard_normal((n, 2 + q))
    # A normal point's squared radius is exponential, so it can be drawn within the ring without rejection.
    squared = -2 * np.log(rng.uniform(np.exp(-8 / 2), np.exp(-4.5 / 2), in_skin.sum()))
    x[in_skin, :2] *= np.sqrt(squared / (x[in_skin, :2] ** 2).sum(axis=1))[:, None]

    inputs = {f"x{j + 1}": column for j, column in enumerate(x.T)}
    terms = {name: np.sqrt(2) * column for name, column in inputs.items()}
    terms |= {f"{a} × {b}": np.sqrt(2) * inputs[a] * inputs[b] for a, b in combinations(inputs, 2)}
    terms |= {f"{name}²": column**2 for name, column in inputs.items()}
    return Simulation(pd.DataFrame(terms), np.where(in_skin, "skin", "flesh"), frozenset({"x1²", "x2²"}))


def waveform(n: int = 1000, seed: int = 0) -> Simulation:
    """Breiman's three classes: each mixes two of three triangular waves, sampled at 21 points with noise.

    Columns 22 to 40 are noise alone, and so are 1 and 21, where every wave is zero.
    """
    rng = np.random.default_rng(seed)
    waves = np.maximum(6 - np.abs(np.arange(1, 41) - np.array([[11], [15], [7]])), 0)
    classes = rng.integers(3, size=n)
    first, second = np.array([(0, 1), (0, 2), (1, 2)])[classes].T
    share = rng.uniform(size=(n, 1))
    values = share * waves[first] + (1 - share) * waves[second] + rng.standard_normal((n, 40))
    names = np.array([f"x{i:02}" for i in range(1, 41)])
    labels = np.array(["wave A", "wave B", "wave C"])[classes]
    return Simulation(
        pd.DataFrame(values, columns=names), labels, frozenset(names[waves.any(axis=0)].tolist())
    )


def expression_study(
    n: int = 120,
    n_genes: int = 2000,
    n_pathways: int = 40,
    *,
    n_active: int = 3,
    genes_per_active: int = 4,
    effect: float = 1.1,
    seed: int = 0,
) -> Simulation:
    """Log expression in cases and controls, with overlapping pathways whose genes move together.

    In ``n_active`` pathways, ``genes_per_active`` genes that no other pathway holds differ between the
    classes by ``effect`` standard deviations.
    """
    rng = np.random.default_rng(seed)
    sizes = rng.integers(max(10, genes_per_active), max(10, genes_per_active) + 31, n_pathways)
    if sizes.sum() > n_genes or not 0 < n_active <= n_pathways:
        raise InputError(
            "Allow some 40 genes for each pathway, and make from one to all of the pathways active."
        )
    *own, _ = np.split(rng.permutation(n_genes), np.cumsum(sizes))
    active = rng.choice(n_pathways, n_active, replace=False)
    true = np.concatenate([own[pathway][:genes_per_active] for pathway in active])
    shareable = np.setdiff1d(np.concatenate(own), true)
    members = [np.union1d(genes, rng.permutation(shareable)[: len(genes) // 6]) for genes in own]

    loadings = np.zeros((n_pathways, n_genes))
    for pathway, genes in enumerate(members):
        loadings[pathway, genes] = rng.uniform(0.4, 1.0, len(genes))
    values = rng.standard_normal((n, n_pathways)) @ loadings + rng.standard_normal((n, n_genes))
    values /= np.sqrt(1 + (loadings**2).sum(axis=0))
    is_case = rng.permutation(n) < n // 2
    values[np.ix_(is_case, true)] += effect * rng.choice([-1, 1], len(true))
    values = values * rng.uniform(0.4, 1.2, n_genes) + rng.uniform(6, 12, n_genes)

    names = np.array([f"gene{i + 1:0{len(str(n_genes))}}" for i in range(n_genes)])
    pathways = tuple(
        Group(
            f"pathway {index + 1:0{len(str(n_pathways))}}",
            tuple(names[genes].tolist()),
            note="Simulated to differ between cases and controls." if index in active else "",
        )
        for index, genes in enumerate(members)
    )
    return Simulation(
        pd.DataFrame(values.round(3), columns=names),
        np.where(is_case, "case", "control"),
        frozenset(names[true].tolist()),
        GroupSet(pathways, ungrouped="drop"),
    )
