"""The LLM engine: asks an OpenAI-compatible server for each rewrite."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from typing import Any

import openai
from pydantic import BaseModel, Field, ValidationError

from augment.transfer.llm_settings import KEY_VARIABLE, LlmSettings
from charge_prediction.errors import InputError
from sc2_core.engine import Passage, Request, check_styles

# The client waits as long as Retry-After asks, and otherwise backs off.
_RETRIES = 5
_TIMEOUT_SECONDS = 300
# Enough for a rewrite twice as long as its source, at a token a character.
_TOKENS_A_CHARACTER = 2
_REFUSALS = openai.BadRequestError, openai.UnprocessableEntityError


class _Message(BaseModel):
    content: str | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Reply(BaseModel):
    choices: list[_Choice] = Field(min_length=1)


class LlmEngine:
    name = "llm"

    def __init__(self, settings: LlmSettings) -> None:
        self._settings, self._prompt = settings, settings.prompt
        self.model, self.styles = settings.identity, tuple(self._prompt.styles)
        self.passage_length = self._prompt.passage_length
        key = os.environ.get(KEY_VARIABLE, "").strip()
        if not (key.isascii() and key.isprintable()):
            raise InputError(f"{KEY_VARIABLE} holds a character that no key has")
        # What the environment holds for OpenAI's own service must not reach another server.
        unsent: Any = {"OpenAI-Organization": openai.omit, "OpenAI-Project": openai.omit}
        self._client = openai.OpenAI(
            base_url=settings.url,
            api_key=key or "none",
            default_headers=unsent,
            max_retries=_RETRIES,
            timeout=_TIMEOUT_SECONDS,
        )

    def rewrite(self, requests: Sequence[Request], source: str, target: str) -> list[str | None]:
        """A failure of the server stops the run: it must not pass for a batch of fallbacks."""
        check_styles(self, source, target)
        pool = ThreadPoolExecutor(self._settings.concurrency)
        try:
            replies = [pool.submit(self._rewrite, request, target) for request in requests]
            for reply in as_completed(replies):
                reply.result()
            return [reply.result() for reply in replies]
        except openai.APIError as error:
            raise self._failure(error) from None
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def _rewrite(self, request: Request, target: str) -> str | None:
        try:
            choice = self._ask(request, target)
        except _REFUSALS:
            # A filter may refuse the account of a crime. If a greeting is refused too, the fault is in the options.
            self._ask(Request(Passage("Hello.")), target)
            return None
        finished = choice.finish_reason == "stop"
        return self._prompt.rewrite_in(choice.message.content or "") if finished else None

    def _ask(self, request: Request, target: str) -> _Choice:
        text, prompt = request.passage.text, self._prompt
        messages: Any = prompt.messages(text, target)
        reply = self._client.chat.completions.with_raw_response.create(
            model=self._settings.model,
            messages=messages,
            temperature=prompt.temperature,
            max_tokens=_TOKENS_A_CHARACTER * len(text) + prompt.spare_tokens,
            seed=request.seed % 2**31,
        )
        try:
            return _Reply.model_validate_json(reply.content).choices[0]
        except ValidationError:
            raise InputError(f"{self._settings.url} gave no chat completion; does the address end in /v1?") from None

    def _failure(self, error: openai.APIError) -> Exception:
        """What the user can mend is an `InputError`; a server that is down or overloaded is not."""
        url = self._settings.url
        if not isinstance(error, openai.APIStatusError):
            return ConnectionError(f"{url} gave no answer in {1 + _RETRIES} tries: {error.__cause__ or error}")
        said = f"{url} answered {error.status_code}: {' '.join(error.response.text.split())[:200]}"
        if error.status_code in (408, 409, 429) or error.status_code >= 500:
            return ConnectionError(f"{said}; try later, or lower --llm-concurrency")
        remedy = f"set {KEY_VARIABLE}" if error.status_code in (401, 403) else "check --llm-url and --llm-model"
        return InputError(f"{said}; {remedy}")
