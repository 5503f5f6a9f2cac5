"""Why rules must run as plain Python."""


class CannotCompile(Exception):
    """What is in the way, beginning with its file and line."""


class CannotStage(Exception):
    """This needs the graph of the whole game. The text says why."""


class Staged(BaseException):
    """Leaves the search of the whole graph, once the game has been solved in stages. Those are its argument."""


class LongStep(CannotStage):
    """A step cannot be worked out on its own, since it goes round or has no bound."""


class CannotMerge(BaseException):
    """What is in the way. It leaves the rules at once, past any `except Exception` of theirs."""


class OnlyInPython(Exception):
    """An answer that cannot be remembered, so that the whole step must be run as Python."""
