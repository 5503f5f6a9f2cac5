"""The rules as algorithms see them: `Model`, the interface, with the rules in Python, compiled, and cut at points.

`model_of(game)` gives the plain model, and `compile_model(model)` the same model in machine code.
"""

from zermelo.model.model import Model
from zermelo.model.models import compile_model, model_of

__all__ = ["Model", "compile_model", "model_of"]
