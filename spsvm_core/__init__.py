"""SP-SVM Explorer: how few of your columns do you need, and which?

The names in ``__all__`` are the public interface. Submodules are internal and may change.
"""

from importlib import import_module
from typing import Any

__version__ = "0.2.0"

# Imported on first use, so that the command starts without loading every solver.
_HOMES = {
    "Analysis": "analysis.settings",
    "BudgetClassifier": "estimators.budget",
    "BudgetRegressor": "estimators.budget_regression",
    "BudgetSurvival": "estimators.budget_survival",
    "DrSVC": "estimators.standard",
    "InputError": "errors",
    "L1SVC": "estimators.standard",
    "L2SVC": "estimators.standard",
    "NuSPSVC": "estimators.nu_sp",
    "NuSPSVCCV": "estimators.nu_sp_cv",
    "NuSPSVR": "estimators.nu_sp_regression",
    "Preprocessor": "preprocessing.preprocessor",
    "RMMClassifier": "estimators.radius",
    "RSVC": "estimators.radius",
    "RSVCPlus": "estimators.radius",
    "RSVCPlusCV": "estimators.radius_cv",
    "RSVCPlusMu": "estimators.radius",
    "SPSVC": "estimators.nu_sp",
    "compare": "api",
    "lam_path": "estimators.radius_cv",
    "load_example": "examples.loading",
    "load_model": "files.saved_model",
    "load_project": "files.project",
    "nu_path": "estimators.nu_path",
    "radius_bounds": "geometry",
    "read_groups": "groups",
    "read_table": "reading",
    "run": "api",
    "save_model": "files.model",
    "save_project": "files.project",
    "save_report": "files.report",
    "save_script": "files.script",
    "save_tables": "files.tables",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
