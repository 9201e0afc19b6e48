"""The editor's open files, and its way of saying where."""

import re
from pathlib import Path

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import from_fs_path, to_fs_path

from ucwm.diagnostics import Diagnostic, Place, Source, printable
from ucwm.rules.homes import file_of

_RULE_FILES = (".cozo", ".md", ".toml")
_SEVERITIES = {"error": types.DiagnosticSeverity.Error, "warning": types.DiagnosticSeverity.Warning}


def path_of(uri: str) -> Path | None:
    """None unless it could be a file of a rule folder."""
    path = Path(to_fs_path(uri) or "")
    return path if path.suffix.lower() in _RULE_FILES and not path.name.startswith((".", "~")) else None


class Documents:
    """pygls also ends a line at U+2028 and the like, which no editor does, so lines are counted here."""

    def __init__(self, server: LanguageServer) -> None:
        self._server = server
        self.uris: dict[Path, str] = {}
        """Those of the open files, as the editor spells them."""

    def source(self, path: Path) -> Source:
        """As it would be read from disk."""
        text = self._server.workspace.get_text_document(self.uris[path]).source
        return Source(path.as_posix(), re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff")))

    def uri(self, path: Path) -> str:
        return self.uris.get(path) or from_fs_path(str(path)) or path.as_uri()

    def offset(self, source: Source, position: types.Position) -> int:
        *above, line = source.text.split("\n")[: position.line + 1]
        column = units = 0
        while column < len(line) and units < position.character:
            units, column = units + self._units(line[column]), column + 1
        return sum(map(len, above)) + len(above) + column

    def range(self, place: Place) -> types.Range:
        def position(at: int) -> types.Position:
            before = place.source.text[:at]
            return types.Position(before.count("\n"), self._units(before.rpartition("\n")[2]))

        return types.Range(position(place.start), position(place.end))

    def location(self, place: Place) -> types.Location:
        return types.Location(self.uri(file_of(place.source)), self.range(place))

    def diagnostic(self, problem: Diagnostic) -> types.Diagnostic:
        """One that lies in none of the user's files is put at the top."""
        message = "\n".join(filter(None, [problem.message, problem.help]))
        if not (place := problem.place) or not Path(place.source.path).is_absolute():
            message, place = f"{place}: {message}" if place else message, Place(Source("", ""))
        severity = _SEVERITIES[problem.severity]
        return types.Diagnostic(self.range(place), printable(message), severity, problem.code, source="ucwm")

    def _units(self, text: str) -> int:
        """UTF-16's, unless the editor has asked for others."""
        return int(self._server.workspace.position_codec.client_num_units(text))
