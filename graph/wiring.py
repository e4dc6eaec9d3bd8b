"""The graph's nodes and edges."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from functools import partial
from typing import Any

from langchain_core.runnables import RunnableLambda
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import Runtime, get_runtime

from ..nodes.collect import collect
from ..nodes.context import Context
from ..nodes.converge import converge
from ..nodes.intention import intention
from ..nodes.judge import judge
from ..nodes.patch_memory import patch_memory
from ..nodes.prepare import prepare
from ..nodes.rerank import rerank
from ..nodes.retrieve import retrieve
from ..nodes.select import select
from ..nodes.start import start
from ..nodes.write import write
from ..state.base import Json
from ..state.limits import MAX_DRAFTS, MAX_ROUNDS
from ..state.run import Input, Output, State
from .routing import after_select, to_judges, to_writers

Node = Callable[[Any, Runtime[Context]], Json]
PoetGraph = CompiledStateGraph[State, Context, Input, Output]

NODES: list[Node] = [
    intention,
    retrieve,
    prepare,
    write,
    collect,
    judge,
    select,
    patch_memory,
    converge,
    rerank,
]

# asyncio's own pool has only a few threads, and would make the k drafts wait for each other.
_threads = ThreadPoolExecutor(max_workers=2048, thread_name_prefix="poet-evolve")


async def in_thread(function: Callable[..., Any], *arguments: Any) -> Any:
    work = partial(copy_context().run, function, *arguments)
    return await asyncio.get_running_loop().run_in_executor(_threads, work)


def _sync_and_async(node: Node, name: str) -> RunnableLambda[Any, Json]:
    def run(state: Any) -> Json:
        return node(state, get_runtime(Context))

    async def arun(state: Any) -> Json:
        return await in_thread(run, state)

    return RunnableLambda(run, arun, name=name)


def build_graph(
    checkpointer: BaseCheckpointSaver[Any] | None = None, around: Callable[[Node], Node] = lambda node: node
) -> PoetGraph:
    """`around` wraps every node, as the server does to give each its database."""
    builder = StateGraph(State, Context, input_schema=Input, output_schema=Output)
    builder.add_node("start", _sync_and_async(around(start), "start"), input_schema=Input)
    for node in NODES:
        builder.add_node(node.__name__, _sync_and_async(around(node), node.__name__))

    builder.add_edge(START, "start")
    builder.add_edge("start", "intention")
    builder.add_edge("start", "retrieve")
    builder.add_edge(["intention", "retrieve"], "prepare")
    builder.add_conditional_edges("prepare", to_writers, ["write", "rerank"])
    builder.add_edge("write", "collect")
    builder.add_conditional_edges("collect", to_judges, ["judge", "rerank"])
    builder.add_edge("judge", "select")
    builder.add_conditional_edges("select", after_select)
    builder.add_edge("patch_memory", "converge")
    builder.add_conditional_edges("converge", to_writers, ["write", "rerank"])
    builder.add_edge("rerank", END)
    return builder.compile(checkpointer, name="poet_evolve").with_config(
        max_concurrency=2 * MAX_DRAFTS, recursion_limit=len(NODES) * MAX_ROUNDS
    )


graph = build_graph()
