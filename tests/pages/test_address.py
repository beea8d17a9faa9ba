import pytest

from pages.parts.workspace.address import analysis_of, as_text, settings_of, texts_of
from spsvm_core import Analysis
from spsvm_core.examples import EXAMPLES
from spsvm_core.groups import GroupSet

PRESETS = EXAMPLES["wdbc"].presets


@pytest.mark.parametrize(
    "analysis",
    [
        Analysis(),
        Analysis(keep=5, chosen_by="eye", norm=1, C=1e-6, C_prime=1e12, fill=False, repeats=2),
        Analysis(keep=5, groups=PRESETS["Ten measurements"]),  # fixed in advance
        Analysis(scaling="robust", log=("a, b", 'c"&'), degree=2, rare_below=0, missing_level=False),
        Analysis(
            log="all", label="null", positive="1.0", ignored=("5",), merged=(("a", "b"),), threshold=2.0
        ),
        Analysis(method="r-svm-plus", at=0.1 + 0.2, kernel="rbf", measure="balanced", score_threshold=-0.5),
        Analysis(tune="wide", norms=(1,), tuned=True, keep=3, chosen_by="rule", nested=True, resamples=20),
    ],
)
def test_an_address_gives_the_analysis_back(analysis):
    texts, left_out = texts_of(analysis, PRESETS)
    assert (analysis_of(texts, PRESETS, Analysis()), left_out) == ((analysis, []), [])


def test_the_released_links_mean_what_they_meant():
    texts = {"keep": "5", "norm": "1", "C": "0.5", "C_prime": "0", "fill": "false", "refit": "false"}
    texts |= {"multiclass": "per_class", "class_weight": "balanced", "folds": "3", "seed": "7"}
    expected = Analysis(keep=5, chosen_by="eye", norm=1, C=0.5, C_prime=0, fill=False, refit=False)
    expected = expected.replace(multiclass="per_class", class_weight="balanced", folds=3, seed=7)
    assert analysis_of(texts, {}, Analysis()) == (expected, [])
    assert texts_of(expected, {}) == (texts, [])


@pytest.mark.parametrize("text", ["oops", "-1", "nan", "1" * 30, "[" * 5000, "{}"], ids=range(6))
def test_a_value_that_cannot_be_used_is_named_and_the_rest_apply(text):
    texts = {"keep": text, "C": text, "groups": text, "scaling": text, "seed": "2"}
    analysis, refused = analysis_of(texts, PRESETS, Analysis())
    assert (analysis, set(refused)) == (Analysis(seed=2), {"keep", "C", "groups", "scaling"})


def test_what_does_not_fit_is_named():
    analysis = Analysis(groups=GroupSet(excluded=("a",)), ignored=tuple(map(str, range(500))), seed=1)
    assert texts_of(analysis, PRESETS) == ({"seed": "1"}, ["groups", "ignored"])


def test_every_default_can_be_spelt_out():
    texts = {name: as_text(value) for name, value in settings_of(Analysis()).items() if value is not None}
    assert analysis_of(texts, {}, Analysis()) == (Analysis(), [])


def test_prices_of_ones_own_and_a_panel_travel_in_a_link():
    presets = {"Pair": GroupSet.from_mapping({"pair": ["a", "b"]})}
    for analysis in (
        Analysis(groups=presets["Pair"], prices={"pair": 2.5, "c": 0}, spend=2.5),
        Analysis(prices={"a": 1, "b": 2}, panel=["a"], prespecified=True),
    ):
        texts, left_out = texts_of(analysis, presets)
        assert not left_out and analysis_of(texts, presets, Analysis()) == (analysis, [])
