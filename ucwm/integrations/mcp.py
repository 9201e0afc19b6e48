"""The tools of `ucwm mcp`. Each docstring is what an agent reads. No rule runs in this process."""

import functools
import json
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import BaseModel, Field

from ucwm._version import __version__
from ucwm.authoring import bench as authoring
from ucwm.authoring.bench import Workbench
from ucwm.errors import UcwmError
from ucwm.integrations.desk import Desk, Json
from ucwm.json_text import to_json
from ucwm.rules.folders import Rule, RuleFolder, read_layers
from ucwm.rules.rulebook import NAME
from ucwm.rules.tables import check_name
from ucwm.rules.translation import title
from ucwm.workbench import PACKS, workbench
from ucwm.workers import LimitError, Pool

_INSTRUCTIONS = """\
ucwm runs Datalog rules over text, with no model. A gate says yes or no, an extractor finds records, and a classifier
picks a label. `explain` gives the reason for any answer. To write a rule, start from `new_rule` or `show_rule`, see
what it can read with `text_facts`, and run `check_rule` until it is ok. A draft is never saved."""

PackName: TypeAlias = Literal["gates", "extract", "classify", "screening", "claims", "lib"]


class Draft(BaseModel, extra="forbid"):
    """A rule to lay over the server's, for this call. To replace one, put `# @replaces NAME` in its Datalog."""

    datalog: str = Field(description="CozoScript.")
    translation: str = Field(description="Markdown: `# NAME`, each rule in English, and examples.")
    keywords: str = Field("", description="A keyword table, in TOML.")
    tables: dict[str, str] = Field({}, description="By name, the CSV of each table that the rule reads.")
    pack: PackName = "gates"


Context: TypeAlias = Annotated[
    str | None, Field(description="Earlier text, which the text may refer back to.")
]
Now: TypeAlias = Annotated[str | None, Field(description="What relative dates count from: 2031-05-03T09:30.")]
Facts: TypeAlias = Annotated[
    dict[str, list[Any]] | None, Field(description="Rows for the relations that a rule folder declares.")
]


class Tools:
    def __init__(self, desk: Pool[Desk], layers: Sequence[RuleFolder], language: str) -> None:
        self._desk, self._layers, self._language = desk, layers, language

    def list_rules(self) -> Json:
        """The names of the gates, extractors and classifiers."""
        return self._desk.call(Desk.names)

    def show_rule(self, name: str) -> Json:
        """The Datalog of a gate, an extractor or a classifier, and its English, with examples."""
        return self._desk.call(Desk.rule, name)

    def run_gates(
        self,
        text: str,
        gates: list[str] | None = None,
        context: Context = None,
        facts: Facts = None,
        draft: Draft | None = None,
    ) -> Json:
        """Which gates fire on a text, with their confidence and evidence. By default, all are run."""
        return self._desk.call(Desk.gates, _layers(draft), text, gates, {"context": context, "facts": facts})

    def extract(
        self,
        text: str,
        kinds: list[str] | None = None,
        now: Now = None,
        day_first: bool | None = None,
        facts: Facts = None,
        draft: Draft | None = None,
    ) -> Json:
        """The records in a text, such as money, dates and e-mail addresses, with their values and offsets."""
        options = {"now": now, "day_first": day_first, "facts": facts}
        return self._desk.call(Desk.extract, _layers(draft), text, kinds, options)

    def classify(
        self, text: str, name: str, context: Context = None, facts: Facts = None, draft: Draft | None = None
    ) -> Json:
        """The label that the classifier `name` gives a text, or null, with each label's score."""
        return self._desk.call(
            Desk.classify, _layers(draft), text, name, {"context": context, "facts": facts}
        )

    def explain(
        self,
        text: str,
        name: str,
        full: bool = False,
        context: Context = None,
        now: Now = None,
        day_first: bool | None = None,
        facts: Facts = None,
        draft: Draft | None = None,
    ) -> Json:
        """Why the rule `name` answers as it does, in brief. `full` adds each step, and edits that change the answer."""
        options = {"context": context, "now": now, "day_first": day_first, "facts": facts}
        return self._desk.call(Desk.explain, _layers(draft), text, name, full, options)

    def text_facts(self, text: str, draft: Draft | None = None) -> Json:
        """The rows that rules can read about a text, by relation. Positions count tokens."""
        return self._desk.call(Desk.facts, _layers(draft), text)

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
        with Pool(setup, limits=self._desk.limits) as pool:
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
        envelope = self._desk.call(Desk.claims, arguments)
        if not envelope["ok"]:
            raise ToolError(to_json(envelope))
        return envelope


def create_server(tools: Tools) -> MCPServer:
    server = MCPServer("ucwm", instructions=_INSTRUCTIONS, version=__version__, log_level="WARNING")
    for name in (name for name in vars(Tools) if not name.startswith("_")):
        hints = ToolAnnotations(read_only_hint=name != "claims", open_world_hint=False)
        server.add_tool(_answering(getattr(tools, name)), annotations=hints)
    return server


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
