"""Why the ways through a step cannot be merged."""


class CannotMerge(BaseException):
    """What is in the way. It leaves the rules at once, past any `except Exception` of theirs."""
