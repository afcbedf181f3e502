"""The review pages."""

from typing import Annotated

import typer

from wildprint.commands.common import ProjectFolder
from wildprint.project import REVIEW_PORT, Project


def review(
    project: ProjectFolder,
    host: Annotated[str, typer.Option(help="The address to listen on. Any but loopback needs a token.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = REVIEW_PORT,
    token: Annotated[
        str | None, typer.Option(envvar="WILDPRINT_TOKEN", help="Made up by default, where one is needed.")
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open the pages in a browser.")] = True,
) -> None:
    """Confirm matches and name new animals in a browser."""
    Project(project).review(host=host, port=port, token=token, browser=browser)
