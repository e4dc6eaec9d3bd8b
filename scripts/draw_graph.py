"""Draw the compiled graph into docs/architecture.md."""

import re
from pathlib import Path

from poet_evolve.graph import graph

PAGE = Path(__file__).parents[1] / "docs" / "architecture.md"


def redrawn(page: str) -> str:
    picture = graph.get_graph().draw_mermaid(with_styles=False)
    return re.sub(r"(?s)(<!-- graph -->\n).*(<!-- /graph -->)", rf"\1```mermaid\n{picture}```\n\2", page)


if __name__ == "__main__":
    PAGE.write_text(redrawn(PAGE.read_text(encoding="utf-8")), encoding="utf-8")
