import re
from pathlib import Path

import pytest

from poet_evolve.state.config import Config, ModelSettings, Provider
from poet_evolve.tools.settings import parse_config
from poet_evolve.tools.settings.mapping import parse_yaml

MANUAL = (Path(__file__).parents[2] / "docs/configuration.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("snippet", re.findall(r"```yaml\n(.*?)```", MANUAL, re.DOTALL))
def test_each_snippet_is_a_config(snippet):
    assert parse_config(parse_yaml(snippet, "snippet")).llm.poet.model


def test_each_key_is_described():
    keys = {key for section in Config().to_json().values() for key in section}
    keys |= Provider.model_fields.keys() | ModelSettings.model_fields.keys()
    assert {key for key in keys if not re.search(rf"[`.]{key}[`.]", MANUAL)} == set()
