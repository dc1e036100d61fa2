"""Which LLM to ask, and how: the server's address and the prompt."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Self
from urllib.parse import urlsplit

from pydantic import Field, PositiveInt, model_validator

from augment.config import config_path, read_config
from charge_prediction.errors import InputError
from sc2_core.settings import Settings

KEY_VARIABLE = "AUGMENT_LLM_KEY"


class Prompt(Settings):
    """`styles` words each style for the model. `request` holds `{text}` and perhaps `{style}`.

    Each of `examples` is a text, the style asked for and the reply. With `brackets`, only what stands between them in
    a reply counts.
    """

    styles: dict[str, str] = Field(min_length=2)
    system: str = ""
    request: str
    examples: tuple[tuple[str, str, str], ...] = ()
    brackets: tuple[str, str] | None = None
    passage_length: PositiveInt = 96
    temperature: float = Field(default=0.7, ge=0, le=2)
    spare_tokens: PositiveInt = 64

    @model_validator(mode="after")
    def _takes_a_text(self) -> Self:
        if self.request.count("{text}") != 1:
            raise ValueError("`request` must hold {text} once")
        return self

    def messages(self, text: str, style: str) -> list[dict[str, str]]:
        turns = [("system", self.system)] if self.system else []
        for example, wanted, reply in self.examples:
            turns += ("user", self._asking(example, wanted)), ("assistant", reply.join(self.brackets or ("", "")))
        turns.append(("user", self._asking(text, self.styles[style])))
        return [{"role": role, "content": content} for role, content in turns]

    def rewrite_in(self, reply: str) -> str | None:
        """None for a reply of several lines, where a remark could not be told from the rewrite."""
        reply = reply.rpartition("</think>")[2]
        if self.brackets:
            inside, closed, _ = reply.partition(self.brackets[0])[2].rpartition(self.brackets[1])
            reply = inside if closed else ""
        return reply.strip() if len(reply.strip().splitlines()) == 1 else None

    def _asking(self, text: str, style: str) -> str:
        return text.join(part.replace("{style}", style) for part in self.request.split("{text}"))


@dataclass(frozen=True)
class LlmSettings:
    url: str
    model: str
    prompt: Prompt
    concurrency: int = 4

    @classmethod
    def of(cls, url: str | None, model: str | None, prompt: str | Path = "legal", concurrency: int = 4) -> Self | None:
        """From a user's options. There is no default address: court facts go only where the user sends them."""
        if url is None and model is None:
            return None
        if not url or not model:
            raise InputError("an LLM needs both --llm-url, such as http://localhost:8080/v1, and --llm-model")
        try:
            parts = urlsplit(url)
            usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and url.isprintable()
        except ValueError:
            usable = False
        if not usable:
            raise InputError("--llm-url is no address; write it as in http://localhost:8080/v1")
        if parts.username or parts.query:
            raise InputError(f"--llm-url must hold no user, password or query; put a key in {KEY_VARIABLE}")
        return cls(url, model, read_config(config_path(str(prompt), "prompts"), Prompt), concurrency)

    @property
    def identity(self) -> str:
        """The model's name and a hash of the prompt. The address may change without changing the rewrites."""
        return f"{self.model} prompt-{hashlib.sha256(self.prompt.model_dump_json().encode()).hexdigest()[:8]}"
