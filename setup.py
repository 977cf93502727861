"""Puts the configs into the built package. The rest of the set-up is in pyproject.toml."""

from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py


class BuildWithConfigs(build_py):
    def run(self) -> None:
        super().run()
        self.copy_tree("configs", str(Path(self.build_lib, "text_det2", "model_zoo", "configs")))


setup(cmdclass={"build_py": BuildWithConfigs})
