import pytest

import sparkwasm


@pytest.fixture(scope="session")
def local_examples():
    return sparkwasm.load("builtin:examples", config={"greeting": "Hej"})


@pytest.fixture(scope="session")
def local_probe(build_guest):
    return sparkwasm.load(build_guest("probe"))
