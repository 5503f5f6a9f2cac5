"""What every command does with `--plot` and `--title`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from zermelo.cli.interrupts import tidy_interrupt
from zermelo.errors import SettingError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Title = Annotated[str | None, Option("--title", metavar="TEXT", help="The title of the picture that --plot draws.")]


def picture_path(plot: str | Path | None, title: str | None) -> Path | None:
    """The file to draw to, if there is one. It is checked before any work is done."""
    if plot is None:
        if title is not None:
            raise SettingError("--title is the title of a picture. Add --plot FILE.png.")
        return None
    from zermelo.support.files import PICTURES, output_path

    return output_path(plot, PICTURES)


def save_picture(figure: "Figure", path: Path, title: str | None) -> None:
    """Write a figure. A `title` replaces its own, and an empty one leaves it without."""
    from zermelo.display.charts.figures import set_title
    from zermelo.display.charts.plots import save

    if title is not None:
        set_title(figure, title)
    with tidy_interrupt():
        save(figure, path)
