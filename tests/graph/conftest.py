import pytest

from poet_evolve.graph import Workshop
from support.vendor import LoopbackVendor


@pytest.fixture
def workshop():
    with Workshop("out") as opened:
        yield opened


@pytest.fixture
def vendor():
    with LoopbackVendor() as serving:
        yield serving
