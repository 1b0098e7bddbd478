"""The jars and the SDK, which the wheel contains."""

import zipfile
from pathlib import Path

from .errors import Error

ASSETS = Path(__file__).parent / "_assets"
SDK = ASSETS / "sdk"


def find_jar(spark_version: str) -> Path:
    """The jar for a version of Spark."""
    line = next((line for line in ("3.5", "4") if spark_version.startswith(f"{line}.")), None)
    if line is None:
        raise Error(f"sparkwasm supports Spark 3.5 and 4, not {spark_version}")
    jar = next(ASSETS.glob(f"sparkwasm-spark{line}_*.jar"), None)
    if jar is None:
        raise Error(f"this installation has no jar for Spark {line}; install the wheel, or run `make package`")
    return jar


def read_builtin(name: str) -> bytes:
    """A built-in module. The jars hold them."""
    with zipfile.ZipFile(find_jar("4.0")) as archive:
        modules = {Path(entry).stem: entry for entry in archive.namelist() if entry.endswith(".wasm")}
        if name not in modules:
            raise Error(f"there is no built-in module {name}, only: {', '.join(sorted(modules))}")
        return archive.read(modules[name])
