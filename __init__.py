"""A poet with a memory writes Song ci, and learns from its judges."""
