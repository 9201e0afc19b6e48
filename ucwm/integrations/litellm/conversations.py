"""The placeholders of conversations whose earlier turns are with the provider, and not in the request."""

import secrets
from collections import OrderedDict
from collections.abc import Iterator, Mapping
from typing import Any

from ucwm.records.walking import field_of
from ucwm.redaction.placeholders import Placeholders, following

_REMEMBERED = 20_000
"""Of the ids of replies and of their items."""
_UNSEEN = 10**8


class Conversations:
    """A reply is known only to the API key that got it, and only in this process."""

    def __init__(self) -> None:
        self._by_reply: OrderedDict[tuple[object, str], Placeholders | None] = OrderedDict()

    def going_on(self, owner: object, request: Mapping[str, Any]) -> Placeholders:
        """The placeholders with which a request starts."""
        references = list(_references(request))
        if not references:
            return Placeholders()
        known = [self._by_reply.get((owner, _plain_id(each))) for each in references]
        if all(known) and (latest := known[-1]):
            originals = latest.originals.items()
            if all(each and each.originals.items() <= originals for each in dict.fromkeys(known)):
                return following(latest)
        # Which numbers the provider has seen is not known. Far from them all, none is taken for another person's.
        return following(Placeholders(), _UNSEEN + secrets.randbelow(8 * _UNSEEN))

    def note(self, owner: object, reply: Any, placeholders: Placeholders) -> None:
        """`reply` is a response, or an event that may hold one."""
        response = field_of(reply, "response") or reply
        if not isinstance(items := field_of(response, "output"), list):
            return
        for name in filter(None, (field_of(each, "id") for each in (response, *items))):
            key = owner, _plain_id(name)
            earlier = self._by_reply.pop(key, placeholders)
            # A cache may give two people the same reply, and then it stands for neither.
            is_theirs = earlier is placeholders or (earlier and earlier.originals == placeholders.originals)
            self._by_reply[key] = placeholders if is_theirs else None
        while len(self._by_reply) > _REMEMBERED:
            self._by_reply.popitem(last=False)


def _references(request: Mapping[str, Any]) -> Iterator[str]:
    """To turns that the request does not spell out, the latest last. A `conversation` may have gone on elsewhere."""
    if request.get("conversation"):
        yield ""
    if previous := request.get("previous_response_id"):
        yield str(previous)
    items = request.get("input")
    for item in items if isinstance(items, list) else ():
        if isinstance(item, dict) and (
            item.get("type") in ("item_reference", "compaction") or _is_bare(item)
        ):
            yield str(item.get("id") or "")


def _is_bare(item: Mapping[str, Any]) -> bool:
    return [name for name, value in item.items() if value is not None] == ["id"]


def _plain_id(name: str) -> str:
    """The proxy encrypts a response's id, in a hook that may run before the guardrail or after it."""
    from litellm.proxy.hooks.responses_id_security import ResponsesIDSecurity

    return str(ResponsesIDSecurity()._decrypt_response_id(name)[0]) if name.startswith("resp_") else name
