import pytest
import tenacity

from poet_evolve.tools.models import chat
from poet_evolve.tools.settings import parse_config
from support.vendor import LoopbackVendor


@pytest.fixture(autouse=True)
def no_backoff(monkeypatch):
    monkeypatch.setattr(chat, "BACKOFF", tenacity.wait_none())
    monkeypatch.setattr(chat, "_dialects", {})


@pytest.fixture
def vendor():
    with LoopbackVendor(lambda request: None if request.role else "明月几时有") as vendor:
        yield vendor


@pytest.fixture
def model_with(vendor):
    def make(provider=None, **settings):
        config = parse_config(vendor.config(providers={"loopback": provider}, llm={"poet": settings}))
        return chat.chat_model(config, config.llm.poet)

    return make
