"""The roles as a chat model plays them."""

from .checking import check_prompts
from .editor import ChatMemoryEditor
from .judge import ChatJudge
from .planner import ChatPlanner
from .poet import ChatPoet
from .reviser import ChatReviser

__all__ = ["ChatJudge", "ChatMemoryEditor", "ChatPlanner", "ChatPoet", "ChatReviser", "check_prompts"]
