"""What a vendor's response holds: the answer, the tokens it used, or an error."""

import json
import re
from dataclasses import dataclass
from typing import Any

_THOUGHT = r"think|thinking|thought|reasoning"
# Some servers put the opening tag in the prompt, so only the closing one comes back.
_THINKING = re.compile(rf"\A(\s*<({_THOUGHT})>.*?(</\2>|\Z))+|\A.*?</think>[ \t]*(\r?\n|\Z)", re.DOTALL)
_SURROGATES = re.compile("[\ud800-\udfff]")


@dataclass
class Tokens:
    input_tokens: int = 0
    output_tokens: int = 0

    def add(self, other: "Tokens") -> None:
        self.input_tokens += other.input_tokens
        self.output_tokens += other.output_tokens


def storable(text: str) -> str:
    """JSON can spell half of a surrogate pair, which no file can hold."""
    return _SURROGATES.sub("\ufffd", text)


def without_thinking(text: str) -> str:
    return _THINKING.sub("", text, count=1).strip()


def parse_body(raw: bytes) -> Any:
    """The body's JSON, else its text. Gemini wraps its errors in a list."""
    text = raw.decode("utf-8-sig", "replace")
    try:
        body = json.loads(text)
    except (ValueError, RecursionError):
        return text
    return body[0] if isinstance(body, list) and body else body


def is_answer(body: Any) -> bool:
    return isinstance(body, dict) and bool(body.get("choices")) and not body.get("error")


def reported_usage(body: Any) -> Tokens | None:
    usage = body.get("usage") if isinstance(body, dict) else None
    if not isinstance(usage, dict):
        return None
    counts = [usage.get(f"{part}_tokens") for part in ("prompt", "completion", "total")]
    prompt, completion, total = (n if isinstance(n, int) and 0 < n < 2**32 else 0 for n in counts)
    # Gemini bills thinking as output, but counts it only in the total.
    return Tokens(prompt, max(completion, total - prompt)) if prompt or completion or total else None


def error_text(body: Any) -> str:
    if not isinstance(body, dict):
        text = str(body).strip()
        if text.startswith("<"):
            return "a web page came back, not JSON"
        return f"not a chat completion: {text}" if text else "an empty body"
    error = body.get("error") or body
    if not isinstance(error, dict):
        return str(error)
    message = error.get("message") or error.get("msg") or error.get("detail") or "no choices in the reply"
    details = ", ".join(str(error[key]) for key in ("code", "param") if error.get(key))
    return f"{message} ({details})" if details else str(message)
