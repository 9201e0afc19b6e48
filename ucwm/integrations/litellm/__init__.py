"""A guardrail for the LiteLLM proxy: it blocks, answers, redacts and picks a model. Needs the `litellm` extra.

`calls` says what each kind of call holds, `routes` deals with those that reach no guardrail, and `conversations`
keeps the placeholders of chats whose history is with the provider.
"""

from ucwm.installing import install_line

try:
    from ucwm.integrations.litellm.guardrail import Guardrail
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        f"the guardrail needs {error.name}: {install_line('litellm')}", name=error.name
    ) from None

__all__ = ["Guardrail"]
