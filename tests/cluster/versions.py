"""Versions of the module in tests/guests/versioned."""

import hashlib
import random
from pathlib import Path


class ModuleVersions:
    def __init__(self, module_path, directory):
        self._v1_bytes = Path(module_path).read_bytes()
        self._directory = directory

    def get_bytes(self, version):
        """Patches `version` into the result of `get_version` and into the name of `only_in_v1`."""
        assert b"version #1" in self._v1_bytes
        patched = self._v1_bytes.replace(b"version #1", b"version #%d" % version)
        return patched.replace(b"only_in_v1", b"only_in_v%d" % version)

    def get_sha256(self, version):
        return hashlib.sha256(self.get_bytes(version)).hexdigest()

    def write_file(self, version):
        path = self._directory / f"v{version}" / "versioned.wasm"
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(self.get_bytes(version))
        return str(path)


def pad_module(module):
    """Appends an incompressible custom section of 2 MiB to `module`."""
    size_in_leb128 = b"\x80\x80\x80\x01"
    name = b"\x03pad"
    return module + b"\x00" + size_in_leb128 + name + random.Random(0).randbytes((2 << 20) - len(name))
