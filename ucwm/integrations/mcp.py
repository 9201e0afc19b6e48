"""The tools of `ucwm mcp`. Each docstring is what an agent reads. No rule runs in this process."""

import functools
import json
import tempfile
from collections.abc import Callable, Sequence
from inspect import Parameter, Signature
from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import Tool, ToolAnnotations
from pydantic import BaseModel, Field

from ucwm._version import __version__
from ucwm.authoring import bench as authoring
from ucwm.authoring.bench import Workbench
from ucwm.diagnostics import did_you_mean
from ucwm.engine import JOBS
from ucwm.errors import UcwmError
from ucwm.integrations.desk import Desk, Json
from ucwm.jobs.arguments import Context, DayFirst, Facts, Now
from ucwm.jobs.job import TextJob
from ucwm.json_text import to_json
from ucwm.rules.folders import Rule, RuleFolder, read_layers
from ucwm.rules.pairs import NAME
from ucwm.rules.tables import check_name
from ucwm.rules.translation import title
from ucwm.workbench import PACKS, workbench
from ucwm.workers import LimitError, Pool

_INSTRUCTIONS = """\
ucwm runs Datalog rules over text, with no model. A gate says yes or no, an extractor finds records, and a classifier
picks a label. `explain` gives the reason for any answer. To write a rule, try its phrase with `find`, start from
`new_rule` or `show_rule`, see what it can read with `text_facts`, and run `check_rule` until it is ok. A draft is
never saved."""

PackName: TypeAlias = Literal["gates", "extract", "classify", "screening", "claims", "lib"]


class Draft(BaseModel, extra="forbid"):
    """A rule to lay over the server's, for this call. To replace one, put `# @replaces NAME` in its Datalog."""

    datalog: str = Field(description="CozoScript.")
    translation: str = Field(
        min_length=1, description="Markdown: `# NAME`, each rule in English, and examples."
    )
    keywords: str = Field("", description="A keyword table, in TOML.")
    tables: dict[str, str] = Field({}, description="By name, the CSV of each table that the rule reads.")
    pack: PackName = "gates"


class Tools:
    def __init__(self, desk: Pool[Desk], layers: Sequence[RuleFolder], language: str | None) -> None:
        self.desk, self._layers, self._language = desk, layers, language

    def list_rules(self) -> Json:
        """The names of the gates, extractors and classifiers."""
        return self.desk.call(Desk.names)

    def show_rule(self, name: str) -> Json:
        """The Datalog of a gate, an extractor or a classifier, and its English, with examples."""
        return self.desk.call(Desk.rule, name)

    def explain(
        self,
        text: str,
        name: str,
        full: bool = False,
        context: Context = None,
        now: Now = None,
        day_first: DayFirst = None,
        facts: Facts = None,
        draft: Draft | None = None,
    ) -> Json:
        """Why the rule `name` answers as it does, in brief. `full` adds each step, and edits that change the answer."""
        options = {"context": context, "now": now, "day_first": day_first, "facts": facts}
        return self.desk.call(Desk.explain, _layers(draft), text, name, full, options)

    def text_facts(self, text: str, draft: Draft | None = None) -> Json:
        """The rows that rules can read about a text, by relation. Positions count tokens."""
        return self.desk.call(Desk.facts, _layers(draft), text)

    def new_rule(
        self, name: Annotated[str, Field(pattern=f"^{NAME.pattern}$")], pack: PackName = "gates"
    ) -> Json:
        """A draft that works, ready to edit."""
        files = {Path(path): text for path, text in PACKS[pack].scaffold(name, pack).items()}
        texts = {path.suffix: text for path, text in files.items()}
        return {
            "datalog": texts[".cozo"],
            "translation": texts[".md"],
            "keywords": texts.get(".toml", ""),
            "tables": {path.stem: text for path, text in files.items() if path.suffix == ".csv"},
            "pack": pack,
        }

    def check_rule(self, draft: Draft) -> Json:
        """Every problem in a draft, with its place and a remedy. If it loads, its translation's examples are run."""
        layers = [*self._layers, *_layers(draft)]
        setup = functools.partial(workbench, layers, self._language, [draft.pack])
        with Pool(setup, limits=self.desk.limits) as pool:
            chosen = pool.call(Workbench.select, [title(draft.translation)], False)
            problems = authoring.check(pool, chosen)
            is_sound = not any(problem.severity == "error" for problem in problems)
            reports = list(authoring.test(pool, chosen, mutate=False)) if is_sound else []
        return {
            "ok": is_sound and not any(report.failures for report in reports),
            "problems": [problem.to_json() for problem in problems],
            "tests": [report.to_json() for report in reports],
        }

    def claims(self, arguments: list[str]) -> Json:
        """Run a command of the claim ledger, given as the words after `ucwm dont`. ["--help"] lists them all.

        ["init"] starts a ledger. ["conclude", STATEMENT] records a claim. Read a verb after "don't":
        ["trust", ID, "--reason", WHY] doubts a claim, and ["dismiss", ID, "--evidence", URI] verifies it.
        ["list"], ["show", ID] and ["why", ID] only read. A refusal names its rule and the remedies.
        """
        envelope = self.desk.call(Desk.claims, arguments)
        if not envelope["ok"]:
            raise ToolError(to_json(envelope))
        return envelope


class _StrictServer(MCPServer):
    """The SDK drops an argument that a tool does not have, so a misspelt `kinds` would run every extractor."""

    async def list_tools(self) -> list[Tool]:
        tools = await super().list_tools()
        return [
            tool.model_copy(update={"input_schema": tool.input_schema | {"additionalProperties": False}})
            for tool in tools
        ]

    async def call_tool(self, name: str, arguments: dict[str, Any], context: Any = None) -> Any:
        for tool in (each for each in await self.list_tools() if each.name == name):
            known = tool.input_schema.get("properties", {})
            for unknown in (each for each in arguments if each not in known):
                advice = did_you_mean(unknown, known) or f"it takes {', '.join(known) or 'none'}"
                raise ToolError(f"`{name}` has no argument `{unknown:.60}`; {advice}")
        return await super().call_tool(name, arguments, context)


def create_server(tools: Tools) -> MCPServer:
    server = _StrictServer("ucwm", instructions=_INSTRUCTIONS, version=__version__, log_level="WARNING")
    own = [getattr(tools, name) for name in vars(Tools) if not name.startswith("_")]
    for tool in (*(_job_tool(job, tools.desk) for job in JOBS if job.tool), *own):
        hints = ToolAnnotations(read_only_hint=tool.__name__ != "claims", open_world_hint=False)
        server.add_tool(_answering(tool), annotations=hints)
    return server


def _job_tool(job: type[TextJob[Any]], desk: Pool[Desk]) -> Callable[..., Json]:
    """The SDK reads a tool's arguments from its signature."""

    def tool(draft: Draft | None = None, **arguments: Any) -> Json:
        return desk.call(Desk.run, _layers(draft), *job.asked(arguments))

    arguments = {"text": (job.text_type, ...), **job.arguments(), "draft": (Draft | None, None)}
    parameters = [
        Parameter(
            name, Parameter.KEYWORD_ONLY, annotation=kind, default=Parameter.empty if value is ... else value
        )
        for name, (kind, value) in arguments.items()
    ]
    tool.__name__, tool.__doc__ = str(job.tool), job.__doc__
    vars(tool)["__signature__"] = Signature(parameters, return_annotation=Json)
    return tool


def _answering(tool: Callable[..., Json]) -> Callable[..., Json]:
    """The SDK tells an agent the cause only of a `ToolError`."""

    @functools.wraps(tool)
    def answering(**arguments: Any) -> Json:
        try:
            answer: Json = json.loads(to_json(tool(**arguments)))
        except LimitError as error:
            raise ToolError(
                f"the rules {error}; look for a recursion that never ends, or a huge join"
            ) from None
        except UcwmError as error:
            raise ToolError(str(error)) from None
        return answer

    return answering


def _layers(draft: Draft | None) -> tuple[RuleFolder, ...]:
    """Its tables go through files, to be read just as they will be once they are saved."""
    if draft is None:
        return ()
    with tempfile.TemporaryDirectory() as folder:
        files = {name: Path(folder, f"{check_name(name)}.csv") for name in draft.tables}
        for name, file in files.items():
            file.write_text(draft.tables[name], encoding="utf-8")
        return read_layers(Rule(draft.datalog, draft.translation, draft.keywords, draft.pack), files)[1:]
