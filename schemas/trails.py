"""How trails are named, and how the prints of one are pooled in the views and in `evaluate` alike."""

from datetime import date

POOLING_POWER = 0.35  # n prints weigh as n to this power, since prints of a trail are not independent
MATCHED_AT = 0.97
NEW_AT = 0.95


def keyed_trail(name: str, key: str, day: date | None = None, individual: str | None = None) -> str:
    """What tells a trail from others of its name, where no time does."""
    return "/".join(filter(None, (individual, day.isoformat() if day else None, f"{name} #{key[:8]}")))


def trail_name(keyed: str) -> str:
    return keyed.rpartition(" #")[0]
