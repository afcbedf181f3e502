"""One line on standard error for each event: JSON for a log collector, or text for a person."""

import json
import logging
from datetime import UTC, datetime

from wildprint.commands.common import printable

_STANDARD = {*vars(logging.makeLogRecord({})), "message"}


def _fields(record: logging.LogRecord) -> dict[str, object]:
    return {name: value for name, value in vars(record).items() if name not in _STANDARD}


class _Json(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        return json.dumps(
            {"time": time, "level": record.levelname.lower(), "event": record.getMessage(), **_fields(record)}
        )


class _Text(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        fields = " ".join(f"{name}={value!r}" for name, value in _fields(record).items())
        return printable(f"{self.formatTime(record, '%H:%M:%S')} {record.getMessage()} {fields}")


def log_events(*, as_json: bool) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Json() if as_json else _Text())
    logging.basicConfig(level=logging.ERROR, handlers=[handler], force=True)
    logging.getLogger("wildprint").setLevel(logging.INFO)
