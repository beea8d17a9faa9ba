"""The dashboard's C and C′: cross-validated error on the bundled examples, over a grid of both."""

from pathlib import Path

import numpy as np
from sklearn.model_selection import StratifiedKFold

from spsvm_core.evaluation.recipe import Recipe, encode
from spsvm_core.examples import EXAMPLES
from spsvm_core.models.method import Design, Model, predicted_classes
from spsvm_core.models.nu_sp_method import NU_SP_SVM
from spsvm_core.tables import make_dataset

BUDGETS = (1, 2, 3, 5, 10)
MOST_ROWS = 3000
SETTINGS = [
    *((2, C, ratio) for C in (3, 10, 30, 100, 300) for ratio in (0.1, 0.3, 1)),
    *((1, C, ratio) for C in (5, 10, 20, 50, 100, 300) for ratio in (0.05, 0.3)),
]

Fold = tuple[Design, np.ndarray, np.ndarray]


def folds_of(key: str) -> list[Fold]:
    dataset = make_dataset(EXAMPLES[key].load())
    dataset = dataset.take(np.random.default_rng(0).permutation(len(dataset.y))[:MOST_ROWS])
    folds = []
    for train, test in StratifiedKFold(5).split(dataset.y, dataset.y):
        encoded = encode(dataset, train, Recipe())
        folds.append((encoded.design, encoded.transform(test), dataset.y[test]))
    return folds


def errors(folds: list[Fold], model: Model) -> np.ndarray:
    """In per cent, at each of the small budgets and then at the full one."""
    table = []
    for design, X, y in folds:
        steps = NU_SP_SVM.path(model, design, np.minimum([*BUDGETS, np.inf], len(design.groups)))
        table.append([np.mean(predicted_classes(step.rule.scores(X)) != y) for step in steps])
    return 100 * np.mean(table, axis=0)


def run(data_dir: Path | None) -> str:
    folds = {key: folds_of(key) for key in EXAMPLES}
    lines = [f"| Norm | C | C′/C | {' | '.join(folds)} |", "|---" * (3 + len(folds)) + "|"]
    for norm, C, ratio in SETTINGS:
        model = Model(norm=norm, C=C, C_prime=ratio * C, class_weight="none")
        # The 1-norm is never the default for ten classes, and takes long there.
        found = [None if (norm, key) == (1, "digits") else errors(folds[key], model) for key in folds]
        cells = ["" if error is None else f"{error[:-1].mean():.1f} / {error[-1]:.1f}" for error in found]
        lines.append(f"| {norm} | {C} | {ratio} | {' | '.join(cells)} |")
        print(lines[-1], flush=True)
    return "\n".join(lines)
