from types import SimpleNamespace

import pyspark
import pytest

from cluster import standalone
from cluster.versions import ModuleVersions
from sparkwasm import assets


@pytest.fixture(scope="package")
def versions(build_guest, tmp_path_factory):
    return ModuleVersions(build_guest("versioned"), tmp_path_factory.mktemp("versions"))


@pytest.fixture(scope="package")
def jar():
    return assets.find_jar(pyspark.__version__)


@pytest.fixture(scope="package")
def cluster(tmp_path_factory):
    with standalone.start_cluster(tmp_path_factory.mktemp("cluster")) as running_cluster:
        yield running_cluster


@pytest.fixture(scope="package")
def secrets(tmp_path_factory):
    """A config value and a file, and the expected `checksum` of the two."""
    key, table = "hunter2-Zq7", "ledger-Xw9"
    path = tmp_path_factory.mktemp("secrets") / "table.txt"
    path.write_text(table)
    return SimpleNamespace(key=key, table=table, path=path, checksum=sum((key + table).encode()))
