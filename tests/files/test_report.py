import json
import re
from html import unescape
from html.parser import HTMLParser

import pytest

from spsvm_core import Analysis, InputError, __version__, compare, run, save_report
from spsvm_core.files.report import report_bytes
from spsvm_core.summary.methods_paragraph import methods_text

MARKUP = '</script><!--<img src="x">'


def tags_of(html):
    parser, tags = HTMLParser(), []
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.feed(html)
    return tags


def content_of(html):
    return json.loads(re.search(r'id="content">(.*?)</script>', html)[1])


def test_the_report_holds_the_whole_path_and_names_stay_text(frame):
    frame = frame.rename(columns={"dose": MARKUP}).replace({"case": f"case{MARKUP}"}).assign(constant=1)
    html = report_bytes(run(frame, Analysis(label="status", keep=3, folds=2))).decode()
    content, tags = content_of(html), tags_of(html)
    assert (len(content["view"]["slider"]["labels"]), content["index"]) == (6, 2)
    assert MARKUP in [row["cells"][0] for row in content["view"]["cells"][1]["rows"][2]]
    assert [tag for tag, _ in tags if tag in ("script", "img")] == ["script"] * 3
    assert [found.get("src") or found["href"] for _, found in tags if found.keys() & {"src", "href"}] == [
        "data:,"
    ]
    assert "Left out 'constant'" in unescape(html[: html.index("<script")])


def test_the_report_leads_with_the_answer_and_adds_what_was_asked_for(frame, result, tmp_path):
    def sections(html):
        return [found["id"] for tag, found in tags_of(html) if tag == "section"]

    usual = sections(report_bytes(result).decode())
    assert (*usual[:2], usual[-1]) == ("answer", "view", "method") and {"features", "samples"} < set(usual)

    frame = frame.assign(part=["train"] * 48 + ["test"] * 12)
    analysis = Analysis(label="status", split="part", keep=2, folds=2, learning_curve=True)
    board, tested = compare(frame, analysis, methods=["f-test", "l2-svm"]), run(frame, analysis)
    html = report_bytes(tested, comparison=board, looks=3).decode()
    assert set(sections(html)) - set(usual) == {"learning", "comparison"}
    assert board.verdict in unescape(html) and "3 models were tried on the test rows" in html
    with pytest.raises(InputError, match="other rows"):
        save_report(result, tmp_path / "report.html", comparison=board)


@pytest.mark.parametrize(
    "settings", [{"method": "l2-svm"}, {"method": "f-test"}, {"method": "rmm", "kernel": "rbf"}], ids=str
)
def test_methods_with_no_cut_off_or_no_budget_have_a_report_too(study, settings):
    result = run(study, Analysis(folds=2, **settings))
    view = content_of(report_bytes(result).decode())["view"]
    assert view["readouts"][1]["values"][result.index] == f"{result.assessment.estimate.value:.1%}"


@pytest.mark.parametrize(
    ("settings", "said", "unsaid"),
    [
        (
            {},
            ["a charge for each feature", "allowing for those choices", "replaced by the median"],
            ["nested", "logarithm of '", "pooled", "tied"],
        ),
        (
            {"keep": 2, "norm": 1, "C": 7},
            ["1-norm ν-SP-SVM [1] with C = 7", "at most 2 of 6"],
            ["allowing for", "in advance"],
        ),
        (
            {"keep": 2, "chosen_by": "eye", "refit": False},
            ["errors in view", "allowing for"],
            ["retrained", "by eye"],
        ),
        ({"nested": True, "rule": "min"}, ["nested cross-validated", "gave the best cross"], ["a charge"]),
        ({"keep": 1, "tune": "quick", "log": ("marker",)}, ["chose the norm", "logarithm of 'marker'"], []),
        ({"at": 0.1, "method": "r-svm-plus", "kernel": "rbf"}, ["Gaussian", "λ = 0.1"], ["ν", "retrained"]),
    ],
    ids=str,
)
def test_the_methods_paragraph_says_what_was_run(study, settings, said, unsaid):
    result = run(study, Analysis(folds=2, seed=11, **settings))
    paragraph, references = methods_text(result)
    always = [
        "2-fold",
        "seed 11",
        f"error was {result.to_dict()['report']['error']['value']:.1%}",
        __version__,
    ]
    assert [words for words in always + said if words not in paragraph] == []
    assert [words for words in unsaid if words in paragraph] == []
    assert ("Kalousis" if "method" in settings else "Gómez-Verdejo") in references[0]
