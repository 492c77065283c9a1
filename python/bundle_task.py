"""Builds the Node task while the package is installed from a clone."""

import shutil
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class BundleTask(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        clone = Path(self.root).parent
        # The npm package and a source distribution hold the task, and not what it is built from.
        if not (clone / "kernel").is_dir():
            return
        npm = shutil.which("npm")
        if npm is None:
            raise RuntimeError(
                "Installing from a clone builds the Node task, which needs Node 20.12 or later, and npm."
            )
        if not (clone / "node_modules").is_dir():
            subprocess.run([npm, "ci", "--ignore-scripts"], cwd=clone, check=True)
        for script in ["kernel", "build:task"]:
            subprocess.run([npm, "run", script], cwd=clone, check=True)
