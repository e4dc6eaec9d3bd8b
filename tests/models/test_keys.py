import logging
import os

import pytest

from poet_evolve.state.config import Provider
from poet_evolve.state.errors import InputError
from poet_evolve.tools.models.connection import Connection
from poet_evolve.tools.models.endpoint import Endpoint, find_endpoint
from support.vendor import KEY, LoopbackVendor

ASK = [{"role": "user", "content": "填词"}]
CHATANY = {"CHATANY_API_KEY": "c", "CHATANY_BASE_URL": "https://c.example/v1/"}
OPENAI = {"OPENAI_API_KEY": "o", "OPENAI_BASE_URL": "https://o.example/v1"}


@pytest.mark.parametrize(
    ("environ", "provider", "expected"),
    [
        (CHATANY | OPENAI, {}, ("c", "https://c.example/v1")),
        (CHATANY | OPENAI | {"CHATANY_API_KEY": " "}, {}, ("o", "https://o.example/v1")),
        (
            {"CHATANY_BASE_URL": "https://c.example", "OPENAI_API_KEY": "o"},
            {},
            ("o", "https://api.openai.com/v1"),
        ),
        (CHATANY | OPENAI, {"api_key_env": "OPENAI_API_KEY"}, ("o", "https://o.example/v1")),
        (CHATANY | OPENAI, {"base_url_env": "OPENAI_BASE_URL"}, ("o", "https://o.example/v1")),
        (
            OPENAI,
            {"api_key": "t\n", "base_url": "https://t.example/chat/completions"},
            ("t", "https://t.example"),
        ),
        (OPENAI, {"base_url": "http://localhost:11434/v1"}, ("", "http://localhost:11434/v1")),
    ],
)
def test_a_key_is_found_with_its_own_address(environ, provider, expected):
    os.environ.update(environ)
    endpoint = find_endpoint("a", Provider(**provider))
    assert (endpoint.key, endpoint.url) == expected


@pytest.mark.parametrize(
    ("environ", "provider", "message"),
    [
        ({}, {}, "CHATANY_API_KEY and CHATANY_BASE_URL, or OPENAI_API_KEY"),
        (OPENAI | {"CHATANY_API_KEY": "c"}, {}, "set CHATANY_BASE_URL"),
        (OPENAI, {"api_key_env": "A_KEY", "base_url_env": "A_URL"}, "set A_KEY and A_URL"),
        (OPENAI | {"A_KEY": "a"}, {"api_key_env": "A_KEY"}, "set providers.a.base_url"),
        (OPENAI, {"base_url": "https://t.example"}, "providers.a.api_key_env"),
        (
            CHATANY | OPENAI,
            {"api_key_env": "OPENAI_API_KEY", "base_url_env": "CHATANY_BASE_URL"},
            "goes with",
        ),
        (CHATANY | {"CHATANY_BASE_URL": "c.example"}, {}, "CHATANY_BASE_URL should be an address"),
        (CHATANY | {"CHATANY_API_KEY": "“c”"}, {}, "CHATANY_API_KEY holds a space or a character"),
    ],
)
def test_what_is_missing_is_named_and_never_borrowed(environ, provider, message):
    os.environ.update(environ)
    with pytest.raises(InputError, match=message):
        find_endpoint("a", Provider(**provider))


@pytest.mark.parametrize("key", [KEY, None])
def test_ambient_openai_settings_do_not_reach_another_provider(vendor, model_with, key):
    with LoopbackVendor() as other:
        os.environ.update(dict.fromkeys(["OPENAI_BASE_URL", "OPENAI_API_BASE", "OPENAI_PROXY"], other.url))
        os.environ.update(dict.fromkeys(["OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"], "ambient"))
        os.environ["OPENAI_CUSTOM_HEADERS"] = "Authorization: Bearer ambient\nX-Token: ambient"
        model_with({"api_key": key}).complete(ASK)
    assert other.requests == []
    assert vendor.requests[0].key == (key or "")
    assert "ambient" not in str(vendor.requests[0].headers)


def test_the_openai_pair_keeps_its_organisation(vendor, model_with):
    os.environ.update(OPENAI_API_KEY=KEY, OPENAI_BASE_URL=vendor.url, OPENAI_ORG_ID="mine")
    model_with({"api_key": None, "base_url": None}).complete(ASK)
    assert (vendor.requests[0].key, vendor.requests[0].headers["openai-organization"]) == (KEY, "mine")


def test_debug_logs_hold_no_key(vendor, model_with, caplog):
    vendor.faults = ["500"]
    model = model_with()
    with caplog.at_level(logging.DEBUG):
        model.complete(ASK)
    assert caplog.text and KEY not in caplog.text + repr(vars(model))


def test_a_proxy_that_cannot_be_used_is_named_without_its_password():
    os.environ.update(dict.fromkeys(["ALL_PROXY", "all_proxy"], "socks://me:secret@127.0.0.1:1"))
    with pytest.raises(InputError, match="ALL_PROXY") as caught:
        Connection(Endpoint("a", "https://vendor.invalid/v1", KEY, "A_KEY"))
    assert "secret" not in str(caught.value)
