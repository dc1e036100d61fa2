"""The options that every neural classifier takes."""

from pathlib import Path
from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, NonNegativeFloat, PositiveInt, model_validator

COMPACT = "compact"

Share = Annotated[float, Field(ge=0, lt=1)]
Rate = Annotated[float, Field(gt=0)]
Weight = NonNegativeFloat


class Settings(BaseModel):
    """`docs/methods.md` describes each. Where a default is None, the kind of encoder gives it."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    encoder: str = Field(COMPACT, min_length=1)
    embeddings: str = Field("google-bert/bert-base-chinese", min_length=1)
    frozen: bool = False
    cache: Path | None = None
    window: int = Field(512, ge=8)
    width: int = Field(128, ge=8, le=4096)
    epochs: PositiveInt | None = None
    batch_size: PositiveInt | None = None
    learning_rate: Rate = 1e-3
    encoder_rate: Rate | None = None
    held_out: Share = 0.05
    patience: PositiveInt = 3
    checkpoint: Path | None = None
    seed: int = Field(0, ge=0, lt=1 << 32)

    @model_validator(mode="after")
    def _fit_together(self) -> Self:
        if self.frozen and self.encoder == COMPACT:
            raise ValueError("only a Hugging Face encoder can be frozen; name one with `encoder`")
        if self.cache and not self.frozen:
            raise ValueError("`cache` holds the features of a frozen encoder; set `frozen` too")
        return self
