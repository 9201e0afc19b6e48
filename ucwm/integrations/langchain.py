"""LangChain runnables that route a chat, and that hide identifiers from a model. Needs the `langchain` extra.

Both take what a chat model takes. Each call picks a runnable, which LangChain then invokes or streams.
"""

from collections.abc import AsyncIterator, Iterable, Iterator, Mapping
from typing import Any

try:
    from langchain_core.messages import AIMessage, BaseMessage, convert_to_messages
    from langchain_core.prompt_values import PromptValue
    from langchain_core.runnables import Runnable, RunnableConfig, RunnableGenerator, RunnableLambda
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        f"the runnables need {error.name}: pip install 'ucwm[langchain]'", name=error.name
    ) from None

from ucwm.engine import Engine
from ucwm.errors import InputError
from ucwm.extract.redaction import Placeholders
from ucwm.integrations.payloads import arestored, hidden, restored, restored_data
from ucwm.screening import Router
from ucwm.screening.screener import listed

__all__ = ["redacted", "routed"]


def routed(
    router: Router, branches: Mapping[str, Runnable[Any, Any]], default: Runnable[Any, Any] | None = None
) -> Runnable[Any, Any]:
    """Sends a chat to the branch that its route's target names, or else to `default`.

    A BLOCK or an ANSWER gives an `AIMessage` of the rule's reply. A config's `metadata["ucwm"]` is the routes' `meta`.
    """

    def choose(chat: Any, config: RunnableConfig) -> Any:
        result = router.route(_checked(chat), meta=config.get("metadata", {}).get("ucwm"))
        if result.decision != "FORWARD":
            verdict = result.model_dump(include={"decision", "rule", "category"})
            return AIMessage(result.reply or "", response_metadata={"ucwm": verdict})
        if (branch := branches.get(result.target or "", default)) is None:
            what = f"the target {result.target!r}" if result.target else "a request with no target"
            raise InputError(f"there is no branch for {what}; give a `default`")
        return branch

    return RunnableLambda(choose, name="ucwm_routed")


def redacted(
    model: Runnable[Any, Any], kinds: Iterable[str] | None = None, *, engine: Engine | None = None
) -> Runnable[Any, Any]:
    """`model`, which gets placeholders for what `Engine.redact` finds, and whose reply has the words put back."""
    rules, names = engine or Engine(), None if kinds is None else listed(kinds)
    rules.redact("", names)  # An unknown kind raises now.

    def hide(chat: Any) -> Runnable[Any, Any]:
        placeholders = Placeholders()
        safe = hidden(_checked(chat), rules, names, placeholders)
        return RunnableLambda(lambda _: safe, name="ucwm_redact") | model | _restoring(placeholders)

    return RunnableLambda(hide, name="ucwm_redacted")


def _restoring(placeholders: Placeholders) -> Runnable[Any, Any]:
    def parsed(chunk: Any) -> Any:
        """A parser gives all that it has so far, each time. Wrapped, it is not taken for a piece of a text."""
        return chunk if isinstance(chunk, str | BaseMessage) else _Whole(restored_data(chunk, placeholders))

    def restore(chunks: Iterator[Any]) -> Iterator[Any]:
        for each in restored(map(parsed, chunks), placeholders):
            yield each.value if isinstance(each, _Whole) else each

    async def arestore(chunks: AsyncIterator[Any]) -> AsyncIterator[Any]:
        async for each in arestored((parsed(chunk) async for chunk in chunks), placeholders):
            yield each.value if isinstance(each, _Whole) else each

    return RunnableGenerator(restore, arestore, name="ucwm_restore")


class _Whole:
    def __init__(self, value: Any) -> None:
        self.value = value


def _checked(chat: Any) -> Any:
    if isinstance(chat, str | PromptValue):
        return chat
    if isinstance(chat, list | tuple):
        return convert_to_messages(chat)
    raise InputError(
        f"expected a text, a list of messages or a prompt's value, not {type(chat).__name__}; put the prompt first"
    )
