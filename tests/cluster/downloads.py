"""Test dependencies that are downloaded once and cached."""

import hashlib
import os
import subprocess
from pathlib import Path

from support import ROOT

CACHE = Path(os.environ.get("SPARKWASM_CACHE", ROOT / "build"))
POM = Path(__file__).with_name("pom.xml")


def download_jars(profile, properties):
    """Returns the directory with the jars of the Maven `profile`, excluding those that Spark provides."""
    key = hashlib.sha256(POM.read_bytes() + repr(properties).encode()).hexdigest()[:12]
    directory = CACHE / "cluster" / f"{profile}-{key}"
    if not (directory / ".stamp").exists():
        command = ["mvn", "--batch-mode", "--quiet", "--file", POM, f"-P{profile}", "dependency:copy-dependencies"]
        command += [f"-DoutputDirectory={directory}", "-DexcludeGroupIds=io.netty,org.slf4j,org.scala-lang,org.antlr"]
        command += [f"-D{name}={value}" for name, value in properties.items()]
        # JAVA_HOME may be an older Spark's JDK. Maven needs the system JDK, for its trust store.
        subprocess.run(command, env={key: value for key, value in os.environ.items() if key != "JAVA_HOME"}, check=True)
        (directory / ".stamp").touch()
    return directory


def install_seaweedfs():
    """Returns the executable of SeaweedFS, an S3 server."""
    prefix = CACHE / "seaweedfs"
    if not (prefix / "bin/weed").exists():
        subprocess.run([ROOT / "scripts/install-from-conda-forge", prefix, "seaweedfs=4.18"], check=True)
    return prefix / "bin/weed"
