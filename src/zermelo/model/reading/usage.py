"""Find every place at which the user's code names a variable, an attribute or an object."""

import ast
from types import FunctionType
from typing import Any

from zermelo.model.reading import known
from zermelo.model.reading.links import Link
from zermelo.model.reading.reach import Reach
from zermelo.model.reading.traits import is_generated
from zermelo.model.reading.uses import NEVER, Syntax
from zermelo.rules.game import Game

Use = tuple[Syntax, ast.Name | ast.Attribute]


class Usage:
    """syntax: that of each function, by its id. names_any: whether code may come to an attribute without its name."""

    def __init__(self, reach: Reach) -> None:
        self.reach = reach
        written = [each for each in reach.functions if not is_generated(each)]
        self.syntax = {id(each): syntax for each in written if (syntax := Syntax.of(each))}
        self.is_all_read = len(self.syntax) == len(written) and not reach.names & known.NAMING_ANY_GLOBAL
        self.names_any = not self.is_all_read or bool(reach.names & known.NAMING_ANY_ATTRIBUTE)

    def named(self, name: str) -> list[Use]:
        """The uses of a "variable" or an ".attribute" in all the functions."""
        return [(syntax, each) for syntax in self.syntax.values() for each in syntax.named.get(name, ())]

    def uses(self, owner: Any, link: Link) -> list[Use] | None:
        """Each place where code names a value by one link; None if there may be others."""
        if link.how == "attribute":
            return self.attribute_uses(link.name.rpartition(".")[2])
        if isinstance(owner, Game) and link.name in owner._defaults.keys() - set(owner.fields):
            owner = getattr(owner, "_function", owner.rules)
        elif link.how not in ("global", "enclosed", "default"):
            return None
        if not self.is_all_read or (syntax := self.syntax.get(id(owner))) is None:
            return None
        if link.name not in syntax.named and link.how != "default" and link.how != "part":
            return None
        if link.how == "part" and syntax.tree.args.kwarg:
            return None
        return [(syntax, each) for each in syntax.named.get(link.name, ())]

    def attribute_uses(self, name: str) -> list[Use] | None:
        if self.names_any or "__" in name:
            return None
        uses = self.named(f".{name}")
        return [
            (syntax, each) for syntax, each in uses if not (syntax.is_constructor and syntax.is_rebound(each))
        ] or None

    def all_uses(self, key: int) -> list[Use] | None:
        found: dict[Use, None] = {}
        for owner, link in self.reach.links_to[key]:
            if (uses := self.uses(owner, link)) is None:
                return None
            found |= dict.fromkeys(uses)
        return list(found)

    def may_run(self, owner: Any) -> bool:
        """False for a method that no code names."""
        if not isinstance(owner, FunctionType) or self.names_any or owner.__name__.startswith("__"):
            return True
        links = self.reach.links_to[id(owner)]
        return any(
            not isinstance(kind, type) or self.reach.may_name(link.name.rpartition(".")[2]) for kind, link in links
        )


def least_exposure(uses: list[Use] | None) -> int:
    if uses is None:
        return 0
    return min((syntax.exposure(use) for syntax, use in uses if not syntax.is_rebound(use)), default=NEVER)
