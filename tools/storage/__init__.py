"""The database, which is the truth, and the run folders exported from it. No pydantic, for a quick start."""

DEFAULT_OUT_DIR = "results/poet_role_evolve"
