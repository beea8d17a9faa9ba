import ast
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from spsvm_core import InputError, compare, run

NOTEBOOK = Path(__file__).parent.parent / "docs" / "example.ipynb"


def test_the_example_notebook_runs_and_shows_what_it_says():
    names, shown = {}, []
    for cell in json.loads(NOTEBOOK.read_text(encoding="utf-8"))["cells"]:
        if cell["cell_type"] == "code":
            code = ast.parse("".join(cell["source"]))
            last = code.body.pop().value if isinstance(code.body[-1], ast.Expr) else None
            exec(compile(code, "cell", "exec"), names)
            if last:
                shown.append(eval(compile(ast.Expression(last), "cell", "eval"), names))
    result, verdict, weights, curve, figure, error = shown
    assert "4 of the 30 features" in result._repr_html_()
    assert f"{result.cv_error:.1%}" in verdict
    assert sorted(weights.feature[:-1]) == result.selected
    assert curve["cv error"][3] == figure.data[-1].y[0] == result.cv_error
    assert len(figure.data[1].y) == 30
    assert error < 0.1


@pytest.mark.parametrize("function", [run, compare])
@pytest.mark.parametrize(("X", "frame"), [(np.eye(4), "pd.DataFrame(X)"), (pd.DataFrame(np.eye(4)), "X")])
@pytest.mark.parametrize("y", [[0, 1, 0, 1], np.arange(4) % 2, pd.Series(list("abab"))])
def test_x_and_y_get_the_right_call(function, X, frame, y):
    with pytest.raises(InputError) as refusal:
        function(X, y)
    assert f'{function.__name__}({frame}.assign(label=y), Analysis(label="label"))' in str(refusal.value)
