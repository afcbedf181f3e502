"""The `wildprint` command."""

import logging
import os
import signal
import sys
from importlib.abc import MetaPathFinder
from typing import Annotated

import typer

from wildprint.commands import asking, capture, decide, evaluate, export, identifying, review, setting_up, upkeep, watch
from wildprint.commands.common import FAILED, RETRY_LATER, say
from wildprint.connectors.credentials import without_credentials
from wildprint.operations.supervisor import restart_after_crashes
from wildprint.schemas.errors import WildprintError

COMMANDS = (
    identifying.demo,
    setting_up.init,
    setting_up.deployments,
    identifying.enroll,
    identifying.run,
    watch.watch,
    asking.sql,
    asking.status,
    review.review,
    decide.decide,
    export.export,
    upkeep.reprocess,
    upkeep.verify,
    evaluate.evaluate,
    setting_up.train_prints,
    capture.capture,
)
TAKE_BEAM_OPTIONS = ("run", "watch")

app = typer.Typer(no_args_is_help=True, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
for command in COMMANDS:
    app.command()(command)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(version("wildprint"))
        raise typer.Exit


@app.callback()
def _wildprint(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Show the version.")] = False,
) -> None:
    """Identify individual animals from camera-trap pictures and footprints."""


def main() -> None:
    arguments, beam_options = sys.argv[1:], []
    if "--" in arguments and arguments[0] in TAKE_BEAM_OPTIONS:
        arguments, beam_options = arguments[: arguments.index("--")], arguments[arguments.index("--") + 1 :]
    if arguments[:1] in ([name] for name in TAKE_BEAM_OPTIONS):
        restart_after_crashes()
    if not beam_options:
        sys.meta_path.insert(0, _WithoutPandas())
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin
    # Beam warns of cloud clients that it lacks, and logs a traceback before raising what we report in one line.
    logging.basicConfig(level=logging.ERROR)
    logging.getLogger("apache_beam").setLevel(logging.CRITICAL)
    try:
        app(arguments, prog_name="wildprint", obj=beam_options)
    except WildprintError as error:
        _fail(str(error), RETRY_LATER if isinstance(error, OSError) else FAILED)
    except OSError as error:
        lasting = isinstance(error, FileNotFoundError | FileExistsError | NotADirectoryError | PermissionError)
        _fail(
            f"{error.strerror}: {error.filename}" if error.filename else str(error), FAILED if lasting else RETRY_LATER
        )
    except RuntimeError as error:
        if str(error).startswith("Query interrupted"):  # DuckDB's form of Ctrl-C
            sys.exit(128 + signal.SIGINT)
        raise


class _WithoutPandas(MetaPathFinder):
    """Arrow and DuckDB import pandas wherever it is installed. No command uses it, and it slows each one's start."""

    def find_spec(self, fullname: str, path: object = None, target: object = None) -> None:
        if fullname == "pandas":
            raise ModuleNotFoundError(name=fullname)


def _fail(message: str, code: int) -> None:
    say(f"wildprint: {without_credentials(message.partition(' [while running ')[0])}")
    sys.exit(code)
