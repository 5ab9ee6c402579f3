"""Asking the operator's model for one checked answer, within the run's budget of tokens."""

import logging
import os
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

import httpx2
from django.conf import settings
from pydantic import BaseModel, ValidationError
from pydantic_ai import Agent, ModelRetry, NativeOutput, RunUsage, UsageLimits, exceptions
from pydantic_ai.models import Model
from pydantic_ai.models.anthropic import AnthropicModel
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.profiles import ModelProfile
from pydantic_ai.profiles.openai import OpenAIJsonSchemaTransformer
from pydantic_ai.providers.anthropic import AnthropicProvider
from pydantic_ai.providers.openai import OpenAIProvider

from tracker.actions.investigations.runs import RunOver
from tracker.method.errors import Conflict, Refusal, describe
from tracker.models import Run

logger = logging.getLogger(__name__)
Answer = TypeVar("Answer", bound=BaseModel)

RETRIES = 2
ANSWER_TOKENS = 4_000
_SCHEMA_PROMPT = "Answer with one JSON object of this schema, and nothing else:\n{schema}"
# The request is at fault, and not the caller's standing or the server's state.
_MENDABLE = (400, 404, 409, 422)


class ModelFailed(Conflict):
    """Its message is ours: a provider's may quote a key or an address."""


class UnusableAnswer(ModelFailed): ...


class _LocalSchema(OpenAIJsonSchemaTransformer):
    """llama.cpp gives up on a schema with long limits in it. They are checked here anyway."""

    def transform(self, schema: dict[str, Any]) -> dict[str, Any]:
        schema.pop("maxLength", None)
        return super().transform(schema)


def _model(http: httpx2.AsyncClient) -> Model:
    provider, _, name = settings.INVESTIGATOR_MODEL.partition(":")
    url = settings.INVESTIGATOR_URL or None
    # A key meant for the provider itself is never sent to another address.
    usual_key = None if url else os.environ.get(f"{provider.upper()}_API_KEY")
    key = settings.INVESTIGATOR_API_KEY or usual_key or "none"
    if provider == "anthropic":
        return AnthropicModel(
            name, provider=AnthropicProvider(api_key=key, base_url=url, http_client=http)
        )
    profile: ModelProfile = {"json_schema_transformer": _LocalSchema} if url else {}
    openai = OpenAIProvider(url, key, http_client=http)
    return OpenAIChatModel(name, provider=openai, profile=profile)


class Conversations:
    """Each question goes to a fresh agent that has no tools, and so can only answer."""

    def __init__(self, run: Run) -> None:
        self.run, self._usage = run, RunUsage()
        self.http = httpx2.AsyncClient(timeout=settings.INVESTIGATOR_ANSWER_SECONDS)
        self._model = _model(self.http)

    async def ask(
        self,
        instructions: str,
        data: str,
        shape: type[Answer],
        accept: Callable[[Answer], Awaitable[None]] | None = None,
    ) -> Answer:
        """What `accept` refuses goes back to the model, to mend."""
        # Local servers can hold even a small model to a schema, but often have no tool calls.
        is_local = settings.INVESTIGATOR_URL and isinstance(self._model, OpenAIChatModel)
        output: Any = NativeOutput(shape, template=_SCHEMA_PROMPT) if is_local else shape
        agent = Agent(self._model, output_type=output, instructions=instructions, retries=RETRIES)

        @agent.output_validator
        async def checked(answer: Any) -> Any:
            try:
                if accept:
                    await accept(answer)
            except ValidationError as error:
                raise ModelRetry(describe(error)) from None
            except Refusal as refusal:
                if isinstance(refusal, RunOver) or refusal.status not in _MENDABLE:
                    raise
                raise ModelRetry(refusal.message) from None
            return answer

        return await self._within_budget(agent, data)

    async def _within_budget(self, agent: Agent[Any, Any], data: str) -> Any:
        tokens = self.run.budget["tokens"]
        try:
            result = await agent.run(
                data,
                usage=self._usage,
                usage_limits=UsageLimits(request_limit=None, total_tokens_limit=tokens),
                model_settings={"max_tokens": min(ANSWER_TOKENS, tokens)},
            )
        except exceptions.UsageLimitExceeded:
            raise ModelFailed(f"It used up its {tokens:,} tokens.") from None
        except exceptions.UnexpectedModelBehavior as error:
            logger.warning("The model's answer was unusable: %r", error.__cause__ or error)
            raise UnusableAnswer("The model gave no usable answer.") from None
        except exceptions.ModelHTTPError as error:
            raise ModelFailed(f"The model's server answered {error.status_code}.") from None
        except exceptions.ModelAPIError:
            raise ModelFailed(
                "The model's server could not be reached, or took too long."
            ) from None
        finally:
            self.run.tokens_used = self._usage.total_tokens
        return result.output
