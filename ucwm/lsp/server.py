"""The protocol: which file is open in which folder, and what the editor asks about it."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from ucwm._version import __version__
from ucwm.diagnostics import Diagnostic, Source, printable
from ucwm.lsp import names
from ucwm.lsp.cursor import Cursor, cursor_at
from ucwm.lsp.documents import Documents, path_of
from ucwm.lsp.fixes import Fix, fixes
from ucwm.lsp.links import targets
from ucwm.lsp.project import Project, Workers
from ucwm.rules.homes import Home, file_of, home_of
from ucwm.workers import Limits

_KINDS = {
    "relation": types.CompletionItemKind.Function,
    "class": types.CompletionItemKind.Class,
    "rule": types.CompletionItemKind.Module,
}


class Session:
    def __init__(self, server: LanguageServer, beneath: tuple[Path, ...], workers: Workers) -> None:
        self._server, self._beneath, self._workers = server, beneath, workers
        self._documents = Documents(server)
        self._projects: dict[Home, Project] = {}
        self._homes: dict[Path, Home] = {}
        self._shown: dict[Path, list[Diagnostic]] = {}
        self._edited: set[Path] = set()

    def opened(self, params: types.DidOpenTextDocumentParams) -> None:
        if path := path_of(params.text_document.uri):
            self._documents.uris[path] = params.text_document.uri
            self._refresh(path, run=True)

    def changed(self, params: types.DidChangeTextDocumentParams) -> None:
        self._refresh(path_of(params.text_document.uri), run=False)

    def saved(self, params: types.DidSaveTextDocumentParams) -> None:
        self._refresh(path_of(params.text_document.uri), run=True)

    def closed(self, params: types.DidCloseTextDocumentParams) -> None:
        if (path := path_of(params.text_document.uri)) and self._documents.uris.pop(path, None):
            self._refresh(path, run=True)

    async def completion(self, params: types.CompletionParams) -> list[types.CompletionItem]:
        project, cursor = self._cursor(params)
        if not project or not cursor:
            return []
        word = self._documents.range(cursor.word)
        return [
            types.CompletionItem(
                name.name,
                kind=_KINDS[name.kind],
                detail=name.written,
                documentation=printable(name.meaning),
                text_edit=types.TextEdit(word, name.name),
            )
            for name in await project.ask(names.completions, cursor) or ()
        ]

    async def hover(self, params: types.HoverParams) -> types.Hover | None:
        project, cursor = self._cursor(params)
        if not project or not cursor or not (name := await project.ask(names.named, cursor)):
            return None
        # A class's words are text, and no link or image.
        meaning = re.sub(r"[\\<\[*]", r"\\\g<0>", name.meaning)
        text = printable(f"```cozo\n{' '.join(name.written.split())}\n```\n{meaning}")
        return types.Hover(
            types.MarkupContent(types.MarkupKind.Markdown, text), self._documents.range(cursor.word)
        )

    async def definition(self, params: types.DefinitionParams) -> list[types.Location]:
        if not (found := self._open(params.text_document.uri)):
            return []
        project, source = found
        places = await project.ask(targets, source, self._documents.offset(source, params.position))
        return [self._documents.location(place) for place in places or ()]

    async def actions(self, params: types.CodeActionParams) -> list[types.CodeAction]:
        if not (found := self._open(params.text_document.uri)):
            return []
        project, source = found
        lines = range(params.range.start.line + 1, params.range.end.line + 2)
        current = (
            p for p in project.problems if p.place and p.place.source == source and p.place.line in lines
        )
        offered = await project.ask(fixes, Path(source.path), tuple(dict.fromkeys(current)))
        return [action for fix in offered or () for action in self._action(fix)]

    def _action(self, fix: Fix) -> Iterator[types.CodeAction]:
        path = file_of(fix.place.source)
        uri, edits = self._documents.uri(path), [types.TextEdit(self._documents.range(fix.place), fix.text)]
        able = self._server.client_capabilities.workspace
        operations = able and able.workspace_edit and able.workspace_edit.resource_operations
        if path in self._documents.uris or path.exists():
            edit = types.WorkspaceEdit({uri: edits})
        elif types.ResourceOperationKind.Create in (operations or ()):
            filling = types.TextDocumentEdit(types.OptionalVersionedTextDocumentIdentifier(uri), edits)
            edit = types.WorkspaceEdit(document_changes=[types.CreateFile(uri), filling])
        else:
            return
        mended = [self._documents.diagnostic(problem) for problem in fix.problems]
        yield types.CodeAction(fix.title, types.CodeActionKind.QuickFix, mended, edit=edit)

    def _open(self, uri: str) -> tuple[Project, Source] | None:
        if (path := path_of(uri)) is None or path not in self._homes:
            return None
        return self._projects[self._homes[path]], self._documents.source(path)

    def _cursor(
        self, params: types.CompletionParams | types.HoverParams
    ) -> tuple[Project | None, Cursor | None]:
        if not (found := self._open(params.text_document.uri)):
            return None, None
        return found[0], cursor_at(found[1], self._documents.offset(found[1], params.position))

    def _refresh(self, path: Path | None, run: bool) -> None:
        """A file counts in every language of its folder."""
        touched = [self._homes[path].root] if path in self._homes else []
        if run:  # A save may have made a folder, or changed its language.
            self._homes = {each: home for each in self._documents.uris if (home := home_of(each))}
        if path in self._homes:
            touched.append(self._homes[path].root)
            self._edited.add(path)
        for home in self._projects.keys() - self._homes.values():
            self._projects.pop(home).close()
            self._publish()
        for home in dict.fromkeys(self._homes.values()):
            if home not in self._projects:
                self._projects[home] = Project(home, self._beneath, self._workers, self._publish)
            elif home.root not in touched:
                continue
            project = self._projects[home]
            files = (each for each, other in self._homes.items() if other.root == home.root)
            project.texts = {each: self._documents.source(each).text for each in files}
            project.saved() if run else project.edited()

    def _publish(self) -> None:
        found: dict[Path, list[Diagnostic]] = defaultdict(list)
        for project in self._projects.values():
            for problem in project.problems:
                path = Path(problem.place.source.path if problem.place else "")
                for each in [path] if path.is_absolute() else project.texts:
                    found[each] += [problem] * (problem not in found[each])
        # An edit is answered once, when its check is done, even if nothing has changed.
        waiting = {path for each in self._projects.values() if each.is_checking for path in each.texts}
        for path in {*found, *self._shown, *self._edited} - waiting:
            if path in self._edited or found[path] != self._shown.get(path, []):
                self._edited.discard(path)
                self._shown[path] = found[path]
                uri = self._documents.uri(path)
                version = self._server.workspace.get_text_document(uri).version
                problems = [self._documents.diagnostic(problem) for problem in found[path]]
                self._server.text_document_publish_diagnostics(
                    types.PublishDiagnosticsParams(uri, problems, version)
                )


def serve(beneath: tuple[Path, ...], limits: Limits) -> None:
    """On standard input and output, until the editor has gone."""
    server, workers = LanguageServer("ucwm", __version__, types.TextDocumentSyncKind.Full), Workers(limits)
    session = Session(server, beneath, workers)
    marks = types.CompletionOptions(trigger_characters=["@", "<", "{", "'"])
    features: list[tuple[str, object, Callable[..., object]]] = [
        (types.TEXT_DOCUMENT_DID_OPEN, None, session.opened),
        (types.TEXT_DOCUMENT_DID_CHANGE, None, session.changed),
        (types.TEXT_DOCUMENT_DID_SAVE, None, session.saved),
        (types.TEXT_DOCUMENT_DID_CLOSE, None, session.closed),
        (types.TEXT_DOCUMENT_COMPLETION, marks, session.completion),
        (types.TEXT_DOCUMENT_HOVER, None, session.hover),
        (types.TEXT_DOCUMENT_DEFINITION, None, session.definition),
        (types.TEXT_DOCUMENT_CODE_ACTION, None, session.actions),
    ]
    for method, options, handler in features:
        server.feature(method, options)(
            partial(handler)
        )  # pygls sets attributes, which a method cannot take.
    try:
        server.start_io()
    finally:
        workers.close()
