"""Record a release's results and stored files, with CHECKOUT a checkout of that release:

    PYTHONPATH=CHECKOUT python tests/release/record.py

Never record from later code to make a test pass. If a recorded result is wrong, give the case a table or
settings that the correction does not touch, and record the same release again.
"""

import json
import shutil
import subprocess
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from cases import CASES, INPUTS, RECORDED, outcome, store

import spsvm_core


def record():
    checkout = Path(spsvm_core.__file__).resolve().parents[1]
    if checkout == Path(__file__).resolve().parents[2]:
        raise SystemExit(__doc__)
    release = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=checkout, text=True)[:7]
    if not (RECORDED / release).exists():
        with TemporaryDirectory() as folder, chdir(folder):
            shutil.copytree(INPUTS, folder, dirs_exist_ok=True)
            store()
            shutil.copytree("stored", RECORDED / release)
    lines = [json.dumps({"case": case, "result": outcome(case, release)}) + "\n" for case in CASES]
    (RECORDED / f"{release}.jsonl").write_text("".join(lines), encoding="utf-8")
    print(f"Recorded {len(lines)} cases of {release}.")


if __name__ == "__main__":
    record()
