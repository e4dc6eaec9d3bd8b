"""The graph, and the Workshop that runs it on SQLite."""

from ..nodes.context import Context
from ..tools.settings import load_config
from .wiring import build_graph, graph
from .workshop import RunResult, Workshop

__all__ = ["Context", "RunResult", "Workshop", "build_graph", "graph", "load_config"]
