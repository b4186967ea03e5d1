"""The command line: the list of commands, and what ends all of them alike."""

from __future__ import annotations

import atexit
import gc
import importlib
import os
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, NoReturn

import click

from migrate.settings.load import UsageError
from migrate.workspace.workers import collect_rarely

# Each command, in the order of `--help`, with the module that has a function of its name.
COMMANDS = {
    "convert": "converting",
    "review": "review",
    "verify": "verify",
    "merge": "merge",
    "split": "converting",
    "check": "check",
    "coverage": "inspecting",
    "graph": "inspecting",
    "show": "inspecting",
    "lineage": "inspecting",
    "migrate-trails": "converting",
}

# Exit codes. The last three are those that a shell reports for a signal.
FAILED = 1
BROKEN = 2
MISUSE = 3
INTERRUPTED = 130
PIPE_CLOSED = 141
TERMINATED = 143

_INTERRUPTION = "Interrupted. Nothing is lost: run the command again to finish."


class CommandGroup(click.Group):
    """Imports only the command that runs, and keeps tracebacks from users."""

    def main(self, args: Sequence[str] | None = None, *rest: Any, **options: Any) -> Any:
        _prepare_streams()
        if args is None and sys.platform == "win32":
            # There click would expand every glob, and so turn what --exclude names into PATHs.
            args = [os.path.expandvars(os.path.expanduser(word)) for word in sys.argv[1:]]
        return super().main(args, *rest, **options)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = importlib.import_module(f"{__name__}.{COMMANDS[cmd_name]}")
        command: click.Command = getattr(module, cmd_name.replace("-", "_"))
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _exit_on_failure():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        collect_rarely()
        atexit.register(gc.freeze)  # or Python would search all objects for garbage as it exits
        with _exit_on_failure(), _handle_sigterm():
            return super().invoke(ctx)


def _prepare_streams() -> None:
    """Make stdout and stderr safe to write to: even if closed, and in UTF-8 if redirected."""
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, "w"))  # noqa: SIM115 (it is open until the exit)
        stream = getattr(sys, name)
        encoding = stream.encoding if stream.isatty() else "utf-8"
        # A file name or a step can hold what a terminal's encoding cannot.
        stream.reconfigure(encoding=encoding, errors="backslashreplace")


@contextmanager
def _handle_sigterm() -> Iterator[None]:
    """Let SIGTERM, with which CI cancels a job, clear temporary files as Ctrl-C does."""
    with ExitStack() as restore:
        with suppress(ValueError):  # only the main thread receives signals
            previous = signal.signal(signal.SIGTERM, lambda *_: _stop(TERMINATED, _INTERRUPTION))
            restore.callback(signal.signal, signal.SIGTERM, previous)
        yield


@contextmanager
def _exit_on_failure() -> Iterator[None]:
    """Turn an exception into one line on stderr, and the exit code for its kind."""
    try:
        yield
    except click.UsageError as error:
        error.show()
        sys.exit(MISUSE)
    except (click.ClickException, click.exceptions.Exit):
        raise
    except UsageError as error:
        _stop(MISUSE, f"Error: {error}")
    except (KeyboardInterrupt, click.Abort):
        _stop(INTERRUPTED, _INTERRUPTION)
    except BrokenPipeError:
        _discard_stdout()
        sys.exit(PIPE_CLOSED)
    except OSError as error:
        _discard_stdout()
        _stop(BROKEN, f"Error: {describe_failure(error)}")
    except Exception as error:
        _stop(BROKEN, f"Error: {describe_failure(error)}")


def describe_failure(error: Exception) -> str:
    """Return what to tell the user of an exception. Under TRAIL_MIGRATE_DEBUG, raise a bug."""
    if isinstance(error, UsageError):
        return str(error)
    if isinstance(error, OSError):
        where = f"{error.filename}: " if error.filename else ""
        return f"{where}{error.strerror or error}"
    if os.environ.get("TRAIL_MIGRATE_DEBUG"):
        raise error
    return (
        f"internal failure ({type(error).__name__}: {error}). "
        "Please report it, with the output under TRAIL_MIGRATE_DEBUG=1."
    )


def _discard_stdout() -> None:
    """Send stdout to the null device if it is broken.

    Otherwise Python flushes the broken stream again as it exits, and complains.
    """
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _stop(code: int, message: str) -> NoReturn:
    """Print the message on one line of stderr, and exit."""
    printable = ""
    for character in message:
        if character.isprintable():
            printable += character
        else:
            printable += ascii(character)[1:-1]
    click.echo(printable, err=True)
    sys.exit(code)


@click.group(cls=CommandGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="trail-migrate", prog_name="trail-migrate")
def main() -> None:
    """Migrate Trailblaze's per-platform files to the unified format.

    Every comment is kept, and every device is checked to run what it ran before.

    \b
    To see what would change, start with: trail-migrate convert --dry-run
    Exit codes: 0 success, 1 a check failed, 2 I/O or internal failure, 3 misuse.
    """
