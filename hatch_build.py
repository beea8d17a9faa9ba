"""Puts the dashboard inside the package in a real wheel, so that the wheel has one top-level name."""

from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

DASHBOARD = ("app.py", "pages", "datasets", ".streamlit")


class BundleDashboard(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version != "editable":
            build_data["force_include"].update({name: f"spsvm_core/_app/{name}" for name in DASHBOARD})
