"""Work whose results may not change, written against the public interface alone so that any release runs it.

Each case runs in a folder that holds the simulated tables of inputs/ and the files that the release stored,
and gives plain JSON values.
"""

import csv
import io
import json
import runpy
import shlex
import shutil
from contextlib import chdir, redirect_stderr, redirect_stdout, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import spsvm_core as sp
from spsvm_core.cli.main import main

INPUTS = Path(__file__).parent / "inputs"
RECORDED = Path(__file__).parent / "recorded"
ANY = "<any>"
# Prose, versions and what varies from run to run: the key must stay, and its value is free.
FREE = {"notes", "verdict", "skipped", "warning", "per", "seconds", "version", "written_by"}
FREE |= {"duality_gap", "duality gap"}
# With costs of their own, the cases do not depend on how a budget that the default costs leave is filled.
TWO_NORM = {"norm": 2, "C": 4.0, "C_prime": 0.5}
ONE_NORM = {"norm": 1, "C": 18.0, "C_prime": 1.0}


def plain(value):
    if isinstance(value, dict):
        return {str(key): ANY if key in FREE else plain(entry) for key, entry in value.items()}
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist())
    if isinstance(value, list | tuple):
        return [plain(entry) for entry in value]
    return float(f"{value:.6g}") if isinstance(value, float) else value


def _cell(text):
    with suppress(ValueError):
        return float(text)
    return text


def _content(path):
    text = path.read_text(encoding="utf-8-sig")
    if path.suffix == ".json":
        return json.loads(text)
    header, *rows = csv.reader(io.StringIO(text))
    return {"header": header} | {name: [_cell(row[i]) for row in rows] for i, name in enumerate(header)}


def spsvm(command, **settings):
    """What the command prints as JSON, and the JSON and CSV files that it writes under out/."""
    words = shlex.split(command)
    if settings:
        Path("settings.json").write_text(json.dumps(settings))
        words += ["--settings", "settings.json"]
    with redirect_stdout(io.StringIO()) as printed, redirect_stderr(io.StringIO()) as errors:
        status = main(words)
    assert status == 0, errors.getvalue()
    files = sorted(path for path in Path("out").rglob("*") if path.suffix in (".json", ".csv"))
    found = {path.name: _content(path) for path in files}
    return found | ({"printed": json.loads(printed.getvalue())} if "--json" in words else {})


def fit(arguments, **settings):
    return partial(spsvm, f"fit {arguments} --json", **settings)


def compare(arguments, methods, **settings):
    named = " ".join(f"--method {method}" for method in methods.split())
    return partial(spsvm, f"compare {arguments} {named} --json", **settings)


# Each is saved as a model, a project and a script: the table, the flags and the settings.
SAVED = {
    "plain": ("study.csv", "--keep 3", {}),
    "groups": ("study.csv", "--groups groups.json --keep 2", ONE_NORM),
    "three": ("three.csv", "--keep 3", TWO_NORM),
    "tuned": ("study.csv", "--tune quick --norm 2", {"at_most": 3, "folds": 3}),
    "threshold": ("study.csv", "--keep 2 --positive east --nested", TWO_NORM | {"score_threshold": 0.4}),
    "products": ("study.csv", "--keep 4", TWO_NORM | {"degree": 2, "log": ["dose"], "scaling": "robust"}),
    "rival": ("study.csv", "--method l1-logistic --keep 3", {}),
    "radius": ("study.csv", "--method r-svm-plus-mu", {"at": 1.0, "folds": 2}),
    "kernel": ("three.csv", "--method rmm", {"kernel": "rbf", "at": 1.0, "folds": 2}),
}
REPRODUCE = "reproduce orange --only q=2 --runs {} --output {}"


def save(name, folder):
    table, flags, settings = SAVED[name]
    files = f"--model {folder}/{name}.json --project {folder}/{name}.spsvm --script {folder}/{name}.py.txt"
    return fit(f"{table} {flags} {files}", **settings)()


def store():
    """Writes to stored/ what a user of this release would have kept."""
    Path("stored").mkdir()
    for name in SAVED:
        save(name, "stored")
    fit("study.csv --keep 2 --project stored/no-data.spsvm --without-data", **ONE_NORM)()
    Path("stored/settings.json").write_text(sp.Analysis(keep=4, repeats=2, seed=7, **ONE_NORM).to_json())
    spsvm(REPRODUCE.format(1, "stored/orange.json"))


def use_saved(name, folder):
    new = "three.csv" if SAVED[name][0] == "three.csv" else "new.csv"
    with redirect_stdout(io.StringIO()):
        script = runpy.run_path(f"{folder}/{name}.py.txt")
    return {
        "script": script["result"].to_dict(),
        "project": fit(f"{folder}/{name}.spsvm")()["printed"],
        **spsvm(f"predict {folder}/{name}.json {new} -o out/predictions.csv"),
    }


def save_and_use(name):
    Path("saved").mkdir()
    return save(name, "saved") | use_saved(name, "saved")


def resume_reproduction():
    shutil.copy("stored/orange.json", "out")
    return spsvm(REPRODUCE.format(2, "out/orange.json"))


def _arrays(file="study.csv"):
    frame = pd.read_csv(file)
    return frame.filter(regex=r"^m\d").fillna(0).to_numpy(), frame["label"].to_numpy()


def _attributes(holder, names):
    return {name: getattr(holder, name) for name in names.split()}


def estimator(name, attributes, file="study.csv", **arguments):
    def fitted():
        X, y = _arrays(file)
        model = getattr(sp, name)(**arguments).fit(X, y)
        answers = {"scores": model.decision_function(X[:4]), "predictions": model.predict(X[:4])}
        return _attributes(model, attributes) | answers

    return fitted


def tuned_on_subjects():
    frame = pd.read_csv("visits.csv")
    search = sp.NuSPSVCCV(
        Cs=[12, 30], rule="one-se", at_most=4, measure="balanced", cv=3, fill=True, refit=True
    ).set_params(preprocessor=sp.Preprocessor(), always_keep=["m6"])
    search.fit(frame.filter(regex=r"^m\d"), frame["label"], subjects=frame["patient"])
    return _attributes(search, "best_params_ cv_error_ cv_results_ selected_groups_ coef_")


def tuned_radius_model():
    search = sp.RSVCPlusCV(
        sp.RSVCPlus(class_weight="balanced"), Cs=[0.1, 1], lams=[0.1, 3], cv=3, preprocessor=sp.Preprocessor()
    )
    return _attributes(search.fit(*_arrays("uneven.csv")), "C_ lam_ cv_errors_")


def paths_and_bounds():
    X, y = _arrays()
    path = sp.nu_path(sp.NuSPSVC(fill=True), X, y)
    return {
        "nu_path": _attributes(path, "nus supports coefs full_coefs objectives epsilons"),
        "lam_path": [model.objective_ for model in sp.lam_path(sp.RSVCPlusMu(), X, y, [0.1, 1])],
        "bounds": _attributes(sp.radius_bounds(X), "exact half_diameter feature_max feature_sum jung lemma"),
    }


def loaded_model():
    model, rows = sp.load_model("stored/threshold.json"), pd.read_csv("new.csv")
    predictions = model.predict_table("new.csv")
    return _attributes(model, "classes_ feature_names_in_") | {
        "scores": model.decision_function(rows),
        "predictions": model.predict(rows),
        "error": predictions.error,
        "confusion": predictions.confusion.to_numpy(),
        "contributions": predictions.contributions(0).to_numpy(),
    }


def example():
    result = sp.run(sp.load_example("wdbc"), sp.Analysis(keep=3))
    return _attributes(result, "selected nu cv_error nested_error")


LINEAR = "coef_ intercept_ objective_"
CASES = {
    "the defaults": fit("study.csv"),
    "the defaults on a wide table": fit("wide.csv --keep 2"),
    "the defaults with a rare class": fit("uneven.csv --keep 2 --nested"),
    "an example": example,
    "2-norm, with every file": fit("study.csv --keep 3 --tables out --model out/model.json", **TWO_NORM),
    "1-norm": fit("study.csv --nu 0.5 --seed 3", **ONE_NORM),
    "1-norm on a wide table": fit("wide.csv --keep 6", **ONE_NORM),
    "the paper's model": fit("study.csv --keep 4", fill=False, refit=False, norm=2, C=10, C_prime=0.3),
    "lowest error, with repeats": fit("study.csv", rule="min", repeats=2, folds=3, **TWO_NORM),
    "other preprocessing": fit("study.csv --keep 5", impute="mean", encoding="binary", **TWO_NORM),
    "a cut label": fit("study.csv --label m1 --threshold 0.8 --ignore dose --keep 2", **TWO_NORM),
    "merged classes": fit("three.csv --merge-class elm oak --keep 2", **TWO_NORM),
    "a test file": fit("study.csv --test new.csv --keep 3", **TWO_NORM),
    "groups": fit("study.csv --groups groups.csv --ungrouped together", **TWO_NORM),
    "overlapping groups": fit("study.csv --groups overlap.gmt --ungrouped drop --keep 1", **TWO_NORM),
    "always kept": fit("study.csv --always-keep dose --keep 2 --nested", **TWO_NORM),
    "three classes, with tables": fit("three.csv --tables out", folds=2, **TWO_NORM),
    "three classes, 1-norm by class": fit("three.csv --keep 5", multiclass="per_class", **ONE_NORM),
    "nested": fit("study.csv --nested", folds=4, at_most=5, **TWO_NORM),
    "nested, 1-norm, with repeats": fit("study.csv --nested", folds=3, repeats=2, **ONE_NORM),
    "nested, by eye": fit("study.csv --nested", keep=5, chosen_by="eye", folds=3, **TWO_NORM),
    "nested, balanced": fit("uneven.csv --nested", folds=3, **TWO_NORM),
    "nested, with subjects and a split": fit("visits.csv --nested", folds=3, **TWO_NORM),
    "tuned and nested": fit("study.csv --tune quick --nested", at_most=3, folds=3, fill=False),
    "tuned at a budget": fit("study.csv --tune wide --norm 2 --keep 2", folds=3),
    "tuned as in the paper": fit("study.csv --tune paper --norm 1", at_most=3, folds=2),
    "permutations": fit("study.csv --permutations 7", folds=3, at_most=2, **TWO_NORM),
    "permutations of noise": fit(
        "wide.csv --label m40 --threshold 0 --keep 2 --permutations 9", folds=2, **TWO_NORM
    ),
    "resamples": fit("study.csv --keep 4 --resamples 9", **TWO_NORM),
    **{
        name: fit(f"study.csv --method {name}", folds=3)
        for name in ("l1-svm", "dr-svm", "svm-rfe", "f-test", "l2-svm", "r-svm", "r-svm-plus")
    },
    "a rival, nested": fit("three.csv --method f-test --nested", folds=3),
    "a soft ball": fit(
        "study.csv --method r-svm-plus-mu", radius="exact", outlier_fraction=0.1, at=1, folds=2
    ),
    "compare": compare("study.csv", "nu-sp-svm-2 f-test l2-svm", **TWO_NORM),
    "compare at a budget": compare("study.csv --keep 2", "nu-sp-svm l1-svm l1-logistic svm-rfe rmm", folds=3),
    "compare, nested": compare(
        "study.csv --nested --significance t", "nu-sp-svm-1 f-test l2-svm", folds=3, **ONE_NORM
    ),
    "compare, held out": compare("visits.csv --significance mcnemar --keep 2", "nu-sp-svm-2 dr-svm"),
    **{f"saving {name}": partial(save_and_use, name) for name in ("groups", "tuned", "threshold", "kernel")},
    **{f"stored {name}": partial(use_saved, name, "stored") for name in SAVED},
    "a stored project without data": fit("stored/no-data.spsvm --data study.csv"),
    "stored settings": fit("study.csv --settings stored/settings.json"),
    "a stored model in Python": loaded_model,
    "a stored reproduction, with one more run": resume_reproduction,
    "NuSPSVC": estimator("NuSPSVC", f"{LINEAR} support_ full_coef_ epsilon_"),
    "NuSPSVC, retrained": estimator(
        "NuSPSVC", f"{LINEAR} support_", "three.csv", norm=1, fill=True, refit=True
    ),
    "SPSVC": estimator("SPSVC", f"{LINEAR} support_"),
    **{name: estimator(name, LINEAR) for name in ("L1SVC", "L2SVC", "DrSVC", "RMMClassifier")},
    **{name: estimator(name, f"{LINEAR} mu_") for name in ("RSVC", "RSVCPlus", "RSVCPlusMu")},
    "NuSPSVCCV": estimator(
        "NuSPSVCCV", "best_params_ cv_error_ support_", Cs=[10, 30], C_prime_ratios=[0.1], cv=3
    ),
    "NuSPSVCCV with subjects": tuned_on_subjects,
    "RSVCPlusCV": estimator("RSVCPlusCV", "C_ lam_ cv_errors_", Cs=[0.1, 1], lams=[0.1, 3], cv=3),
    "RSVCPlusCV, balanced": tuned_radius_model,
    "paths and bounds": paths_and_bounds,
}


def outcome(case, release):
    with TemporaryDirectory() as folder, chdir(folder):
        shutil.copytree(INPUTS, folder, dirs_exist_ok=True)
        shutil.copytree(RECORDED / release, "stored")
        Path("out").mkdir()
        return plain(CASES[case]())
