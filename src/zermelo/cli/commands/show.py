"""`zermelo show`."""

from contextlib import suppress

import typer

from zermelo.cli.loading import load_game
from zermelo.cli.options import GameName
from zermelo.cli.output import say
from zermelo.errors import SettingError
from zermelo.rules.text import settings_text


def register(app: typer.Typer) -> None:
    """Add the command."""

    @app.command("show")
    def show(spec: GameName) -> None:
        """Print a game's rules, as the start of your own file."""
        from zermelo.model.shared_settings import withheld_settings

        game = load_game(spec)
        if game.is_from_file:
            say(f"# {spec} holds data, not rules. In Python, beside it, this makes its game:")
            say(rules_text(spec))
            return
        with suppress(SettingError):  # a setting with no default
            withheld = withheld_settings(game)
            shown = {name: each for name, each in game.settings.items() if name not in withheld}
            say(f"# Settings: {settings_text(shown) or 'none'}")
        say("# Save this as my_game.py, change it, and run: zermelo solve my_game.py")
        say(rules_text(spec))


def rules_text(spec: str) -> str:
    """A file that declares the named game and nothing else."""
    from zermelo.display.text.excerpt import source_of

    if spec.lower().startswith("octal:"):
        return f"from zermelo import octal\n\nmy_game = octal({spec.partition(':')[2]!r})"
    return source_of(load_game(spec))
