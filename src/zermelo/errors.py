"""The ways in which Zermelo refuses to answer, or doubts an answer."""

from collections.abc import Iterable


class ZermeloError(Exception):
    """Any refusal."""


class RulesError(ZermeloError):
    """The rules are wrong."""


class SettingError(ZermeloError):
    """A setting, a name or an argument does not fit the game."""


class TooLarge(ZermeloError):
    """The work is past a stated limit."""


class Unsupported(ZermeloError):
    """The question has no answer that Zermelo can stand behind."""


class ZermeloWarning(UserWarning):
    """A note on an answer: the rules may not say what their author meant."""


class CutOffWarning(UserWarning):
    """Some simulated games were stopped at the limit on their steps."""


class StrategyFault(RulesError):
    """A fixed strategy gave an answer that cannot be played."""


class DrawWhileLoading(RulesError):
    """A simulation's file makes a draw before any game is played."""


class MixedEndings(RulesError):
    """A game has both results and payoffs."""


class Drifted(RulesError):
    """A float may not be the number that was meant, because of rounding."""


class UnfitSetting(SettingError, RulesError):
    """A ready game's rules go wrong with the settings that it was given."""


class UndefinedTotal(Unsupported):
    """Endless play can both gain and lose without limit, so a mean total would be infinity minus infinity."""


class Unprovable(Unsupported):
    """Floats cannot prove an answer, and exact work on it has passed its budget."""


class InexactDraw(Unsupported):
    """The rules use a uniform draw in a way that only a simulation can follow."""


class UnlikeTies(Unsupported):
    """Labels were counted, but their order decides between tied options that play differently."""


class NotAlike(Unsupported):
    """Labels were counted, but a variable holds something that the reading of the rules did not foresee."""


class Unforeseen(Unsupported):
    """A simulation was rewritten so that its points hold less, but play does something that the rewriting ruled out."""


class StillGrowing(TooLarge):
    """A game has no last position, or has passed a limit while a field or a variable was still growing."""


class RunawayStep(RulesError, TooLarge):
    """One step is past its limits, most often because it holds a loop that should be `t.again`."""


class RunawayLoop(RunawayStep, StillGrowing):
    """A loop within one step keeps coming to new values of its variables."""


class CrowdedStep(RunawayStep):
    """One step has too many ways through it, or too many events in a row."""


def unknown(kind: str, name: object, choices: Iterable[object]) -> SettingError:
    """The error for a name that does not exist, with the nearest one and the valid ones."""
    from difflib import get_close_matches

    names = [str(choice) for choice in choices]
    nearest = get_close_matches(str(name), names, n=1)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    listed = ", ".join(names[:40]) + (", ..." if len(names) > 40 else "")
    valid = f" Choose from: {listed}." if names else " There are none."
    return SettingError(f"There is no {kind} {name!r}.{hint}{valid}")
