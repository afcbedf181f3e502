"""A project's settings, as kept in its wildprint.toml."""

from typing import Any, Literal
from zoneinfo import available_timezones

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from wildprint.schemas.errors import WildprintError
from wildprint.schemas.records import Profile, View


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, str_strip_whitespace=True)

    profile: Profile = "accurate"
    view: View = "side"
    matcher: Literal["patterns", "stripecodes"] = "patterns"
    species: str | None = None
    timezone: str | None = None  # of the cameras whose deployment states none
    encounter_gap_s: int = Field(default=120, ge=1, le=86_400)
    references_per_flank: int = Field(default=10, ge=1, le=100)
    name_pattern: str | None = None  # where file names hold the capture time
    model_folder: str | None = None
    detector: str | None = None  # a MegaDetector ONNX file

    @model_validator(mode="before")
    @classmethod
    def _in_any_case(cls, given: dict[str, Any]) -> dict[str, Any]:
        values = {key.lower().replace("-", "_"): value for key, value in given.items() if value not in (None, "")}
        return values | {
            key: str(values[key]).strip().lower() for key in values.keys() & {"profile", "view", "matcher"}
        }

    @field_validator("timezone")
    @classmethod
    def _named_zone(cls, zone: str) -> str:
        for name in available_timezones():
            if name.lower() == zone.lower() and name not in ("localtime", "Factory"):
                return name
        raise ValueError("should be an IANA name such as Africa/Nairobi")


def checked_settings(values: dict[str, Any], origin: str) -> Settings:
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
        unknown = first["type"] == "extra_forbidden"
        cause = f"not one of the settings {', '.join(Settings.model_fields)}" if unknown else first["msg"]
        raise WildprintError(
            f"{origin}: {first['loc'][0]} = {first['input']!r}: {cause.removeprefix('Value error, ')}"
        ) from None
