"""`wildprint evaluate`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from wildprint.commands.common import Cropped, printable

if TYPE_CHECKING:
    import pyarrow as pa

_TITLES = {
    "counts": "Pictures",
    "ranking": "Ranking known animals",
    "decisions": "With strangers among the queries",
    "mislabelled": "Labels to check",
    "rejects": "Not used",
}


def evaluate(
    source: Annotated[str, Argument(help="One sub-folder per individual, a listing, or a table of prints.")],
    matcher: Annotated[
        list[str] | None, Option(help="patterns (the default), stripecodes, eigenface, co1 or all. Repeatable.")
    ] = None,
    profile: Annotated[str, Option(help="accurate, or fast for no model.")] = "accurate",
    view: Annotated[str, Option(help="side or top.")] = "side",
    cropped: Cropped = False,
    animals: Annotated[list[int] | None, Option(help="Catalog size; by default, fifths of all. Repeatable.")] = None,
    references: Annotated[list[int] | None, Option(help="Pictures per animal; by default 1. Repeatable.")] = None,
    queries: Annotated[int, Option(help="Queries behind each figure.")] = 500,
    max_pictures: Annotated[int, Option(help="A larger source is sampled down to this.")] = 2000,
    seed: Annotated[int, Option(help="Of the random catalogs.")] = 0,
    model_folder: Annotated[Path | None, Option(help="A local copy of facebook/dinov2-small.")] = None,
    outlines: Annotated[Path | None, Option(help="Marked prints to learn from, for a listing of captures.")] = None,
    out: Annotated[Path | None, Option(help="A folder for the plots and the tables as CSV.")] = None,
) -> None:
    """Measure accuracy on labelled photos or prints."""
    from wildprint import evaluation
    from wildprint.progress import progress_bar

    with progress_bar("listing") as progress:
        tables = evaluation.evaluate(
            source,
            matchers=matcher or (),
            profile=profile,
            view=view,
            cropped=cropped,
            animals=animals or (),
            references=references or (),
            queries=queries,
            max_pictures=max_pictures,
            seed=seed,
            model_folder=model_folder,
            outlines=outlines,
            out=out,
            progress=progress,
        )
    for name, table in tables.items():
        _show(_TITLES.get(name, name.capitalize()), table)


def _show(title: str, table: "pa.Table") -> None:
    """With headings folded to stay narrow, and no column or path ever cut short."""
    from rich import box
    from rich.console import Console
    from rich.table import Table

    shown = Table(*(printable(name).replace("_", "\n") for name in table.column_names), box=box.SIMPLE_HEAD, padding=0)
    for row in table.to_pylist():
        shown.add_row(*map(_cell, row.values()))
    console = Console(markup=False, emoji=False, highlight=False, width=10_000)
    console.print(*((title, shown) if len(table) else (f"{title}: none\n",)))


def _cell(value: object) -> str:
    return "" if value is None else printable(str(round(value, 3) if isinstance(value, float) else value))
