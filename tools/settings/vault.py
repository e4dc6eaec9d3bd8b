"""Keys that were typed into a config. Its JSON leaves them out, so they wait here, in memory only."""

from ...state.config import Provider

_keys: dict[tuple[str | None, ...], str] = {}


def _label(name: str, provider: Provider) -> tuple[str | None, ...]:
    """The address is in the label, so a provider that is pointed elsewhere gets no key."""
    return name, provider.base_url, provider.base_url_env, provider.api_key_env


def keep(name: str, provider: Provider) -> None:
    if provider.api_key:
        _keys[_label(name, provider)] = provider.api_key.get_secret_value()


def typed_key(name: str, provider: Provider) -> str | None:
    keep(name, provider)
    return provider.api_key.get_secret_value() if provider.api_key else _keys.get(_label(name, provider))
