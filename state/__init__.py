"""Plain data, with no I/O. Import from the submodules, so that light commands skip pydantic."""
