"""The exceptions that say why a faster way of running the rules cannot be used. Their text is for a user."""


class CannotCompile(Exception):
    """The rules cannot be compiled. The text names the obstacle, beginning with its file and line."""


class Miscompiled(CannotCompile):
    """Compiled and plain rules gave different steps, so nothing that the compiled rules have given can be trusted."""


class CannotStage(Exception):
    """The game cannot be solved in stages, and needs its whole graph. The text says why."""


class LongStep(CannotStage):
    """A step cannot be worked out on its own, since it goes round or has no bound."""


class CannotMerge(BaseException):
    """The ways through a step cannot be merged at points. Leaves the rules past any `except Exception` of theirs."""


class OnlyInPython(Exception):
    """Compiled rules need a result from Python that cannot be remembered, so Python must run the whole step."""


class SeesOrder(CannotCompile):
    """Compiled rules in a search would go through a frozenset in a field, whose order is lost when it is packed."""


class CannotSearch(Exception):
    """A search for a proof has met something that only a listing takes. The text is the obstacle."""


class CrowdedSearch(CannotSearch):
    """A search of whole steps has met one whose ways should be merged at points."""
