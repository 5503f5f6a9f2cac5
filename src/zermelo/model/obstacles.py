"""Why a faster way of running the rules cannot be used. The text of each is the reason, for a user."""

import re


class CannotCompile(Exception):
    """What is in the way, beginning with its file and line."""

    def __init__(self, reason: str) -> None:
        super().__init__(re.sub(r"(?<=\w)[#@]\d*", "", reason))  # rules that are cut at points rename their variables


class CannotStage(Exception):
    """This needs the graph of the whole game. The text says why."""


class LongStep(CannotStage):
    """A step cannot be worked out on its own, since it goes round or has no bound."""


class CannotMerge(BaseException):
    """What is in the way. It leaves the rules at once, past any `except Exception` of theirs."""


class OnlyInPython(Exception):
    """An answer that cannot be remembered, so that the whole step must be run as Python."""
