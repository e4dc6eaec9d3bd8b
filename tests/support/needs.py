import os

import pytest


def require(available, reason):
    """Skip on a user's machine; in CI, where everything is set up, fail."""
    if available:
        return
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)
