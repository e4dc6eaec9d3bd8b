"""What went wrong with one attempt, and whether another can help."""

import re
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from typing import Literal

Kind = Literal["transient", "request", "key", "account", "model"]

# Vendors disagree on statuses: a wrong key may be a 400, an empty account a 429, a wrong model a 503.
_CAUSES: tuple[tuple[Kind, str], ...] = (
    ("request", r"content.?(filter|policy|exists risk)|moderation|data.?inspection|sensitive|敏感"),
    ("account", r"insufficient.?(user.)?(quota|balance|credit)|arrearage|overdue|余额不足|额度不足|欠费"),
    ("key", r"(invalid|incorrect|wrong).{0,3}api.?key|api.?key.{0,12}(invalid|not valid)|无效的令牌"),
    ("model", r"model.?not.?(found|exist)|(unknown|invalid|no such) model|not a valid model|模型不存在"),
    ("model", r"model.{0,80}(does not exist|not found)|no available channel|无可用渠道"),
)
_STATUSES: dict[int, Kind] = {402: "account", 403: "key", 404: "model", 405: "model"}


class Failure(Exception):
    def __init__(
        self, message: str, kind: Kind = "transient", status: int | None = None, retry_after: float = 0.0
    ) -> None:
        super().__init__(message)
        self.kind: Kind = kind
        self.status = status
        self.retry_after = retry_after


def _kind(status: int, message: str) -> Kind:
    if status == 401:
        return "key"
    for kind, pattern in _CAUSES:
        if re.search(pattern, message, re.IGNORECASE):
            return kind
    if status < 300 or status >= 500 or status in (408, 409, 425, 429):
        return "transient"
    return "model" if status < 400 else _STATUSES.get(status, "request")


def _retry_after(value: str) -> float:
    if re.fullmatch(r"\d+(\.\d+)?", value):
        return float(value)
    try:
        return max(0.0, parsedate_to_datetime(value).timestamp() - time.time())
    except (ValueError, OverflowError):
        return 0.0


def refused(status: int, message: str, headers: Mapping[str, str]) -> Failure:
    wait = _retry_after(headers.get("retry-after", ""))
    return Failure(f"HTTP {status}: {message}", _kind(status, message), status, wait)
