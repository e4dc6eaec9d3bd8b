"""Every test here goes through the real client, over HTTP."""

import gzip
import time
from email.utils import formatdate

import pytest
from aiohttp import web

from poet_evolve.state.errors import ModelError, VendorError
from poet_evolve.tools.models.failures import refused
from support.vendor import KEY, PASSING, SLOW, UNUSABLE, LoopbackVendor, error

ASK = [{"role": "user", "content": "填词"}]


@pytest.mark.parametrize("fault", PASSING + UNUSABLE)
def test_a_passing_fault_is_retried_and_every_attempt_is_billed(vendor, model_with, fault):
    vendor.faults = [fault]
    reply = model_with().complete(ASK)
    assert (reply.text, reply.attempts) == ("明月几时有", 2)
    assert reply.input_tokens + reply.output_tokens == vendor.tokens


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("500", r"HTTP 500: Upstream failed for \[key\]"),
        ("html", "a web page"),
        ("error_200", "overloaded"),
        ("null_choices", "no choices"),
        ("reset", "connection failed"),
        ("refusal", "refused: I cannot"),
        ("all_thinking", "raise the role's max_tokens"),
        ("endless", "limit of 1 MB"),
    ],
)
def test_there_is_one_retry_layer(vendor, model_with, fault, cause):
    vendor.faults = lambda request: fault
    with pytest.raises(ModelError, match=cause) as caught:
        model_with({"max_retries": 2}).complete(ASK)
    assert len(vendor.requests) == 3
    assert caught.value.input_tokens + caught.value.output_tokens == vendor.tokens


@pytest.mark.parametrize("fault", SLOW)
def test_the_deadline_is_for_the_whole_call(vendor, model_with, fault):
    vendor.faults = lambda request: fault
    with pytest.raises(ModelError, match=r"within 0.3 s \(providers.loopback.timeout\)") as caught:
        model_with({"timeout": 0.3}).complete(ASK)
    assert caught.value.input_tokens > 0


def test_the_size_limit_is_on_the_unpacked_reply(vendor, model_with):
    packed = gzip.compress(b" " * (8 << 20))
    vendor.respond = lambda request: web.Response(body=packed, headers={"Content-Encoding": "gzip"})
    with pytest.raises(ModelError, match="limit of 1 MB"):
        model_with({"max_retries": 0}).complete(ASK)


def test_retry_after_is_waited_for(vendor, model_with):
    times = []

    def respond(request):
        times.append(time.monotonic())
        return "好" if request.number else error(429, "slow down", Retry_After="0.3")

    vendor.respond = respond
    model_with().complete(ASK)
    assert times[1] - times[0] >= 0.3
    assert (
        90 < refused(429, "", {"retry-after": formatdate(time.time() + 100, usegmt=True)}).retry_after <= 100
    )


def test_a_wait_past_the_deadline_is_not_begun(vendor, model_with):
    vendor.respond = lambda request: error(429, "slow down", Retry_After="3600")
    with pytest.raises(ModelError, match="a wait of 3600 s"):
        model_with().complete(ASK)
    assert len(vendor.requests) == 1


@pytest.mark.parametrize(
    ("status", "message", "cause"),
    [
        (401, f"Incorrect API key provided: {KEY}", "refused the key in providers.loopback.api_key"),
        (401, f"Your api key: {KEY[:5]}****{KEY[-4:]} is invalid", "refused the key"),
        (400, "API key not valid. Please pass a valid API key.", "refused the key"),
        (200, "无效的令牌", "refused the key"),
        (402, "Insufficient Balance", "no credit"),
        (429, "insufficient_quota", "no credit"),
        (404, "Not Found", "does not serve loopback"),
        (400, "Model Not Exist", "does not serve loopback"),
        (503, "当前分组 default 下对于模型 loopback 无可用渠道", "does not serve loopback"),
    ],
)
def test_a_wrong_key_or_model_stops_at_once(vendor, model_with, status, message, cause):
    vendor.respond = lambda request: error(status, message)
    with pytest.raises(VendorError, match=f"provider loopback .*{cause}") as caught:
        model_with().complete(ASK)
    assert len(vendor.requests) == 1
    assert KEY[-4:] not in str(caught.value)


@pytest.mark.parametrize(
    ("status", "message"), [(400, "Content Exists Risk"), (403, "flagged by moderation")]
)
def test_one_refused_prompt_neither_repeats_nor_stops_the_run(vendor, model_with, status, message):
    vendor.respond = lambda request: error(status, message)
    with pytest.raises(ModelError, match=message):
        model_with().complete(ASK)
    assert len(vendor.requests) == 1


@pytest.mark.parametrize("choices", ["x", [None], [{}], [{"message": None}], [{"message": {"content": 5}}]])
def test_a_malformed_choice_is_a_failed_call(vendor, model_with, choices):
    vendor.respond = lambda request: vendor.completion(request, "", choices=choices)
    with pytest.raises(ModelError):
        model_with({"max_retries": 0}).complete(ASK)


def test_a_redirect_is_not_followed(vendor, model_with):
    with LoopbackVendor() as other:
        moved = {"Location": f"{other.url}/chat/completions"}
        vendor.respond = lambda request: web.Response(status=307, headers=moved)
        with pytest.raises(VendorError, match="redirect"):
            model_with().complete(ASK)
    assert other.requests == []


def test_a_vendor_that_has_gone_down(model_with):
    with LoopbackVendor() as gone:
        model = model_with({"base_url": gone.url})
    with pytest.raises(ModelError, match="after 4 attempts: the connection failed"):
        model.complete(ASK)
