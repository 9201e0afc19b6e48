"""What programs may rely on. A line of promises.txt is never removed or changed, and adding one is a decision."""

import importlib
import inspect
from pathlib import Path

import click
import pytest
from pydantic import BaseModel

import ucwm
from ucwm.claims.commands import verbs as claim_verbs
from ucwm.cli import main
from ucwm.jobs.runtime import runtime_of
from ucwm.rules.folders import read_layers
from ucwm.screening import facts as screening_facts
from ucwm.server.app import create_app
from ucwm.server.service import Service
from ucwm.text.relations import RELATIONS

MODULES = ("ucwm", "ucwm.claims", "ucwm.screening", "ucwm.spacy")
INTEGRATIONS = ("ucwm.integrations.langchain", "ucwm.integrations.litellm")


def parameters(name, function):
    """A line for each, with its place if it can be given by position, so that more can be added."""
    given = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
    for index, each in enumerate(given):
        place = f"{index}: " if each.kind is each.POSITIONAL_OR_KEYWORD else ""
        yield f"{name}({place}{each.name}{'' if each.default is each.empty else '=...'})"


def members(name, value):
    yield name
    if inspect.isfunction(value):
        yield from parameters(name, value)
    elif inspect.isclass(value):
        fields = value.model_fields if issubclass(value, BaseModel) else getattr(value, "_fields", ())
        yield from (f"{name}.{field}" for field in fields)
        ours = [
            each
            for each in value.__mro__[::-1]
            if each.__module__.startswith("ucwm") and not issubclass(each, Exception)
        ]
        for attribute, member in {a: m for each in (*ours, value) for a, m in vars(each).items()}.items():
            if attribute == "__init__" and inspect.isfunction(member) and not fields:
                yield from parameters(name, member)
            elif (
                not attribute.startswith(("_", "model_config", "model_post_init")) and attribute not in fields
            ):
                yield from members(f"{name}.{attribute}", member)


def commands(name, command):
    yield name
    for each in command.params:
        yield from (f"{name} {option}" for option in each.opts + each.secondary_opts)
    if isinstance(command, click.Group):
        context = click.Context(command)
        for child in command.list_commands(context):
            yield from commands(f"{name} {child}", command.get_command(context, child))


def rule_names(engine):
    rulebook = runtime_of(engine).rulebook
    yield from (f"gate {gate}" for gate in engine.gate_ids)
    yield from (f"gate {gate}" for gate in ucwm.Engine("@tasks").gate_ids)
    yield from (
        f"offer {name}[{', '.join(each.columns)}]" for name, each in runtime_of(engine).linker.offers.items()
    )
    yield from (f"class {name}" for name, each in rulebook.keywords.classes.items() if each.public)
    engines_own = (screening_facts.AUDIT_FAILURE, screening_facts.CITATION, screening_facts.SECOND_READING)
    for each in (*RELATIONS.values(), *screening_facts.INPUTS):
        if each.name not in engines_own and not getattr(each, "private", False):
            yield f"fact {each.name}[{', '.join(each.columns)}]"
    for pair in rulebook.pack("lib").values():
        yield from (f"library {name}/{len(pair.script.rules[name][0].columns)}" for name in pair.exports)


def python_names(modules):
    for module in map(importlib.import_module, modules):
        for name in module.__all__:
            yield from members(f"{module.__name__}.{name}", getattr(module, name))


def surface(engine):
    yield from python_names(MODULES)
    yield from commands("$ ucwm", main)
    yield from commands("$ ucwm dont", claim_verbs)
    app = create_app(Service.load(read_layers([]), None, "en"), drafts=False, host_names=[])
    yield from (f"{verb.upper()} {path}" for path, verbs in app.openapi()["paths"].items() for verb in verbs)
    yield from rule_names(engine)


def hold_to_promises(offered, of_integrations):
    lines = Path(__file__).with_name("promises.txt").read_text("utf-8").splitlines()
    promised = {line for line in lines if line.startswith(INTEGRATIONS) == of_integrations}
    # A reader of an extractor may leave out its last columns, so one more breaks no promise.
    extractors = [line for line in offered if line.startswith("offer found_")]
    shorter = {f"{line[:at]}]" for line in extractors for at, mark in enumerate(line) if mark == ","}
    assert promised - offered - shorter == set(), "a promise is broken"
    assert offered - promised == set(), "make these private, or add them to promises.txt"


def test_the_public_surface_is_what_was_promised(engine):
    hold_to_promises({*surface(engine)}, of_integrations=False)


@pytest.mark.slow
def test_the_integrations_are_what_was_promised(monkeypatch):
    monkeypatch.setenv("LITELLM_LOCAL_MODEL_COST_MAP", "True")  # Or importing it downloads a file.
    hold_to_promises({*python_names(INTEGRATIONS)}, of_integrations=True)
