"""The commands that only read."""

import signal
from enum import StrEnum
from typing import Annotated

import typer

from wildprint.commands.common import ProjectFolder, printable
from wildprint.project import Project


class Format(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"


def sql(
    project: ProjectFolder,
    query: Annotated[str | None, typer.Argument(help="In DuckDB's SQL.")] = None,
    format: Annotated[
        Format, typer.Option(case_sensitive=False, help="A table shows at most 200 rows.")
    ] = Format.table,
) -> None:
    """Query the results; with no query, list the views."""
    from textwrap import fill

    from wildprint import queries
    from wildprint.connectors.store.store import Store

    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # DuckDB does not always look up from a long query
    with queries.relation(Store(Project(project).path), query or queries.VIEWS) as result:
        if query or format != Format.table:
            {"table": queries.print_table, "csv": queries.print_csv, "json": queries.print_json}[format](result)
        else:
            for view, holds, columns in result.fetchall():
                print(f"{view}: {holds}\n{fill(columns, 100, initial_indent='    ', subsequent_indent='    ')}")


def status(project: ProjectFolder) -> None:
    """Show what a project holds and what needs attention."""
    for line in Project(project).status().to_pylist():
        print(printable(f"{'!' if line['warning'] else ' '} {line['topic']:<11} {line['value']}"))
