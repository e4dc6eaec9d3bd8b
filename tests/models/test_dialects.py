"""Vendors' differences, each through the real client."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from poet_evolve.state.config import ModelSettings
from poet_evolve.state.errors import ModelError
from poet_evolve.tools.models.dialect import Dialect
from support.vendor import KEY, error

ASK = [{"role": "user", "content": "填词"}]
NO_RETRY = {"max_retries": 0}


def fields(request):
    return {key: value for key, value in request.body.items() if key not in ("model", "messages", "stream")}


@pytest.mark.parametrize("name", ["deepseek-v3.2", "gpt-5.1", "gpt-5-pro", "gpt-5.1-codex", "o1"])
def test_only_what_was_set_is_sent_whatever_the_name(vendor, model_with, name):
    model_with(model=name, price={"input": 0, "output": 0}).complete(ASK)
    model_with(model=name, temperature=0.7, max_tokens=99, price={"input": 0, "output": 0}).complete(ASK)
    assert [fields(request) for request in vendor.requests] == [{}, {"temperature": 0.7, "max_tokens": 99}]


def test_openai_itself_gets_the_new_limit_field():
    assert Dialect(ModelSettings(max_tokens=9), "api.openai.com").fields == {"max_completion_tokens": 9}


@pytest.mark.parametrize(
    ("settings", "complaint", "accepted"),
    [
        ({"temperature": 0.7}, "invalid temperature: only 1 is allowed for this model", {}),
        ({"max_tokens": 9}, "Use 'max_completion_tokens', not 'max_tokens'", {"max_completion_tokens": 9}),
        (
            {},
            "parameter.enable_thinking must be set to false for non-streaming calls",
            {"enable_thinking": False},
        ),
        ({"extra_body": {"response_format": {"type": "json_object"}}}, "json_object is not supported", {}),
        (
            {"extra_body": {"response_format": {"type": "json_schema"}}},
            "This response_format is unavailable",
            {},
        ),
    ],
)
def test_a_refused_field_is_learned_once(vendor, model_with, settings, complaint, accepted):
    vendor.respond = lambda request: "好" if fields(request) == accepted else error(400, complaint)
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(lambda _: model_with(NO_RETRY, **settings).complete(ASK).text, range(4))) == {
            "好"
        }
    assert model_with(NO_RETRY, **settings).complete(ASK).attempts == 1


def test_a_limit_that_is_too_high_is_reported_and_not_renamed(vendor, model_with):
    vendor.respond = lambda request: error(400, "Invalid max_tokens value, the valid range is [1, 8192]")
    with pytest.raises(ModelError, match="8192"):
        model_with(max_tokens=99_999).complete(ASK)
    assert len(vendor.requests) == 1


def test_a_vendor_that_refuses_everything_is_not_asked_for_ever(vendor, model_with):
    vendor.respond = lambda request: error(400, "unsupported: temperature, enable_thinking, max_tokens")
    with pytest.raises(ModelError):
        model_with(temperature=1, max_tokens=9).complete(ASK)
    assert len(vendor.requests) == 4


@pytest.mark.parametrize(
    ("content", "text"),
    [
        ("<think>想\n想</think>\n\n明月", "明月"),
        ("想一想\n</think>\n明月", "明月"),
        ("<thought>想</thought>明月", "明月"),
        ('{"reason": "词中有 </think> 字样"}', '{"reason": "词中有 </think> 字样"}'),
        ([{"type": "thinking", "thinking": "想"}, {"type": "text", "text": "明月"}], "明月"),
        (f"明月{KEY}", "明月[key]"),
        ("明\ud800月", "明\ufffd月"),
    ],
    ids=range(7),
)
def test_the_answer_alone_comes_back(vendor, model_with, content, text):
    vendor.respond = lambda request: vendor.completion(request, content)
    assert model_with().complete(ASK).text == text


def test_a_cut_reply_says_so(vendor, model_with):
    vendor.faults = ["cut"]
    reply = model_with().complete(ASK)
    assert (reply.text, reply.finish_reason) == ("明月", "length")


@pytest.mark.parametrize(
    ("usage", "tokens"),
    [
        ({"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 115}, (10, 105)),
        ({"prompt_tokens": 10, "completion_tokens": None}, (10, 0)),
        ({"prompt_tokens": "many"}, (11, 9)),
        (None, (11, 9)),
    ],
)
def test_hidden_thinking_is_billed_and_missing_usage_is_estimated(vendor, model_with, usage, tokens):
    vendor.respond = lambda request: vendor.completion(request, "好", usage=usage)
    reply = model_with().complete(ASK)
    assert (reply.input_tokens, reply.output_tokens) == tokens


def test_prices_come_from_the_config_then_the_table(model_with):
    assert model_with(model="gpt-5.1", price={"input": 1e6, "output": 2e6}).complete(ASK).cost == 2 + 2 * 5
    assert 0 < model_with(model="gpt-5.1").complete(ASK).cost < 0.001
    assert model_with(model="my-own-model").complete(ASK).cost is None
