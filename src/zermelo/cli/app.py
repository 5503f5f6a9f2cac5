"""Gather the commands, run one, and turn a refusal into a message and an exit status."""

import errno
import os
import pkgutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import Annotated

import typer

from zermelo.cli import commands
from zermelo.cli.output import answering
from zermelo.errors import RulesError, SettingError, ZermeloError
from zermelo.support.files import forget_files
from zermelo.support.progress import announcing
from zermelo.support.stack import with_stack_room

REFUSED, WRONG_CALL = 1, 2
_CANNOT_WRITE = (errno.EPIPE, errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO)


def build(only: str | None = None) -> typer.Typer:
    """The application: with just the command `only`, if there is a module of that name, and else with them all."""
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )

    @app.callback()
    def zermelo(
        version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
    ) -> None:
        """Exact chances, best strategies and formulas from a game's rules.

        Start with `zermelo list` and `zermelo solve craps`.
        """

    names = [module.name for module in pkgutil.iter_modules(commands.__path__)]
    for name in [only] if only in names else names:
        import_module(f"{commands.__name__}.{name}").register(app)
    for group in (app, *(each.typer_instance for each in app.registered_groups)):
        assert group is not None
        for command in group.registered_commands:
            assert command.callback is not None
            command.callback = answering()(_noting_inputs()(command.callback))
    return app


@contextmanager
def _noting_inputs() -> Iterator[None]:
    """Note the files that the user's code reads meanwhile, so that no output replaces one."""
    from zermelo.model.reading.watching import watching  # which help has no need of

    with watching():
        yield


def _show_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print(f"zermelo {version('zermelo')}")
        raise typer.Exit


@with_stack_room
def run(arguments: Sequence[str]) -> int:
    """Run one command line, and return its exit status."""
    status = 0
    forget_files()
    try:
        try:
            with announcing():
                build(arguments[0].replace("-", "_") if arguments else None)(list(arguments), prog_name="zermelo")
        except SystemExit as stop:
            status = int(stop.code or 0)
        finally:
            if sys.stdout is not None:
                sys.stdout.flush()
    except ZermeloError as error:
        _complain(error)
        return WRONG_CALL if isinstance(error, SettingError) and not isinstance(error, RulesError) else REFUSED
    except MemoryError:
        _complain("The memory is full. Try smaller settings, or --bounded.")
        return REFUSED
    except OSError as error:
        if error.errno not in _CANNOT_WRITE:
            raise
        if error.errno != errno.EPIPE:
            _complain(f"Cannot write the answer: {error.strerror}.")
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python would complain as it exits
        return REFUSED
    return status


def _complain(fault: object) -> None:
    if sys.stderr is not None:
        with suppress(OSError):
            print(f"Error: {fault}", file=sys.stderr, flush=True)
