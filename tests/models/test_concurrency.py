import asyncio
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from langchain_core.caches import InMemoryCache
from langchain_core.globals import set_llm_cache
from langgraph.graph import START, StateGraph

from poet_evolve.tools.models.loop import Interrupted, interruptible

ASK = [{"role": "user", "content": "填词"}]


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_no_pool_limits_the_calls_in_flight(vendor, model_with):
    vendor.respond = lambda request: wait_until(lambda: vendor.most_in_flight >= 150)
    model = model_with({"max_retries": 0})
    with ThreadPoolExecutor(150) as pool:
        assert len(list(pool.map(model.complete, [ASK] * 150))) == 150


def test_the_limit_is_shared_by_a_providers_models_and_queueing_is_off_the_clock(vendor, model_with):
    vendor.latency = 0.25
    models = [model_with({"max_in_flight": 2, "timeout": 1.5}, model=f"m{n % 2}") for n in range(16)]
    with ThreadPoolExecutor(16) as pool:
        list(pool.map(lambda model: model.complete(ASK), models))
    assert vendor.most_in_flight == 2


def test_calls_work_inside_one_event_loop_after_another(model_with):
    async def ask():
        return model_with().complete(ASK).text

    assert [asyncio.run(ask()) for _ in range(2)] == ["明月几时有"] * 2


def test_a_streaming_graph_does_not_reach_the_call(vendor, model_with):
    builder = StateGraph(dict).add_node("ask", lambda state: {"text": model_with().complete(ASK).text})
    graph = builder.add_edge(START, "ask").compile()
    assert list(graph.stream({}, stream_mode="messages")) == []
    assert [request.body["stream"] for request in vendor.requests] == [False]


def test_a_global_cache_does_not_collapse_samples(vendor, model_with):
    set_llm_cache(InMemoryCache())
    try:
        for _ in range(2):
            model_with().complete(ASK)
    finally:
        set_llm_cache(None)
    assert len(vendor.requests) == 2


def test_ctrl_c_ends_the_calls_of_worker_threads(vendor, model_with):
    if threading.current_thread() is not threading.main_thread():
        pytest.skip("only the main thread takes signals")
    vendor.faults = ["hang"] * 2
    model = model_with({"timeout": 60})
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt), interruptible(), ThreadPoolExecutor(2) as pool:
        calls = [pool.submit(model.complete, ASK) for _ in range(3)]
        wait_until(lambda: vendor.in_flight == 2)
        signal.raise_signal(signal.SIGINT)
    assert signal.signal(signal.SIGINT, before) is signal.default_int_handler
    assert [type(call.exception()) for call in calls] == [Interrupted] * 3
    assert len(vendor.requests) == 2
    assert model.complete(ASK).text == "明月几时有"
