"""Every release's recorded results still come out; see record.py."""

import json
import math

import pytest

from tests.release.cases import ANY, RECORDED, outcome

# A gap of 10⁻⁶ fixes weights to about its root. One more wrong row moves an error by at least 0.007.
TOLERANCE = 3e-3
RECORDS = [
    pytest.param(path.stem, record["case"], record["result"], id=f"{path.stem}: {record['case']}")
    for path in sorted(RECORDED.glob("*.jsonl"))
    for record in map(json.loads, path.read_text(encoding="utf-8").splitlines())
]


def differences(then, now, where=""):
    """Objects may have gained keys, and tables columns at their end."""
    if isinstance(then, dict) and isinstance(now, dict):
        for key, value in then.items():
            if key not in now:
                yield f"{where}/{key} is gone"
            else:
                found = now[key][: len(value)] if key == "header" else now[key]
                yield from differences(value, found, f"{where}/{key}")
    elif isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        for place, pair in enumerate(zip(then, now, strict=True)):
            yield from differences(*pair, f"{where}/{place}")
    elif then not in (ANY, now) and not _are_close(then, now):
        yield f"{where} was {then!r} and is {now!r}"


def _are_close(then, now):
    numbers = isinstance(then, float) and isinstance(now, float | int)
    return numbers and math.isclose(then, now, rel_tol=TOLERANCE, abs_tol=TOLERANCE)


@pytest.mark.parametrize(("release", "case", "recorded"), RECORDS)
def test_the_result_is_the_recorded_one(release, case, recorded):
    found = list(differences(recorded, outcome(case, release)))
    assert not found, "\n".join(found[:20])


@pytest.mark.parametrize(
    ("change", "is_allowed"),
    [
        ({"added": 1, "header": ["a", "b", "c"], "notes": ["reworded"], "error": 0.2001}, True),
        ({"header": ["a", "c", "b"]}, False),
        ({"error": 0.207}, False),
        ({"selected": ["m1", "m2"]}, False),
        ({"report": {}}, False),
    ],
)
def test_only_additions_pass(change, is_allowed):
    then = {"header": ["a", "b"], "notes": ANY, "error": 0.2, "selected": ["m1"], "report": {"low": ANY}}
    assert (not list(differences(then, then | change))) == is_allowed
