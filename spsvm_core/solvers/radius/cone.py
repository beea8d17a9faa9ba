"""A restricted problem as a second-order cone program, for Clarabel."""

from collections.abc import Mapping
from typing import Any

import clarabel
import numpy as np
from scipy import sparse

from spsvm_core.solvers.radius.problem import PrimalDual, Restricted

# Whether to equilibrate, and how much to regularise: what stalls under one pair often passes under another.
CONDITIONINGS = ((False, 1e-8), (True, 1e-8), (False, 1e-6), (False, 1e-10))
_PANEL = 48  # columns that the factorisation handles together
_PANELS_FROM = 100  # rows, spans and columns from which that is quicker


class _Program:
    """minimise cost·x + ½ Σ curvature x², over named blocks of variables, with each expression in a cone."""

    def __init__(self) -> None:
        self.blocks: dict[str, slice] = {}
        self.cost: list[float] = []
        self.curvature: list[float] = []
        self.units: list[float] = []
        self.cones: list[Any] = []
        self._entries: list[tuple[np.ndarray, np.ndarray, np.ndarray]] = []
        self._constants: list[float] = []

    def variable(
        self, name: str, size: int, cost: Any = 0.0, curvature: float = 0.0, unit: Any = 1.0
    ) -> None:
        """``unit`` is the size that the entries are expected to have."""
        self.units.extend(np.broadcast_to(unit, size))
        self.blocks[name] = slice(len(self.cost), len(self.cost) + size)
        self.cost.extend(np.broadcast_to(cost, size))
        self.curvature.extend([curvature] * size)

    def require(self, cones: list[Any], terms: Mapping[str, Any], constant: Any = 0.0) -> slice:
        """Put constant + Σ matrix @ variable in ``cones``; returns where its multipliers will be."""
        start = len(self._constants)
        for name, term in terms.items():
            matrix = sparse.coo_matrix(term)
            self._entries.append((matrix.row + start, matrix.col + self.blocks[name].start, -matrix.data))
        self._constants.extend(np.broadcast_to(constant, matrix.shape[0]))
        self.cones += cones
        return slice(start, len(self._constants))

    def nonnegative(self, terms: Mapping[str, Any], constant: Any = 0.0) -> slice:
        size = next(iter(terms.values())).shape[0]
        return self.require([clarabel.NonnegativeConeT(size)], terms, constant)

    def square_below_product(self, root: str, first: str, second: str | None) -> None:
        """root² ≤ first × second (or 1), entry by entry. Their units must make that an equality."""
        size = self.blocks[root].stop - self.blocks[root].start

        def spread(name: str, pattern: list[int]) -> sparse.coo_matrix:
            values = np.outer(1 / np.array(self.units[self.blocks[name]]), pattern).ravel()
            rows = np.flatnonzero(values)
            return sparse.coo_matrix((values[rows], (rows, rows // 3)), shape=(3 * size, size))

        terms = {root: spread(root, [0, 0, 2]), first: spread(first, [1, 1, 0])}
        if second is not None:
            terms[second] = spread(second, [1, -1, 0])
        constant = np.tile([1, -1, 0], size) if second is None else 0.0
        self.require([clarabel.SecondOrderConeT(3)] * size, terms, constant)

    def solve(
        self, tolerance: float, conditioning: int, panels: list[str]
    ) -> tuple[dict[str, np.ndarray], np.ndarray]:
        size = len(self.cost)
        rows, columns, values = (np.concatenate(part) for part in zip(*self._entries, strict=True))
        units = np.array(self.units)
        A = sparse.csc_matrix((values * units[columns], (rows, columns)), shape=(len(self._constants), size))
        curved = np.flatnonzero(self.curvature)
        entries = [(curved, curved, (self.curvature * units**2)[curved])]
        # Clarabel eliminates the columns one by one, each a pass over a dense block. Stored zeros
        # that link them in panels turn those passes into matrix products, many times quicker.
        for name in panels:
            block = self.blocks[name]
            for start in range(block.start, block.stop, _PANEL):
                first, second = np.triu_indices(min(_PANEL, block.stop - start), 1)
                entries.append((start + first, start + second, np.zeros(len(first))))
        rows, columns, values = (np.concatenate(part) for part in zip(*entries, strict=True))
        P = sparse.csc_matrix((values, (rows, columns)), shape=(size, size))

        settings = clarabel.DefaultSettings()
        settings.verbose = False
        settings.max_threads = 1
        settings.equilibrate_enable, settings.static_regularization_constant = CONDITIONINGS[conditioning]
        settings.direct_solve_method = "faer" if panels else "qdldl"
        settings.tol_gap_abs = settings.tol_gap_rel = settings.tol_feas = tolerance
        settings.iterative_refinement_enable = tolerance < 1e-6
        if panels and not conditioning:  # each refinement is a pass over the dense block
            settings.iterative_refinement_max_iter = 2
        cost, constants = self.cost * units, np.array(self._constants)
        found = clarabel.DefaultSolver(P, cost, A, constants, self.cones, settings).solve()
        x = np.nan_to_num(found.x) * units
        return {name: x[block] for name, block in self.blocks.items()}, np.nan_to_num(found.z)


def solve_cone(part: Restricted, tolerance: float, weight_size: float, conditioning: int) -> PrimalDual:
    problem = part.problem
    (n, m), p = part.X.shape, len(part.spans)
    program = _Program()
    deviations = problem.deviations[part.columns]
    if problem.kind == "plus":
        unit = 1 / np.sqrt(1 + (1 + problem.lam) * deviations**2)
        mu_unit = unit**2
    else:
        # λ keeps μ off the wide columns. Clarabel's own equilibration does better unaided.
        by_width = problem.lam > 0 and not CONDITIONINGS[conditioning][0]
        mu_unit = 1 / (m * np.maximum(1, deviations**2 * by_width))
        unit = weight_size * np.sqrt(mu_unit / m)
    program.variable("w", m, curvature=float(problem.kind == "plus"), unit=unit)
    program.variable("b", 1)
    program.variable("xi", n, 0.0 if problem.kind == "r-svm" else part.costs)
    margins = {"w": part.y[:, None] * part.X, "b": part.y[:, None], "xi": sparse.eye(n)}
    alpha_at = program.nonnegative(margins, -1.0)

    if problem.kind != "plus":
        program.variable("mu", m, unit=mu_unit)
        program.variable("quotient", m, 0.5, unit=weight_size**2 / m)
        program.square_below_product("w", "quotient", "mu")
        program.require([clarabel.ZeroConeT(1)], {"mu": np.ones((1, m))}, -1.0)
    elif p:
        # r never falls as μ grows, so μ ≥ w² is as good as μ = w².
        program.variable("mu", m, unit=mu_unit)
        program.square_below_product("w", "mu", None)
    if problem.kind == "r-svm":
        _add_squared_loss(program, part)
    else:
        program.nonnegative({"xi": sparse.eye(n)})
    pi_at = _add_radius(program, part, mu_unit) if p else slice(0, 0)

    dense = {"w": n, "mu": p, "shift": p if problem.exact else 0}
    panels = [name for name, height in dense.items() if min(height, m) >= _PANELS_FROM]
    x, multipliers = program.solve(tolerance, conditioning, panels)
    w, center = x["w"], np.zeros(m)
    if "shift" in x:
        center = np.clip(
            x["shift"] / np.maximum(x["mu"], 1e-30), part.spans.min(axis=0), part.spans.max(axis=0)
        )
    if problem.kind == "plus":
        mu = w**2
    else:
        # Rounding may leave μ just outside its cone, and so w²/μ far from the quotient.
        mu = np.maximum(x["mu"], w**2 / np.maximum(x["quotient"], np.abs(w) + 1e-30)) + 1e-30
        mu /= mu.sum()
    return PrimalDual(w, float(x["b"][0]), mu, center, multipliers[alpha_at], multipliers[pi_at])


def _add_squared_loss(program: _Program, part: Restricted) -> None:
    # Σ c ξ² ≤ loss × Σ μ R², with R² in units of its largest value
    n = len(part.y)
    ranges = part.problem.squared_half_ranges[part.columns]
    program.variable("loss", 1, 1.0)
    head = sparse.coo_matrix(([1.0, 1.0], ([0, 1], [0, 0])), shape=(n + 2, 1))
    terms = {
        "loss": head,
        "mu": sparse.diags(np.r_[1.0, -1.0, np.zeros(n)]) @ head @ sparse.coo_matrix(ranges / ranges.max()),
        "xi": sparse.diags(2 * np.sqrt(part.costs / ranges.max()), -2, shape=(n + 2, n)),
    }
    program.require([clarabel.SecondOrderConeT(n + 2)], terms)


def _add_radius(program: _Program, part: Restricted, mu_unit: np.ndarray) -> slice:
    problem, (p, m) = part.problem, part.spans.shape
    program.variable("r", 1, problem.lam)
    terms: dict[str, Any] = {"r": np.ones((p, 1)), "mu": -(part.spans**2)}
    if problem.exact:
        # With shift = μ × centre, a row's squared distance is Σ μ x² − 2 x shift + shift²/μ.
        # The last term is the same for every row, so it moves out of r into the objective.
        deviations = problem.deviations[part.columns]
        program.variable("shift", m, unit=mu_unit * deviations)
        program.variable("offset", m, problem.lam, unit=mu_unit * deviations**2)
        program.square_below_product("shift", "offset", "mu")
        terms["shift"] = 2 * part.spans
    if problem.outliers > 1:
        program.variable("excess", p, problem.lam / problem.outliers)
        program.nonnegative({"excess": sparse.eye(p)})
        terms["excess"] = sparse.eye(p)
    return program.nonnegative(terms)
