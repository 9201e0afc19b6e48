"""LangChain runnables that route a chat, and that hide sensitive words from a model. Needs the `langchain` extra.

Both take what a chat model takes, with its options, such as `stop`.
Each call picks a runnable, which LangChain then invokes or streams.
"""

from collections.abc import AsyncIterator, Iterable, Iterator, Mapping
from typing import Any

from ucwm.installing import install_line

try:
    from langchain_core.messages import AIMessage, BaseMessage, convert_to_messages
    from langchain_core.prompt_values import PromptValue
    from langchain_core.runnables import (
        Runnable,
        RunnableBinding,
        RunnableConfig,
        RunnableGenerator,
        RunnableLambda,
    )
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        f"the runnables need {error.name}: {install_line('langchain')}", name=error.name
    ) from None

from ucwm.engine import Engine
from ucwm.errors import InputError
from ucwm.integrations.replies import arestored, restored
from ucwm.integrations.structure import Request
from ucwm.jobs.runtime import runtime_of
from ucwm.records.places import Place
from ucwm.redaction.placeholders import Placeholders
from ucwm.redaction.redactor import Asked, Redactor
from ucwm.screening import Router

__all__ = ["redacted", "routed"]

_NEVER_SENT = ("artifact", "response_metadata", "usage_metadata", "ls_structured_output_format")


def routed(
    router: Router, branches: Mapping[str, Runnable[Any, Any]], default: Runnable[Any, Any] | None = None
) -> Runnable[Any, Any]:
    """Sends a chat to the branch that its route's target names, or else to `default`.

    A BLOCK or an ANSWER gives an `AIMessage` of the rule's reply. A config's `metadata["ucwm"]` is the routes' `meta`.
    """

    def choose(chat: Any, config: RunnableConfig, **options: Any) -> Any:
        result = router.route(_checked(chat), meta=config.get("metadata", {}).get("ucwm"))
        if result.decision != "FORWARD":
            verdict = result.model_dump(include={"decision", "rule", "category"})
            return AIMessage(result.reply or "", response_metadata={"ucwm": verdict})
        if (branch := branches.get(result.target or "", default)) is None:
            what = f"the target {result.target!r}" if result.target else "a request with no target"
            raise InputError(f"there is no branch for {what}; give a `default`")
        return branch.bind(**options) if options else branch

    return RunnableLambda(choose, name="ucwm_routed")


def redacted(
    model: Runnable[Any, Any],
    kinds: Iterable[str] | None = None,
    *,
    keep: Iterable[str] | None = None,
    engine: Engine | None = None,
) -> Runnable[Any, Any]:
    """`model`, which gets placeholders for what `Engine.redact` finds, and whose reply has the words put back."""
    redactor = Redactor(runtime_of(engine or Engine()), kinds, keep)
    bound = model.kwargs if isinstance(model, RunnableBinding) else {}

    def hide(chat: Any, **options: Any) -> Runnable[Any, Any]:
        placeholders = Placeholders()
        request = [{**bound, **options}, {"messages": _checked(chat)}]
        options, safe = redactor.redact(Asked(request, placeholders, place=_Request()))
        given = RunnableLambda(lambda _: safe["messages"], name="ucwm_redact")
        return given | (model.bind(**options) if options else model) | _restoring(placeholders)

    return RunnableLambda(hide, name="ucwm_redacted")


def _restoring(placeholders: Placeholders) -> Runnable[Any, Any]:
    def parsed(chunk: Any) -> Any:
        """A parser gives all that it has so far, each time. Wrapped, it is not taken for a piece of a text."""
        return chunk if isinstance(chunk, str | BaseMessage) else _Whole(placeholders.restore(chunk))

    def restore(chunks: Iterator[Any]) -> Iterator[Any]:
        for each in restored(map(parsed, chunks), placeholders):
            yield each.value if isinstance(each, _Whole) else each

    async def arestore(chunks: AsyncIterator[Any]) -> AsyncIterator[Any]:
        async for each in arestored((parsed(chunk) async for chunk in chunks), placeholders):
            yield each.value if isinstance(each, _Whole) else each

    return RunnableGenerator(restore, arestore, name="ucwm_restore")


class _Request(Request):
    def field(self, key: str, fields: Mapping[Any, Any]) -> Place | None:
        return None if key in _NEVER_SENT else super().field(key, fields)


class _Whole:
    def __init__(self, value: Any) -> None:
        self.value = value


def _checked(chat: Any) -> Any:
    if isinstance(chat, str | PromptValue):
        return chat
    if isinstance(chat, list | tuple):
        try:
            return convert_to_messages(chat)
        except (ValueError, TypeError, KeyError, NotImplementedError):  # Its message would quote the chat.
            raise InputError("a turn of the chat is not a message that LangChain can read") from None
    raise InputError(
        f"expected a text, a list of messages or a prompt's value, not {type(chat).__name__}; put the prompt first"
    )
