import pytest

from support.queries import EVALUATION_MODES
from support.sessions import override_settings


@pytest.fixture(params=EVALUATION_MODES)
def evaluation_mode(request, spark):
    with override_settings(spark, EVALUATION_MODES[request.param]):
        yield request.param
