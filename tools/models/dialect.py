"""What the process has learned of one model: the fields it accepts, and how long it can answer."""

import logging
import re

from ...state.base import Json
from ...state.config import ModelSettings
from .failures import Failure

log = logging.getLogger(__name__)

_LIMIT_FIELDS = ("max_tokens", "max_completion_tokens")
_UNSUPPORTED = r"unsupported|not supported|unknown|unrecognized|not permitted|unexpected|不支持"
# A field that can be left out, and the words that a refusal of it uses.
_OPTIONAL = {
    "temperature": r"temperature",
    "top_p": r"top_p",
    "response_format": r"response_format|json.?(mode|object|schema)",
}


class Dialect:
    def __init__(self, settings: ModelSettings, host: str) -> None:
        self._model = settings.model
        self.longest_reply = 0
        # DeepSeek ignores the new field in silence, while a model that wants it says so.
        wants_new_field = host == "api.openai.com" or host.endswith(".openai.azure.com")
        self._limit_field = _LIMIT_FIELDS[wants_new_field]
        chosen = {"temperature": settings.temperature, self._limit_field: settings.max_tokens}
        self.fields: Json = {k: v for k, v in chosen.items() if v is not None} | settings.extra_body

    def adapt(self, sent: Json, failure: Failure) -> bool:
        """Whether there are now other fields to try. Each change is made once, so this ends."""
        if failure.status not in (400, 422) or failure.kind != "request":
            return False
        if sent is self.fields:  # Otherwise a call beside this one has already learned something.
            self.fields = self._mended(str(failure).lower())
        return sent is not self.fields

    def _without(self, name: str) -> Json:
        return {key: value for key, value in self.fields.items() if key != name}

    def _mended(self, complaint: str) -> Json:
        fields = self.fields
        for name, words in _OPTIONAL.items():
            if name in fields and re.search(words, complaint):
                log.warning("%s refuses %s as set, so it is left out", self._model, name)
                return self._without(name)
        if re.search(r"enable.thinking", complaint) and fields.get("enable_thinking") is not False:
            if fields.get("enable_thinking"):
                log.warning("%s thinks only when streaming, so enable_thinking is turned off", self._model)
            return fields | {"enable_thinking": False}
        limit = self._limit_field
        other = _LIMIT_FIELDS[limit == "max_tokens"]
        if limit in fields and limit in complaint and re.search(f"{other}|{_UNSUPPORTED}", complaint):
            return self._without(limit) | {other: fields[limit]}
        return fields
