"""What tokens cost, in US dollars. An unknown price is None, never 0."""

import functools
import threading

from ...state.config import ModelSettings
from .answers import Tokens

# The table is slow to build, and each thread that met it unbuilt would build its own.
_table_lock = threading.Lock()


@functools.cache
def _seller(model: str, url: str | None) -> str | None:
    """The vendor at this address if the table lists the model there, else the model's maker."""
    import genai_prices

    for address in dict.fromkeys([url, None]):
        try:
            return genai_prices.calc_price(genai_prices.Usage(), model, provider_api_url=address).provider.id
        except LookupError:
            continue
    return None


def cost_of(usage: Tokens, settings: ModelSettings, url: str | None) -> float | None:
    if price := settings.price:
        return (usage.input_tokens * price.input + usage.output_tokens * price.output) / 1e6
    model = settings.model or ""
    with _table_lock:
        seller = _seller(model, url)
    if seller is None:
        return None
    import genai_prices

    tokens = genai_prices.Usage(input_tokens=usage.input_tokens, output_tokens=usage.output_tokens)
    return float(genai_prices.calc_price(tokens, model, provider_id=seller).total_price)
