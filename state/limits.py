"""Input past these is refused."""

MAX_POEM_CHARS = 2_000
MAX_TITLE_CHARS = 200
MAX_DRAFTS = 32
MAX_ROUNDS = 1_000
MAX_REPLY_BYTES = 1 << 20
MAX_CONFIG_BYTES = 1 << 20
# A lasting poet keeps full lists for each tune that it has written to.
MAX_MEMORY_BYTES = 32 << 20
