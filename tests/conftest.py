import os
from pathlib import Path

import pytest
from hypothesis import settings

from support.needs import require

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

USERS_OWN = ("OPENAI_", "CHATANY_", "NEO4J_", "POET_EVOLVE_", "LANGSMITH_", "LANGCHAIN_")


@pytest.fixture(autouse=True)
def clean_machine(tmp_path, monkeypatch):
    """No test sees the user's keys, config or cache, or leaves anything in them."""
    environ = {name: value for name, value in os.environ.items() if not name.startswith(USERS_OWN)}
    environ |= {"XDG_CACHE_HOME": str(tmp_path / ".cache"), "XDG_STATE_HOME": str(tmp_path / ".state")}
    monkeypatch.chdir(tmp_path)
    saved = dict(os.environ)
    os.environ.clear()
    os.environ.update(environ)
    yield
    os.environ.clear()
    os.environ.update(saved)


@pytest.fixture(scope="session")
def shared_dir():
    path = Path(__file__).parents[2] / "shared"
    require(path.is_dir(), "the reference data in ../shared is not on this machine")
    return path
