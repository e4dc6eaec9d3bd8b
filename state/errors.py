"""Errors whose message is written for the user."""


class PoetError(Exception):
    exit_code = 1


class InputError(PoetError, ValueError):
    """Bad usage or input."""

    exit_code = 2


class RunError(PoetError):
    """A run could not go on. What it finished is kept."""


class StorageError(RunError):
    """The database is damaged, full or read-only."""


class ReplyError(PoetError):
    """A model answered, but still broke its role's rules after being sent back."""

    def __init__(self, message: str, raw: str = "") -> None:
        super().__init__(message)
        self.raw = raw


class ModelError(PoetError):
    """A call gave no reply after its retries. The other calls of a round go on."""

    def __init__(
        self, message: str, input_tokens: int = 0, output_tokens: int = 0, cost: float | None = 0.0
    ) -> None:
        super().__init__(message)
        self.input_tokens = input_tokens
        self.output_tokens = output_tokens
        self.cost = cost


class BudgetError(ModelError):
    """The call was not made, because it could pass the token or cost cap."""


class VendorError(RunError):
    """A wrong key or model: no retry can help, so the run stops at once."""
