"""Small numbers as a model writes them: 12 or 十二."""

NUMBER = r"(?:\d{1,3}|[一二两三四五六七八九十]{1,3})"
_NUMERALS = "一二三四五六七八九"


def number(numeral: str) -> int:
    """The value of anything that NUMBER matches."""
    if numeral.isdecimal():
        return int(numeral)
    tens, ten, units = numeral.replace("两", "二").rpartition("十")
    return (10 * (_NUMERALS.find(tens) + 1) if ten else 0) + (_NUMERALS.find(units) + 1 if units else 0)
