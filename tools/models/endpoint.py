"""A provider's address and key, which are only ever found together."""

import ipaddress
import os
import re
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from ...state.config import Provider, api_root
from ...state.errors import InputError
from .answers import storable

OPENAI_KEY = "OPENAI_API_KEY"
OPENAI_URL = "https://api.openai.com/v1"
# The variables read when a provider names none, the first choice first.
PAIRS = {"CHATANY_API_KEY": "CHATANY_BASE_URL", OPENAI_KEY: "OPENAI_BASE_URL"}
# Shorter ones are placeholders such as EMPTY, and blanking them would damage replies.
SHORTEST_SECRET = 8
_MASKED_KEY = re.compile(r"(?<![\w-])[\w-]{0,40}\*{3,}[\w-]+", re.ASCII)


@dataclass(frozen=True)
class Endpoint:
    name: str
    url: str
    key: str = field(repr=False)
    key_source: str
    max_in_flight: int | None = None

    @property
    def host(self) -> str:
        return urlsplit(self.url).hostname or ""

    def redact(self, text: str) -> str:
        return text.replace(self.key, "[key]") if len(self.key) >= SHORTEST_SECRET else text

    def quote(self, words: object) -> str:
        """A vendor's words as one short line. Errors also echo short keys, and the ends of long ones."""
        text = " ".join(self.redact(storable(str(words))).split())[:400]
        if self.key:
            text = re.sub(rf"(?<![A-Za-z0-9]){re.escape(self.key)}(?![A-Za-z0-9])", "[key]", text)
        return _MASKED_KEY.sub("[key]", text)


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _variable(name: str | None) -> str:
    return os.environ.get(name, "").strip() if name else ""


def _variables(name: str, provider: Provider, typed: bool) -> tuple[str | None, str | None]:
    """The names of the key's variable and the address's. Half of a known pair implies the other half."""
    key_name, url_name = provider.api_key_env, provider.base_url_env
    if typed or provider.base_url:
        return key_name, url_name
    if not key_name and not url_name:
        key_name = next(filter(_variable, PAIRS), None)
        if key_name is None:
            raise InputError(
                "a model is named but no key is set: put CHATANY_API_KEY and CHATANY_BASE_URL, "
                "or OPENAI_API_KEY, in .env (--mock runs without a key)"
            )
    key_name = key_name or next((key for key, url in PAIRS.items() if url == url_name), None)
    partner = PAIRS.get(key_name or "")
    if partner and url_name in PAIRS.values() and url_name != partner:
        raise InputError(f"providers.{name}: {key_name} goes with {partner}, not with {url_name}")
    return key_name, url_name or partner


def _address(name: str, provider: Provider, key_name: str | None, url_name: str | None) -> str:
    if provider.base_url:
        return provider.base_url
    if url := _variable(url_name):
        try:
            return api_root(url)
        except ValueError as error:
            raise InputError(f"{url_name} {error}") from None
    if url_name == PAIRS[OPENAI_KEY] and key_name == OPENAI_KEY:
        return OPENAI_URL
    wanted = f"{url_name} in .env" if url_name else f"providers.{name}.base_url or base_url_env"
    raise InputError(f"provider {name} has no address: set {wanted}")


def find_endpoint(name: str, provider: Provider) -> Endpoint:
    typed = provider.api_key.get_secret_value() if provider.api_key else ""
    key_name, url_name = _variables(name, provider, bool(typed))
    key = (typed or _variable(key_name)).strip()
    source = f"providers.{name}.api_key" if typed or not key_name else key_name
    if key_name and not key:
        also = f" and {url_name}" if url_name and not (provider.base_url or _variable(url_name)) else ""
        raise InputError(f"provider {name} has no key: set {key_name}{also} in .env")
    url = _address(name, provider, None if typed else key_name, url_name)
    if not key and not is_loopback(url):
        raise InputError(f"provider {name} has no key: name its variable in providers.{name}.api_key_env")
    if not re.fullmatch(r"[!-~]*", key):
        raise InputError(f"{source} holds a space or a character that no key has; copy the key again")
    return Endpoint(name, url, key, source, provider.max_in_flight)
