"""Making a draft conform, with every change on record."""

from .composing import Composed, compose
from .forms import form_of
from .revising import Revision, revise

__all__ = ["Composed", "Revision", "compose", "form_of", "revise"]
