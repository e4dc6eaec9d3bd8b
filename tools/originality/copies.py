"""What a text takes from the poems of the corpus."""

from ..prosody.characters import fold, hanzi


def copied_spans(text: str) -> list[tuple[int, int]]:
    """Where the copied stretches start and end, counting the text's Chinese characters alone from 0."""
    from .index import shipped_index

    return shipped_index().spans(fold(hanzi(text)))


def copied_runs(text: str) -> list[str]:
    """Runs of seven or more characters from one earlier poem, and longer stretches with a few changed."""
    characters = hanzi(text)
    return list(dict.fromkeys(characters[start:end] for start, end in copied_spans(characters)))
