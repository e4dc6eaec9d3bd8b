import os
import subprocess
import sys
from pathlib import Path

import pytest

from poet_evolve.state.errors import InputError
from poet_evolve.tools.models.cast import cast_roles, role_settings
from poet_evolve.tools.settings import parse_config

TWO = {name: {"api_key_env": f"{name.upper()}_KEY", "base_url": f"https://{name}.example"} for name in "ab"}
E = "embedded"


@pytest.mark.parametrize(
    ("llm", "names"),
    [
        ({}, [E, E, E, [E], E]),
        ({"poet": {"model": "p"}}, ["p", "p", "p", ["p"], "p"]),
        ({"poet": {"model": "p"}, "judge": {"model": E}}, ["p", "p", "p", [E], "p"]),
        ({"judge": {"model": "j"}}, [E, E, E, ["j"], E]),
        ({"poet": {"model": E}, "memory": {"model": "m"}}, [E, E, E, [E], "m"]),
        (
            {"judge": {"model": "j"}, "judges": [{"model": "x"}, {}, {"model": E}]},
            [E, E, E, ["x", "j", E], E],
        ),
    ],
)
def test_who_plays_each_role(llm, names):
    cast = cast_roles(parse_config({"llm": llm}))
    assert cast.names() == dict(zip(["intention", "poet", "reviser", "judges", "memory"], names, strict=True))
    assert cast.embedded == (not llm)


def test_what_a_role_inherits():
    price = {"input": 1, "output": 2}
    llm = {
        "poet": {"provider_ref": "a", "model": "p", "temperature": 1.3, "max_tokens": 300, "price": price},
        "judge": {"provider_ref": "b", "temperature": 0},
        "judges": [{"model": "x"}],
    }
    roles = role_settings(parse_config({"providers": TWO, "llm": llm}))
    memory, seat = roles["memory"], roles["judges.0"]
    assert (memory.provider_ref, memory.price.input, memory.temperature, memory.max_tokens) == (
        "a",
        1,
        None,
        None,
    )
    assert (seat.provider_ref, seat.temperature, seat.price) == ("b", 0, None)


def test_one_of_two_providers_is_never_guessed():
    with pytest.raises(InputError, match="needs a provider_ref, one of: a, b"):
        cast_roles(parse_config({"providers": TWO, "llm": {"poet": {"model": "p"}}}))


def test_the_preflight_names_the_variable_and_the_unknown_price():
    llm = {"poet": {"provider_ref": "a", "model": "mine"}}
    cast = cast_roles(parse_config({"providers": TWO, "llm": llm, "convergence": {"max_cost": 1}}))
    with pytest.raises(InputError, match="set A_KEY"):
        cast.require_keys()
    Path(".env").write_text("A_KEY=secret")
    with pytest.raises(InputError, match=r"llm\.poet\.price"):
        cast.require_keys()


def test_casting_loads_no_client():
    script = """
import sys
from poet_evolve.tools.models.cast import cast_roles
from poet_evolve.tools.settings import load_config
for model in (None, "gpt-5.1"):
    cast_roles(load_config(model=model)).require_keys()
print({"openai", "langchain_openai", "langchain_community", "genai_prices"} & set(sys.modules))
"""
    environ = os.environ | {"OPENAI_API_KEY": "unused"}
    assert subprocess.check_output([sys.executable, "-c", script], text=True, env=environ).strip() == "set()"
