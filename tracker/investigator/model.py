"""Asking the operator's model for one checked answer, within the run's budget of tokens."""

import logging
import os
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, TypeVar
from urllib.parse import urlsplit

import httpx2
from django.conf import settings
from pydantic import BaseModel, ValidationError
from pydantic_ai import (
    Agent,
    ModelRetry,
    NativeOutput,
    PromptedOutput,
    RunContext,
    RunUsage,
    UsageLimits,
    exceptions,
)
from pydantic_ai.models import Model
from pydantic_ai.models.anthropic import AnthropicModel
from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel
from pydantic_ai.profiles.openai import (
    OpenAIJsonSchemaTransformer,
    OpenAIModelProfile,
)
from pydantic_ai.providers.anthropic import AnthropicProvider
from pydantic_ai.providers.openai import OpenAIProvider

from tracker.actions.investigations.runs import RunOver
from tracker.method import fields
from tracker.method.errors import Conflict, Refusal, describe
from tracker.method.probes import NewLook
from tracker.models import Run

logger = logging.getLogger(__name__)
Answer = TypeVar("Answer", bound=BaseModel)

RETRIES = 2
# Thinking counts against it. An answer that is cut off is asked for again with the next.
ANSWER_TOKENS = (16_000, 32_000)
_SCHEMA_PROMPT = "Answer with one JSON object of this schema, and nothing else:\n{schema}"
# The request is at fault, and not the caller's standing or the server's state.
_MENDABLE = (400, 404, 409, 422)


class ModelFailed(Conflict):
    """Its message is ours: a provider's may quote a key or an address."""


class UnusableAnswer(ModelFailed): ...


class AskedLook(NewLook):
    source: fields.Name


# It takes what was asked and the number of the model's turn.
LookTool = Callable[[AskedLook, int], Awaitable[str]]


def is_mendable(refusal: Refusal) -> bool:
    return refusal.status in _MENDABLE and not isinstance(refusal, RunOver | ModelFailed)


class _LocalSchema(OpenAIJsonSchemaTransformer):
    """llama.cpp gives up on a schema with long limits in it. They are checked here anyway."""

    def transform(self, schema: dict[str, Any]) -> dict[str, Any]:
        schema.pop("maxLength", None)
        return super().transform(schema)


def _key() -> str:
    provider = settings.INVESTIGATOR_MODEL.partition(":")[0]
    # A key meant for the provider itself is never sent to another address.
    usual = None if settings.INVESTIGATOR_URL else os.environ.get(f"{provider.upper()}_API_KEY")
    return settings.INVESTIGATOR_API_KEY or usual or ""


def _model(http: httpx2.AsyncClient) -> Model:
    provider, _, name = settings.INVESTIGATOR_MODEL.partition(":")
    url, key = settings.INVESTIGATOR_URL or None, _key() or "none"
    if provider == "anthropic":
        # Its client adds the /v1 itself.
        address = url and url.rstrip("/").removesuffix("/v1")
        return AnthropicModel(
            name, provider=AnthropicProvider(api_key=key, base_url=address, http_client=http)
        )
    openai, known = (
        OpenAIProvider(url, key, http_client=http),
        OpenAIProvider.model_profile(name) or {},
    )
    is_openai = not url or urlsplit(url).hostname == "api.openai.com"
    # The newest reasoning models take tools only there. Other servers mostly lack it.
    if is_openai or known.get("openai_chat_function_tools_require_reasoning_off"):
        return OpenAIResponsesModel(name, provider=openai)
    profile: OpenAIModelProfile = {
        "json_schema_transformer": _LocalSchema,
        # Ollama ignores the newer name for the limit, which only OpenAI's own models insist on.
        "openai_chat_supports_max_completion_tokens": bool(known.get("supports_thinking")),
    }
    return OpenAIChatModel(name, provider=openai, profile=profile)


def _log_failure(error: Exception) -> None:
    """The provider's own reason is for the operator, and may quote the key."""
    told = f"{error} {error.__cause__ or ''}"
    logger.warning(
        "The model failed: %s", (told.replace(_key(), "[hidden]") if _key() else told)[:2_000]
    )


async def _or_complaint(step: Awaitable[Any]) -> tuple[Any, str | None]:
    """Its result, or else what the model should mend."""
    try:
        return await step, None
    except ValidationError as error:
        return None, describe(error)
    except Refusal as refusal:
        if not is_mendable(refusal):
            raise
        return None, refusal.message


class Conversations:
    """Each question goes to a fresh agent, which has no tool unless it is given a look."""

    def __init__(self, run: Run) -> None:
        self.run, self._usage = run, RunUsage(input_tokens=run.tokens_used)
        self.http = httpx2.AsyncClient(timeout=settings.INVESTIGATOR_ANSWER_SECONDS)
        self._model = _model(self.http)

    def _output(self, shape: type[BaseModel], *, has_tool: bool) -> Any:
        if not isinstance(self._model, OpenAIChatModel):
            return shape
        # A local server can hold even a small model to a schema, but then lets it call no tool.
        return (PromptedOutput if has_tool else NativeOutput)(shape, template=_SCHEMA_PROMPT)

    async def ask(
        self,
        instructions: str,
        data: str,
        shape: type[Answer],
        accept: Callable[[Answer], Awaitable[None]] | None = None,
        take_look: LookTool | None = None,
    ) -> Answer:
        """What `accept` refuses goes back to the model, to mend."""
        output = self._output(shape, has_tool=bool(take_look))
        agent = Agent(self._model, output_type=output, instructions=instructions, retries=RETRIES)

        @agent.output_validator
        async def checked(answer: Any) -> Any:
            if accept and (complaint := (await _or_complaint(accept(answer)))[1]):
                raise ModelRetry(complaint)
            return answer

        async def look(context: RunContext[Any], asked: AskedLook) -> str:
            """Read a bounded piece of one source."""
            assert take_look
            self.run.tokens_used = self._usage.total_tokens
            answer, complaint = await _or_complaint(take_look(asked, context.run_step))
            return complaint or answer

        if take_look:
            agent.tool(look)
        try:
            return await self._answer(agent, data)
        except exceptions.UsageLimitExceeded:
            raise ModelFailed(f"It used up its {self.run.budget['tokens']:,} tokens.") from None
        except exceptions.UnexpectedModelBehavior as error:
            _log_failure(error)
            raise UnusableAnswer("The model gave no usable answer.") from None
        except exceptions.ModelAPIError as error:
            _log_failure(error)
            status = getattr(error, "status_code", None)
            what = f"answered {status}" if status else "could not be reached, or took too long"
            raise ModelFailed(f"The model's server {what}. The worker's log has more.") from None
        finally:
            self.run.tokens_used = self._usage.total_tokens

    async def _answer(self, agent: Agent[Any, Any], data: str) -> Any:
        tokens = self.run.budget["tokens"]

        async def within(most: int) -> Any:
            result = await agent.run(
                data,
                usage=self._usage,
                usage_limits=UsageLimits(request_limit=None, total_tokens_limit=tokens),
                model_settings={"max_tokens": min(most, tokens)},
            )
            return result.output

        for most in ANSWER_TOKENS[:-1]:
            with suppress(exceptions.OutputTokenLimitExceeded):
                return await within(most)
        return await within(ANSWER_TOKENS[-1])
