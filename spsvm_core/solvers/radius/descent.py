"""A cheap guess at R-SVM⁺μ on wide data, which tells the cone program its columns and pairs.

At a large λ hundreds of each are active, and finding them one cone program after another is slow.
This descends on μ instead, with an ordinary SVM inside and the diameter smoothed. It is only a guess:
the cone program and the certificate have the last word.
"""

import numpy as np
import sklearn  # it loads its estimators when they are first named
from scipy.optimize import minimize
from scipy.special import logsumexp

from spsvm_core.solvers.radius.problem import PrimalDual, RadiusProblem

# Of the soft maximum, as a share of the mean pair's length.
_TEMPERATURES = (1e-2, 2e-3, 1e-3)
_STEPS = 130


def descend(problem: RadiusProblem, mu: np.ndarray) -> tuple[PrimalDual, np.ndarray]:
    """A rough solution, starting near ``mu``, and the pairs that its multipliers belong to."""
    X, y = problem.X, problem.y
    first, second = np.triu_indices(len(y), 1)
    variances = X.var(axis=0)

    def evaluate(mu: np.ndarray, temperature: float) -> tuple[float, np.ndarray, PrimalDual]:
        scaled = X * np.sqrt(mu)
        gram = scaled @ scaled.T
        svm = sklearn.svm.SVC(kernel="precomputed", tol=1e-6, max_iter=100_000)
        svm.fit(gram, y, sample_weight=problem.costs)
        alpha = np.zeros(len(y))
        alpha[svm.support_] = np.abs(svm.dual_coef_[0])
        z = (alpha * y) @ X
        lengths = (gram[first, first] + gram[second, second]) / 2 - gram[first, second]
        smooth = logsumexp(lengths / temperature)
        pi = problem.lam * np.exp(lengths / temperature - smooth)
        links = np.zeros_like(gram)
        links[first, second] = links[second, first] = pi
        spreads = np.einsum("ij,ij->j", X, (np.diag(links.sum(axis=1)) - links) @ X) / 2
        value = alpha.sum() - mu @ z**2 / 2 + problem.lam * temperature * smooth
        return (
            value,
            spreads - z**2 / 2,
            PrimalDual(mu * z, svm.intercept_[0], mu, np.zeros(len(mu)), alpha, pi),
        )

    def objective(roots: np.ndarray, temperature: float) -> tuple[float, np.ndarray]:
        total = roots @ roots
        value, slopes, point = evaluate(roots**2 / total, temperature)
        return value, 2 * roots / total * (slopes - slopes @ point.mu)

    roots = np.sqrt(mu + 1 / len(mu))
    for share in _TEMPERATURES:
        temperature = share * (variances @ roots**2) / (roots @ roots)
        options = {"maxfun": _STEPS, "ftol": 0.0, "gtol": 0.0}
        roots = minimize(
            objective, roots, args=(temperature,), jac=True, method="L-BFGS-B", options=options
        ).x
    return evaluate(roots**2 / (roots @ roots), temperature)[2], np.column_stack([first, second])
