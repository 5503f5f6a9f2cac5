"""The calendar game (CEMC Math Circles, "Game Theory", 2021)."""

from collections.abc import Iterator

from zermelo import SettingError, impartial

MONTHS = "January February March April May June July August September October November December"
DAYS = (31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31)


def date(month: int, day: int) -> str:
    """Such as 20 January."""
    return f"{day} {MONTHS.split()[month - 1]}"


@impartial(show=date)
def calendar(month: int = 1, day: int = 1) -> Iterator[tuple[int, int]]:
    """Raise the month or the day, not both, to a real date of a common year. Whoever writes 31 December wins.

    The first date is given, and writing it is not counted as a move.
    """
    if not (1 <= month <= 12 and 1 <= day <= DAYS[month - 1]):
        raise SettingError("There is no such date in a common year.")
    for later in range(month + 1, 13):
        if day <= DAYS[later - 1]:
            yield later, day
    for later in range(day + 1, DAYS[month - 1] + 1):
        yield month, later
