"""Reading the files that users save."""

from pathlib import Path

from ..state.errors import InputError

# What editors of Chinese text save in. A short poem is too little evidence for a wider choice.
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "gb18030", "cp950", "cp1252"]


def decode(raw: bytes, name: str) -> str:
    from charset_normalizer import from_bytes

    match = from_bytes(raw, cp_isolation=ENCODINGS).best()
    if match is None:
        raise InputError(f"{name} cannot be decoded as text; save it as UTF-8")
    return str(match)


def read_text(path: str | Path, max_bytes: int) -> str:
    try:
        with open(path, "rb") as file:
            raw = file.read(max_bytes + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    if len(raw) > max_bytes:
        raise InputError(f"{path} is over the limit of {max_bytes / (1 << 20):g} MB")
    return decode(raw, str(path))
