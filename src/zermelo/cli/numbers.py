"""Read numbers as people type them, exactly."""

import re
from fractions import Fraction

from zermelo.errors import SettingError

_DECIMAL = r"(?:\d+(?:_\d+)*\.?\d*|\.\d+)(?:[eE][-+]?\d{1,4})?"
_NUMBER = rf"([-+]?{_DECIMAL})(?:\s*/\s*({_DECIMAL}))?\s*(%?)"
AS_ASCII = str.maketrans(
    {"\N{MINUS SIGN}": "-", "\N{EN DASH}": "-", "\N{FRACTION SLASH}": "/", "\N{HORIZONTAL ELLIPSIS}": ".."}
)


def parse_number(text: str, name: str = "the value") -> int | Fraction:
    """`12`, `0.7`, `70%`, `7/10` or `1e-9`."""
    number = number_in(text)
    if number is None:
        hint = " Write a point for decimals and nothing between thousands: 0.7, 1000." if "," in text else ""
        raise SettingError(f"Give a number for {name}, such as 12, 0.7, 70% or 7/10, not {text!r}.{hint}")
    return number


def parse_count(text: str, name: str) -> int:
    """A whole number, where commas can only part thousands: `10000`, `10,000` or `1e4`."""
    number = number_in(text.replace(",", "") if re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+", text.strip()) else text)
    if not isinstance(number, int):
        raise SettingError(f"Give a whole number for {name}, not {text!r}.")
    return number


def number_in(text: str) -> int | Fraction | None:
    """The number that a text is, if it is one."""
    match = re.fullmatch(_NUMBER, text.translate(AS_ASCII).strip())
    if match is None or not (divisor := Fraction(match[2] or 1)):
        return None
    return simplest(Fraction(match[1]) / divisor / (100 if match[3] else 1))


def simplest(number: int | Fraction) -> int | Fraction:
    """A whole number as an int."""
    return int(number) if number.denominator == 1 else number
