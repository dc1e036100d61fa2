"""The record that every command reads and writes."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, SerializerFunctionWrapHandler, field_validator, model_serializer

from charge_prediction.data.charges import canonical


class Origin(BaseModel):
    """Where a text came from. Unset fields are left out of the JSON, and unknown ones are kept."""

    model_config = ConfigDict(extra="allow")

    kind: Literal["original", "transferred", "glossary"] = "original"
    source_id: str | None = None
    engine: str | None = None
    model: str | None = None
    seed: int | None = None
    passages: int | None = None
    fallbacks: int | None = None
    dropped: list[tuple[int, int]] | None = None

    @model_serializer(mode="wrap")
    def _without_unset(self, serialize: SerializerFunctionWrapHandler) -> dict[str, Any]:
        declared = type(self).model_fields
        return {name: value for name, value in serialize(self).items() if value is not None or name not in declared}


class Record(BaseModel):
    """One text with its charges, which are made canonical on the way in."""

    model_config = ConfigDict(extra="forbid")

    id: str
    text: str
    charges: list[str] = Field(default_factory=list)
    style: str = "plls"
    weight: float = Field(default=1.0, ge=0, allow_inf_nan=False)
    origin: Origin = Field(default_factory=Origin)
    extra: dict[str, Any] = Field(default_factory=dict)

    @field_validator("charges")
    @classmethod
    def _canonical(cls, charges: list[str]) -> list[str]:
        return list(dict.fromkeys(filter(None, map(canonical, charges))))
