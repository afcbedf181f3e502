"""Arguments and output that commands share. Results go to standard output, and messages to standard error."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    import pyarrow as pa

FAILED = 1
RETRY_LATER = 75  # EX_TEMPFAIL

ProjectFolder = Annotated[Path, typer.Argument(metavar="PROJECT", help="The project's folder.")]
Cropped = Annotated[bool, typer.Option("--cropped", help="Each picture is already one animal.")]
Detections = Annotated[Path | None, typer.Option(metavar="FILE", help="Boxes from MegaDetector, as JSON.")]


def printable(text: str) -> str:
    """With control characters spelled out, so that a file's or animal's name cannot drive the terminal."""
    return "".join(letter if letter.isprintable() or letter == "\n" else repr(letter)[1:-1] for letter in text)


def say(message: str) -> None:
    print(printable(message), file=sys.stderr)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def show(table: "pa.Table") -> None:
    import duckdb

    from wildprint.queries import print_table

    with duckdb.connect() as connection:
        print_table(connection.from_arrow(table))


def beam_options(context: typer.Context) -> list[str]:
    """What followed `--` on the command line."""
    return list(context.obj or ())
