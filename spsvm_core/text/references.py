"""How a methods paragraph names each method, and the literature that it cites."""

from spsvm_core.methods.method import ModelSettings

REFERENCES = {
    "sp-svm": "V. Gómez-Verdejo, M. Martínez-Ramón, J. Arenas-García, M. Lázaro-Gredilla and "
    "H. Molina-Bulla. Support vector machines with constraints for sparsity in the primal parameters. "
    "IEEE Transactions on Neural Networks, 2011. doi:10.1109/TNN.2011.2148727.",
    "radius": "H. Do and A. Kalousis. Convex formulations of radius-margin based support vector machines. "
    "Proceedings of the 30th International Conference on Machine Learning, JMLR W&CP 28, 2013.",
    "r-svm": "H. Do, A. Kalousis and M. Hilario. Feature weighting using margin and radius based error bound "
    "optimization in SVMs. European Conference on Machine Learning, 2009.",
    "l1": "J. Zhu, S. Rosset, T. Hastie and R. Tibshirani. 1-norm support vector machines. Advances in "
    "Neural Information Processing Systems 16, 49-56, 2004.",
    "dr": "L. Wang, J. Zhu and H. Zou. The doubly regularized support vector machine. Statistica Sinica 16, "
    "589-615, 2006.",
    "rfe": "I. Guyon, J. Weston, S. Barnhill and V. Vapnik. Gene selection for cancer classification using "
    "support vector machines. Machine Learning 46, 389-422, 2002.",
    "rmm": "P. K. Shivaswamy and T. Jebara. Maximum relative margin and data-dependent regularization. "
    "Journal of Machine Learning Research 11, 2010.",
}

_UNTIL_FULL = "lowering the penalty until the budget was filled"
_WITH_RADIUS = "{cite} with C = {model.C:g} and {radius}."
# A sentence, in which {cite} stands for the references that are named after it.
DESCRIPTIONS = {
    "nu-sp-svm": (
        "Selection was by the {model.norm}-norm ν-SP-SVM {cite} "
        "with C = {model.C:g} and C′ = {model.C_prime:g}.",
        "sp-svm",
    ),
    "l2-svm": ("The classifier is a linear SVM on all the features (hinge loss, 2-norm penalty).",),
    "l1-svm": (f"Selection was by the 1-norm SVM {{cite}}, {_UNTIL_FULL}.", "l1"),
    "dr-svm": (
        f"Selection was by the doubly regularised SVM {{cite}} with C = {{model.C:g}}, {_UNTIL_FULL}.",
        "dr",
    ),
    "svm-rfe": ("Selection was by recursive feature elimination with a linear SVM {cite}.", "rfe"),
    "l1-logistic": (f"Selection was by L1-penalised logistic regression, {_UNTIL_FULL}.",),
    "f-test": ("Selection was by the F statistic of a one-way analysis of variance.",),
    "r-svm": ("The classifier is the radius-margin SVM R-SVM {cite}.", "r-svm", "radius"),
    "r-svm-plus-mu": (f"The classifier is R-SVM⁺μ {_WITH_RADIUS}", "radius"),
    "r-svm-plus": (f"The classifier is R-SVM⁺ {_WITH_RADIUS}", "radius"),
    "rmm": ("The classifier is the relative margin machine {cite} with B = {model.output_bound:g}.", "rmm"),
}


class Citations:
    """Numbers references in the order in which they are cited."""

    def __init__(self) -> None:
        self.references: list[str] = []

    def __call__(self, *keys: str) -> str:
        self.references = list(dict.fromkeys([*self.references, *(REFERENCES[key] for key in keys)]))
        return f"[{', '.join(str(self.references.index(REFERENCES[key]) + 1) for key in keys)}]"


def describe_method(model: ModelSettings, cite: Citations) -> str:
    sentence, *keys = DESCRIPTIONS[model.method]
    radius = "the exact enclosing ball"
    if model.radius == "pairwise":
        radius = "half the largest pairwise distance as the radius"
    elif model.outlier_fraction:
        radius = f"an enclosing ball that may leave out {100 * model.outlier_fraction:g}% of the rows"
    return sentence.format(model=model, cite=cite(*keys), radius=radius)
