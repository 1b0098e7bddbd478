"""Has the Makefile build what the wheel carries besides Python."""

import os
import platform
import subprocess
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class Hook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        # Set by those who have put the libraries and jars in place themselves, as the release workflow does.
        if not os.environ.get("SPARKWASM_PREBUILT"):
            subprocess.run(["make", "package"], cwd=self.root, check=True)
        system = "macosx_11_0" if platform.system() == "Darwin" else "manylinux2014"
        build_data.update(pure_python=False, tag=f"cp310-abi3-{system}_{platform.machine()}")
