"""Reading JSON out of what chat models send."""

import json
import re
from collections.abc import Collection, Iterator
from itertools import accumulate
from typing import Any, TypeVar

import json_repair
from pydantic import BaseModel, ValidationError

from ...state.base import Json
from ...state.call import Reply
from ...state.errors import ReplyError

Model = TypeVar("Model", bound=BaseModel)

# Well past what a ranking of the largest batch needs. Repair is slow on long or deeply nested junk.
MAX_JSON_CHARS = 20_000
MAX_MARKS = 1_500
MAX_DEPTH = 8

_JSON_START = re.compile(r"""(?:\[\s*)?\{\s*(?:["'“‘}]|[A-Za-z_]+\s*[:：]|//)""")
_FULL_WIDTH_KEY = re.compile(r'(?:，\s*|(?<=[{,\s]))("\w+")\s*[:：]')


def read_json(reply: Reply) -> Any:
    """Repair would close a cut reply, and so turn a score of 10 into 1. It is refused instead."""
    start = _JSON_START.search(reply.text)
    if start is None:
        raise ReplyError("回复里没有 JSON 对象。")
    text = reply.text[start.start() :]
    if len(text) > MAX_JSON_CHARS or sum(map(text.count, "{}[]()\"'")) > MAX_MARKS:
        raise ReplyError("回复过长。")
    depths = list(accumulate(1 if mark in "{[" else -1 for mark in re.findall(r"[][{}]", text)))
    if max(depths) > MAX_DEPTH:
        raise ReplyError("JSON 嵌套过深。")
    if reply.finish_reason == "length" or depths[-1] > 0:
        raise ReplyError("JSON 不完整，回复被截断了，请写得简短些。")
    text = text[: max(text.rfind("}"), text.rfind("]")) + 1]
    try:
        repaired = json_repair.repair_json(_FULL_WIDTH_KEY.sub(_ascii_key, text), ensure_ascii=False)
        # An escape may spell half a character, which could not be stored.
        return json.loads(repaired.encode(errors="replace"))
    except (ValueError, RecursionError) as error:
        raise ReplyError("JSON 无法解析。") from error


def objects_with(keys: Collection[str], value: Any) -> Iterator[Json]:
    """The objects that have one of the keys, whatever the model wrapped them in."""
    if isinstance(value, dict) and any(key in value for key in keys):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from objects_with(keys, item)


def read_objects(reply: Reply, *keys: str) -> list[Json]:
    objects = list(objects_with(keys, read_json(reply)))
    if not objects:
        raise ReplyError(f"JSON 里没有 {keys[0]}。")
    return objects


def validated(model: type[Model], data: Json) -> Model:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        faults = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors()[:5])
        raise ReplyError(f"JSON 的字段不对：{'；'.join(faults)}。") from error


def as_line(value: Any) -> Any:
    """Models send null or a list where one line of text is asked for."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        value = "；".join(map(str, value))
    return "" if value is None else " ".join(str(value).split())


def as_position(value: Any) -> Any:
    """`"第3句"` and `"poem 3"` are 3."""
    numbers = re.findall(r"\d+", value) if isinstance(value, str) else []
    return numbers[0] if len(numbers) == 1 else value


def _ascii_key(match: re.Match[str]) -> str:
    return f"{',' if match[0].startswith('，') else ''}{match[1]}:"
