"""Small seeded data sets for the tests of the SP-SVM family."""

import numpy as np
from sklearn.datasets import load_breast_cancer
from sklearn.preprocessing import scale


def sample(n_rows=60, n_columns=8, n_classes=2, seed=0):
    """Overlapping classes, whose signal fades from the first column to the last."""
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.arange(n_rows) % n_classes)
    centres = rng.normal(size=(n_classes, n_columns)) * 1.5 / np.sqrt(1 + np.arange(n_columns))
    return centres[y] + rng.normal(size=(n_rows, n_columns)), y


def wdbc():
    X, y = load_breast_cancer(return_X_y=True)
    return scale(X), y
