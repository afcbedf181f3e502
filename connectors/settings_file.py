"""Reads and writes a project's wildprint.toml."""

import tomllib
from pathlib import Path

import tomli_w

from wildprint.schemas.errors import WildprintError
from wildprint.schemas.settings import Settings, checked_settings

SETTINGS_FILE = "wildprint.toml"
MAX_BYTES = 65_536


def read_settings(root: Path) -> Settings:
    path = root / SETTINGS_FILE
    if not path.is_file():
        raise WildprintError(f"{root} is not a wildprint project; make one with `wildprint init` or `wildprint enroll`")
    if path.stat().st_size > MAX_BYTES:
        raise WildprintError(f"{path} is larger than {MAX_BYTES:,} bytes")
    try:
        return checked_settings(tomllib.loads(path.read_text(encoding="utf-8-sig")), str(path))
    except UnicodeDecodeError:
        raise WildprintError(f"{path} is not UTF-8 text; save it as UTF-8") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise WildprintError(f"{path} is not valid TOML: {error}") from None


def write_settings(root: Path, settings: Settings) -> None:
    draft = root / f".{SETTINGS_FILE}"
    draft.write_text(tomli_w.dumps(settings.model_dump(exclude_none=True)), encoding="utf-8")
    draft.replace(root / SETTINGS_FILE)
