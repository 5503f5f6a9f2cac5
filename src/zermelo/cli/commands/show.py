"""`zermelo show`."""

import inspect
import sys
from contextlib import suppress
from pathlib import Path

import typer

from zermelo.cli.loading import load_game
from zermelo.cli.options import GameName
from zermelo.cli.output import say
from zermelo.display.text.excerpt import excerpt
from zermelo.errors import SettingError
from zermelo.rules.game import Game
from zermelo.rules.text import settings_text


def register(app: typer.Typer) -> None:
    """Add the command."""

    @app.command("show")
    def show(spec: GameName) -> None:
        """Print a game's rules, as the start of your own file."""
        game = load_game(spec)
        if game.is_from_file:
            say(f"# {spec} holds data, not rules. In Python, beside it, this makes its game:")
            say(rules_text(spec))
            return
        with suppress(SettingError):  # a setting with no default
            say(f"# Settings: {settings_text(game.settings) or 'none'}")
        say("# Save this as my_game.py, change it, and run: zermelo solve my_game.py")
        say(rules_text(spec))


def rules_text(spec: str) -> str:
    """A file that declares the named game and nothing else."""
    if spec.lower().startswith("octal:"):
        return f"from zermelo import octal\n\nmy_game = octal({spec.partition(':')[2]!r})"
    if (game := load_game(spec)).is_from_file:
        return f"from zermelo import read\n\nmy_game = read({Path(game.source).name!r})"
    return _rules(game)


def _rules(game: Game) -> str:
    """The source of a game from the file that declares it, which for a heap game is not where its moves are written."""
    for module in list(sys.modules.values()):
        for name, each in getattr(module, "__dict__", {}).items():
            if each is game and (text := excerpt(inspect.getsource(module), name)):
                return text
    return inspect.getsource(game.rules)
