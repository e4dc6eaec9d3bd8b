"""The allusion graph: `matching` finds allusions in a poem, `retrieval` finds them for a title."""
