"""The figures that the papers print: test error in percent, and the number of features."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple


class Published(NamedTuple):
    error: float
    features: float | None = None


def _table(
    methods: Sequence[str],
    errors: Mapping[str, Sequence[float]],
    features: Mapping[str, Sequence[float]] | None = None,
) -> dict[tuple[str, str], Published]:
    return {
        (case, method): Published(row[place], features[case][place] if features else None)
        for case, row in errors.items()
        for place, method in enumerate(methods)
    }


_FIVE = ("l2-svm", "l1-svm", "dr-svm", "nu-sp-svm-2", "nu-sp-svm-1")
_MULTICLASS = _table(
    _FIVE,
    {"segmentation": (9.05, 9.00, 8.24, 8.43, 8.52), "waveform": (13.87, 14.33, 14.20, 13.87, 14.07)},
    {"segmentation": (18, 13, 15, 13, 10), "waveform": (40, 38, 30, 17, 15)},
)

# By experiment, then by case and method.
PUBLISHED: dict[str, dict[tuple[str, str], Published]] = {
    "orange": _table(
        _FIVE,
        {
            "q=0": (7.87, 7.30, 7.30, 6.89, 6.89),
            "q=2": (10.56, 8.16, 8.42, 6.78, 6.81),
            "q=4": (13.83, 8.71, 8.84, 6.88, 6.91),
            "q=6": (15.89, 8.75, 9.19, 6.64, 6.74),
            "q=8": (18.81, 8.93, 10.05, 6.76, 6.85),
            "q=12": (23.59, 8.80, 11.11, 6.64, 6.70),
            "q=16": (27.18, 8.98, 12.86, 6.84, 6.97),
        },
        {
            "q=0": (5, 4.46, 4.75, 2.66, 2.67),
            "q=2": (14, 6.34, 7.46, 2.45, 2.27),
            "q=4": (27, 6.49, 9.79, 2.48, 2.27),
            "q=6": (44, 6.41, 13.56, 2.36, 2.44),
            "q=8": (65, 6.22, 18.63, 2.27, 2.38),
            "q=12": (119, 7.60, 25.44, 2.15, 2.21),
            "q=16": (189, 10.00, 34.81, 2.53, 2.56),
        },
    ),
    "uci": _table(
        (*_FIVE[:3], "svm-rfe", *_FIVE[3:]),
        {
            "abalone": (21.10, 20.51, 20.60, 20.90, 20.90, 20.85),
            "credit": (10.65, 11.07, 11.07, 10.99, 10.68, 11.02),
            "hand": (9.17, 9.24, 9.20, 9.43, 9.15, 9.29),
            "image": (14.94, 12.94, 13.11, 14.05, 13.18, 12.98),
            "ionosphere": (11.93, 11.73, 12.38, 13.76, 11.79, 12.27),
            "pima": (23.63, 23.29, 23.35, 23.78, 23.36, 23.00),
            "spam": (6.88, 7.15, 7.03, 6.78, 6.99, 7.09),
            "wdbc": (2.97, 4.31, 3.19, 3.43, 3.28, 3.77),
        },
        {
            "abalone": (8, 7.96, 8, 4.34, 5.36, 5.80),
            "credit": (15, 1.16, 2.08, 4.32, 7.16, 1.36),
            "hand": (62, 55.68, 55.56, 34.82, 45.72, 42.06),
            "image": (18, 13.96, 17.24, 16.06, 14.38, 13.52),
            "ionosphere": (33, 24.42, 30.92, 13.96, 18.32, 17.44),
            "pima": (8, 7.44, 7.76, 5.26, 6.34, 6.72),
            "spam": (57, 54.52, 56.22, 44.68, 44.88, 42.88),
            "wdbc": (30, 18.52, 27.38, 21.80, 22.64, 13.80),
        },
    ),
    "dexter": _table(
        _FIVE, {"dexter": (6.45, 8.10, 6.05, 6.4, 7.75)}, {"dexter": (7142, 159, 5750, 1487, 79)}
    ),
    # From the text beside the figure, which rounds the last two.
    "adult": _table(_FIVE, {"adult": (16.33, 15.97, 15.97, 16, 16)}, {"adult": (14, 13.9, 13.9, 12, 12)}),
    "multiclass": _MULTICLASS
    | {(case, f"{method}-joint"): one for (case, method), one in _MULTICLASS.items() if "nu" in method},
    "microarray": _table(
        ("l2-svm", "l1-svm", "dr-svm", "svm-rfe", "r-svm", "r-svm-plus-mu"),
        {"west": (36.73, 34.70, 40.82, 40.82, 36.73, 30.61)},
        {"west": (4202.2, 743.7, 1694.3, 341.7, 554.9, 34.2)},
    ),
    "kernels": _table(
        ("l2-svm", "rmm", "r-svm-plus-mu", "r-svm-plus"),
        {
            "breast-linear": (29.75, 29.74, 28.99, 28.40),
            "breast-quadratic": (26.51, 26.61, 27.27, 27.00),
            "breast-cubic": (27.86, 27.12, 26.61, 27.05),
            "breast-gaussian": (29.49, 29.44, 29.83, 29.03),
            "heart-linear": (16.07, 16.36, 16.44, 16.13),
            "heart-quadratic": (19.63, 20.04, 20.39, 18.94),
            "heart-cubic": (17.93, 17.91, 18.18, 17.10),
            "heart-gaussian": (30.01, 29.95, 30.85, 26.87),
            "thyroid-linear": (8.60, 8.79, 9.95, 8.19),
            "thyroid-quadratic": (4.69, 4.64, 4.49, 4.29),
            "thyroid-cubic": (5.60, 6.04, 4.32, 4.40),
            "thyroid-gaussian": (5.03, 5.45, 5.09, 4.28),
            "titanic-linear": (22.71, 22.76, 22.70, 22.91),
            "titanic-quadratic": (23.21, 23.06, 23.04, 22.93),
            "titanic-cubic": (22.77, 22.66, 22.74, 22.42),
            "titanic-gaussian": (22.76, 22.62, 22.84, 22.32),
        },
    ),
}
