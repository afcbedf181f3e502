"""Users' JSON files."""

from pathlib import Path
from typing import TypeVar

from pydantic import TypeAdapter, ValidationError

from wildprint.connectors.tables import read_text
from wildprint.schemas.errors import WildprintError

T = TypeVar("T")


def read_json(path: Path, shape: type[T], what: str, max_bytes: int) -> T:
    """The file as `shape`, or an error saying where it falls short of being `what`."""
    try:
        return TypeAdapter(shape).validate_json(read_text(path, max_bytes))
    except ValidationError as error:
        raise WildprintError(f"{path} is not {what}: {first_problem(error)}") from None


def first_problem(error: ValidationError) -> str:
    problem = error.errors(include_url=False, include_input=False)[0]
    place = ".".join(map(str, problem["loc"]))
    if problem["type"] == "missing":
        return f"it has no '{place}'"
    return f"{place}: {problem['msg']}" if place else problem["msg"]
