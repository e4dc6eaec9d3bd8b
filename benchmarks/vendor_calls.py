"""The client's CPU time for one call, and whether 500 calls really are in flight at once.

Run: python benchmarks/vendor_calls.py
"""

import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx2
from langchain_openai import ChatOpenAI
from pydantic import SecretStr

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from poet_evolve.state.call import Message
from poet_evolve.tools.models.cast import chat_model
from poet_evolve.tools.settings import parse_config
from support.vendor import KEY, MODEL, config_for, vendor_process

CALLS = 1_000
PROMPT = "雪" * 2_000


def ours(url: str) -> Callable[[], object]:
    config = parse_config(config_for(url))
    model = chat_model(config, config.llm.poet)
    return lambda: model.complete([Message(role="user", content=PROMPT)])


def plain(url: str) -> Callable[[], object]:
    chat = ChatOpenAI(model=MODEL, base_url=url, api_key=SecretStr(KEY))
    return lambda: chat.invoke(PROMPT)


def measure(client: Callable[[str], Callable[[], object]], threads: int, latency: float) -> tuple[float, int]:
    """Milliseconds of CPU a call, and the most calls that the server held at once."""
    with vendor_process("--latency", latency) as url, ThreadPoolExecutor(threads) as pool:
        call = client(url)
        call()
        started = time.process_time()
        list(pool.map(lambda _: call(), range(CALLS)))
        spent = time.process_time() - started
        return 1000 * spent / CALLS, httpx2.get(f"{url}/stats", trust_env=False).json()["most_in_flight"]


def main() -> None:
    print(
        "| threads | ms a call | plain ChatOpenAI | ratio | most in flight |\n| --- | --- | --- | --- | --- |"
    )
    for threads, latency in ((8, 0.0), (144, 1.0), (500, 5.0)):
        (cpu, in_flight), (plain_cpu, _) = (measure(client, threads, latency) for client in (ours, plain))
        print(
            f"| {threads} | {cpu:.1f} | {plain_cpu:.1f} | {cpu / plain_cpu:.2f} | {in_flight} |", flush=True
        )


if __name__ == "__main__":
    main()
