"""Seeded simulated tables, and one real one, for the tests and benchmarks."""

import numpy as np
import pandas as pd
from sklearn.datasets import load_breast_cancer
from sklearn.preprocessing import scale

from spsvm_core.tasks.hazards import survival_label


def sample(n_rows=60, n_columns=8, n_classes=2, seed=0):
    """Overlapping classes, whose signal fades from the first column to the last."""
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.arange(n_rows) % n_classes)
    centres = rng.normal(size=(n_classes, n_columns)) * 1.5 / np.sqrt(1 + np.arange(n_columns))
    return centres[y] + rng.normal(size=(n_rows, n_columns)), y


def numeric_sample(n_rows=60, n_columns=8, seed=0):
    """A noisy linear label, whose signal fades from the first column to the last."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, n_columns))
    return X, 3 + X @ ((-0.7) ** np.arange(n_columns)) + 0.4 * rng.normal(size=n_rows)


def wdbc():
    X, y = load_breast_cancer(return_X_y=True)
    return scale(X), y


def noise(seed: int, n_rows: int = 60, n_columns: int = 2000) -> pd.DataFrame:
    """Standard normal columns, and balanced labels that have nothing to do with them."""
    values = np.random.default_rng(seed).normal(size=(n_rows, n_columns))
    labels = pd.Series(np.resize(["a", "b"], n_rows), name="label")
    return pd.concat([pd.DataFrame(values).add_prefix("x"), labels], axis=1)


def near_copies(seed: int, n_subjects: int = 30, n_columns: int = 200, copies: int = 4) -> pd.DataFrame:
    """Noise in which each subject has several rows that are nearly the same."""
    frame = noise(seed, n_subjects, n_columns).rename_axis("subject")
    frame = frame.loc[frame.index.repeat(copies)].reset_index()
    jitter = np.random.default_rng([seed, 1]).normal(scale=0.05, size=(len(frame), n_columns))
    frame.iloc[:, 1:-1] += jitter
    return frame


def simulated_table(rows: int, columns: int) -> pd.DataFrame:
    """Standard normal columns, of which ten are shifted by the class."""
    values, label = np.random.default_rng(0).normal(size=(rows, columns)), np.arange(rows) % 2
    values[:, :10] += np.outer(label, np.linspace(1.2, 0.3, 10))
    named = pd.DataFrame(values, columns=[f"g{i}" for i in range(columns)])
    return pd.concat([named, pd.Series(np.where(label, "case", "control"), name="label")], axis=1)


def survival_sample(n_rows=120, n_columns=5, seed=0, decimals=6):
    """The log hazard is x0 - x1 / 2, and about a third of the rows are censored."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, n_columns))
    waits = 3 * rng.exponential(size=n_rows) / np.exp(X[:, 0] - X[:, 1] / 2)
    followed = rng.uniform(0, 12, n_rows)
    return X, survival_label(waits <= followed, np.minimum(waits, followed).round(decimals))


def bent(n_rows: int, seed: int) -> pd.DataFrame:
    """A curve, a logarithm, two pairs and telling blanks, behind a number, two classes and three."""
    rng = np.random.default_rng(seed)
    year, marker, dose = rng.normal(size=(3, n_rows))
    site = rng.choice(["east", "north", "west"], n_rows, p=[0.3, 0.45, 0.25])
    skipped = rng.random(n_rows) < 0.1
    amount = 2 * np.abs(year) + marker * (1 + 1.5 * dose) + 2 * dose * (site == "west") + skipped
    amount += 0.4 * rng.normal(size=n_rows)
    columns = {"year": 2000 + 8 * year, "marker": np.exp(marker), "dose": np.where(skipped, np.nan, dose)}
    kind = pd.qcut(amount, 3, labels=["low", "mid", "top"]).astype(str)
    return pd.DataFrame(columns).assign(
        site=site, amount=amount, status=np.where(amount > 1.5, "ill", "well"), kind=kind
    )


def _shifted(rng, rows, columns, shifts, share=0.5, correlation=0.0):
    y = rng.random(rows) < share
    X = np.sqrt(1 - correlation) * rng.normal(size=(rows, columns))
    X += np.sqrt(correlation) * rng.normal(size=(rows, columns // 10)).repeat(10, axis=1)
    X[:, : len(shifts)] += np.outer(y, shifts)
    return X, np.where(y, "case", "control")


def _numeric(rng, rows, columns, weights, skewed=False):
    X = rng.normal(size=(rows, columns))
    y = X[:, : len(weights)] @ weights + rng.normal(size=rows)
    return X, np.exp(0.6 * y) if skewed else y


# Kinds of study, each with its number of training rows and what draws any number of rows.
FAMILIES = {
    "tall": (300, lambda rng, n: _shifted(rng, n, 20, [1.2, 0.9, 0.6, 0.4, 0.3])),
    "small": (40, lambda rng, n: _shifted(rng, n, 10, [1.2, 0.9, 0.6])),
    "wide": (80, lambda rng, n: _shifted(rng, n, 500, [1.4, 1.4, 1.4])),
    "wide, weak and correlated": (60, lambda rng, n: _shifted(rng, n, 300, [0.8] * 30, correlation=0.4)),
    "rare class": (300, lambda rng, n: _shifted(rng, n, 20, [1.3, 1.0, 0.7], share=0.06)),
    "numeric": (100, lambda rng, n: _numeric(rng, n, 20, [1.0, 0.6, 0.3])),
    "numeric, wide": (60, lambda rng, n: _numeric(rng, n, 300, [1.0, 0.7, 0.5])),
    "skewed label": (150, lambda rng, n: _numeric(rng, n, 10, [0.9, 0.6, 0.4], skewed=True)),
    "noise": (100, lambda rng, n: _shifted(rng, n, 20, [])),
    "noise, wide": (60, lambda rng, n: _shifted(rng, n, 300, [])),
}


def study(family: str, seed: int, fresh_rows: int = 0) -> pd.DataFrame:
    """A simulated study. Any fresh rows follow it, marked as test rows."""
    rows, draw = FAMILIES[family]
    X, y = draw(np.random.default_rng(seed), rows + fresh_rows)
    frame = pd.DataFrame(X).add_prefix("x").assign(label=y)
    return frame.assign(split=["train"] * rows + ["test"] * fresh_rows) if fresh_rows else frame
