import json
import subprocess
import sys
from pathlib import Path

import pandas as pd

from spsvm_core import Analysis, run, save_model

ROOT = Path(__file__).parents[2]
STUDY = ROOT / "tests" / "files" / "samples" / "study.csv"
SLOW_TO_LOAD = (
    *("sklearn", "plotly", "streamlit", "joblib", "scipy.stats", "scipy.optimize", "scipy.sparse"),
    *("spsvm_core.solvers", "qpsolvers", "daqp", "highspy", "clarabel", "piqp"),
)
PROGRAM = """
import json, sys
from spsvm_core.cli.main import main

codes = [main(["predict", model, sys.argv[1], "--explain", "1"]) for model in sys.argv[2:]]
print(json.dumps([codes, list(sys.modules)]))
"""


def test_predicting_loads_no_solver_and_no_large_library(tmp_path):
    frame = pd.read_csv(STUDY).drop(columns="sample")
    analyses = {
        "classes": Analysis(label="status", keep=3, folds=2),
        "numbers": Analysis(label="dose", task="regression", keep=2, folds=2),
    }
    for name, analysis in analyses.items():
        save_model(run(frame, analysis), tmp_path / name)
    command = [sys.executable, "-c", PROGRAM, STUDY, *(tmp_path / name for name in analyses)]
    ran = subprocess.run(command, cwd=ROOT, capture_output=True, encoding="utf-8", check=True)
    codes, loaded = json.loads(ran.stdout.splitlines()[-1])
    assert codes == [0, 0] and "AUC" in ran.stderr and "RMSE" in ran.stderr
    assert not set(SLOW_TO_LOAD).intersection(loaded)
