"""YAML or JSON as plain data. A message gives the line and never its text, which may hold a key."""

import json
import re
from pathlib import Path
from typing import Any, ClassVar

import yaml

from ...state.base import Json
from ...state.config import looks_like_key
from ...state.errors import InputError
from ...state.limits import MAX_CONFIG_BYTES
from ..files import read_text

MAX_DEPTH = 32
VALUES_PER_MB = 100_000
_TOO_DEEP = f"nested past the limit of {MAX_DEPTH} levels"
# How JSON escapes an emoji or a rare character, and the one thing in it that YAML does not read.
_SURROGATE_PAIR = re.compile(r"(?<!\\)\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}")
_TAG = "tag:yaml.org,2002:"

# YAML 1.2's plain values. Under 1.1, `no` is false, `12:30` is 750 and `010` is 8.
_PLAIN = {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?(0|[1-9][0-9]{0,30})",
    "float": r"[-+]?(([0-9]+\.[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?|[0-9]+[eE][-+]?[0-9]+)",
    "merge": r"<<",
}
_TAGS = {_TAG + name for name in (*_PLAIN, "str", "seq", "map")}

# YAML reads most of these as text, and so would blame another line or none.
_SLIPS = {
    re.compile(r" *\t"): "a tab in the indent; indent with spaces",
    re.compile(r" *[\u3000\xa0]\s*[^\s#]"): "a full-width or no-break space in the indent; use plain spaces",
    re.compile(r" *[a-z_][\w.]* *：", re.ASCII): "a full-width colon; type ':' and a space",
    re.compile(r" *[a-z_][\w.]*:[\u3000\xa0]", re.ASCII): "a full-width or no-break space after the colon",
    re.compile(r"```"): "a Markdown fence; delete the ``` lines",
    re.compile(r" *[a-z_][\w.]*:[^\s/]", re.ASCII): "no space after the colon",
    re.compile(r" *[a-z_][\w.]* *=", re.ASCII): "'=' after a key; type ':' and a space",
}


class _Loader(yaml.CSafeLoader):
    yaml_implicit_resolvers: ClassVar = {
        None: [(_TAG + name, re.compile(rf"(?:{pattern})\Z")) for name, pattern in _PLAIN.items()]
    }


def safe_name(key: object) -> str:
    """A mapping's key as a message may show it: a slip can glue a secret to it, or put one in its place."""
    name = re.split(r"[:：=\s]", str(key), maxsplit=1)[0]
    if looks_like_key(name) or len(name) > 60:
        return "…"
    return name if name == str(key) else f"{name}…"


class _Document:
    def __init__(self, text: str, name: str, max_bytes: int) -> None:
        self.text = text
        self.name = name
        self.max_bytes = max_bytes
        self.max_values = VALUES_PER_MB * max_bytes >> 20
        self.lines = re.split("\r\n|[\r\n\x85\u2028\u2029]", text)
        self.values = 0
        self.characters = 0

    def mistake(self, line: int, problem: str) -> InputError:
        where = f", line {line + 1}" if len(self.lines) > 1 else ""
        return InputError(f"{self.name}{where}: {problem}")

    def refuse_slips(self, first: int, last: int) -> None:
        for number, line in enumerate(self.lines[first : last + 1], first):
            for slip, problem in _SLIPS.items():
                if slip.match(line):
                    raise self.mistake(number, problem) from None

    def scan(self) -> None:
        """Measure depth without recursion, before the composer can overflow the stack."""
        depth = 0
        for count, event in enumerate(yaml.parse(self.text, _Loader)):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > MAX_DEPTH:
                raise self.mistake(event.start_mark.line, _TOO_DEEP)
            if count > 2 * self.max_values:
                raise self.mistake(event.start_mark.line, f"over the limit of {self.max_values:,} values")

    def inspect(self, node: yaml.Node, depth: int = 0) -> None:
        """Walk the document as its aliases expand it."""
        line = node.start_mark.line
        self.values += 1
        if depth > MAX_DEPTH:
            raise self.mistake(line, _TOO_DEEP)
        if self.values > self.max_values or self.characters > self.max_bytes:
            limit = f"{self.max_values:,} values or {self.max_bytes >> 20} MB"
            raise self.mistake(line, f"over the limit of {limit}, aliases expanded")
        if node.tag not in _TAGS:
            raise self.mistake(line, "tags are not allowed; quote a value that starts with '!'")
        if isinstance(node, yaml.ScalarNode):
            self.characters += len(node.value)
            if not node.style and len(self.lines) > 1 and node.value:
                opens_line = node.start_mark.column < 200 and not self.before(node).strip(" ")
                self.refuse_slips(line if opens_line else line + 1, node.end_mark.line)
            return
        is_mapping = isinstance(node, yaml.MappingNode)
        if is_mapping:
            self.refuse_bad_keys([key for key, _ in node.value])
        for child in [part for pair in node.value for part in pair] if is_mapping else node.value:
            self.inspect(child, depth + 1)

    def before(self, node: yaml.Node) -> str:
        return self.lines[node.start_mark.line][: node.start_mark.column]

    def refuse_bad_keys(self, keys: list[yaml.Node]) -> None:
        seen: set[str] = set()
        for key in keys:
            if not isinstance(key, yaml.ScalarNode):
                raise self.mistake(key.start_mark.line, "a key should be a plain name")
            if key.value in seen:
                raise self.mistake(key.start_mark.line, f"{safe_name(key.value)} is set twice")
            seen.add(key.value)
            if key.tag != _TAG + "merge":
                key.tag = _TAG + "str"

    def load(self) -> Any:
        try:
            self.scan()
            loader = _Loader(self.text)
            if (root := loader.get_single_node()) is None:
                return None
            self.inspect(root)
            return loader.construct_document(root)
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line if error.problem_mark else 0
            if "nesting depth" in (error.problem or ""):
                raise self.mistake(line, _TOO_DEEP) from None
            self.refuse_slips(error.context_mark.line if error.context_mark else max(line - 1, 0), line)
            problem = re.sub(r" '[^']{3,}'", "", " ".join(filter(None, [error.context, error.problem])))
            raise self.mistake(line, f"not valid YAML ({problem})") from None
        except InputError:
            raise
        except (yaml.YAMLError, ValueError, LookupError):
            raise InputError(f"{self.name} holds a control character or a mistagged value") from None


def parse_yaml(text: str, name: str, max_bytes: int = MAX_CONFIG_BYTES) -> Any:
    return _Document(text, name, max_bytes).load()


def read_mapping(path: str | Path, max_bytes: int = MAX_CONFIG_BYTES) -> Json:
    text = read_text(path, max_bytes)
    if text.lstrip().startswith("{"):
        text = _SURROGATE_PAIR.sub(lambda pair: json.loads(f'"{pair[0]}"'), text)
    data = parse_yaml(text, str(path), max_bytes)
    if not isinstance(data, dict | None):
        raise InputError(f"{path} should hold `key: value` settings, in YAML or JSON")
    return data or {}
