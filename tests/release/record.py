"""Store what a user of a release would have kept, with CHECKOUT a copy of that release and NAME its version:

    PYTHONPATH=CHECKOUT python tests/release/record.py NAME

The tables in inputs/ are simulated. Never record from later code to make a test pass.
"""

import io
import json
import shutil
import sys
from contextlib import chdir, redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory

import spsvm_core
from spsvm_core.cli.main import main

INPUTS = Path(__file__).parent / "inputs"
RECORDED = Path(__file__).parent / "recorded"
# The flags and settings of each analysis that is saved as a model, a project and a script.
SAVED = {
    "plain": ("study.csv --keep 3", {"refine": False}),
    "refined": ("study.csv --refine --keep 4 --always-keep dose", {}),
    "groups": ("study.csv --refine --groups groups.json --keep 2", {}),
    "three": ("three.csv --refine --keep 3", {}),
    "number": ("study.csv --refine --label m1 --keep 3", {}),
    "costs": ("study.csv --refine --keep 2 --miss-cost east 5", {}),
    "sensitivity": ("study.csv --refine --keep 2 --sensitivity 0.9", {}),
    "threshold": ("study.csv --keep 2", {"score_threshold": 0.4}),
    "products": ("study.csv --refine --keep 4", {"degree": 2, "log": ["dose"], "scaling": "robust"}),
    "panel": ("study.csv --refine --panel m1 m2", {}),
    "kernel": ("three.csv --method rmm", {"kernel": "rbf", "at": 1.0, "folds": 2}),
    "survival": ("cohort.csv --keep 3 --horizon 24", {}),
}


def spsvm(command):
    """What the command prints."""
    with redirect_stdout(io.StringIO()) as printed:
        assert main(command.split()) == 0
    return printed.getvalue()


def new_rows(name):
    return {"three": "three.csv", "kernel": "three.csv", "survival": "cohort.csv"}.get(name, "new.csv")


def store(folder):
    for name, (flags, settings) in SAVED.items():
        Path("settings.json").write_text(json.dumps(settings))
        stem = folder / name
        files = f"--model {stem}.json --project {stem}.spsvm --script {stem}.py.txt"
        printed = json.loads(spsvm(f"fit {flags} --settings settings.json {files} --json"))
        Path(f"{stem}.printed").write_text(
            json.dumps({key: printed[key] for key in printed if key != "notes"})
        )
        spsvm(f"predict {stem}.json {new_rows(name)} -o {stem}.csv")
    spsvm(f"fit study.csv --keep 2 --project {folder}/no-data.spsvm --without-data")
    (folder / "settings.json").write_text(spsvm_core.Analysis(keep=4, repeats=2, seed=7).to_json())
    spsvm(f"reproduce orange --only q=2 --runs 1 --output {folder}/orange.json")


if __name__ == "__main__":
    if len(sys.argv) != 2 or Path(spsvm_core.__file__).resolve().parents[1] == RECORDED.resolve().parents[2]:
        raise SystemExit(__doc__)
    with TemporaryDirectory() as scratch, chdir(scratch):
        shutil.copytree(INPUTS, scratch, dirs_exist_ok=True)
        Path("stored").mkdir()
        store(Path("stored"))
        shutil.copytree("stored", RECORDED / sys.argv[1])
