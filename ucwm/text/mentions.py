"""Which entry a keyword matched. The scan records only classes, so the few matches that matter are walked again."""

from collections.abc import Iterable, Iterator
from typing import Any

from ucwm.bitsets import members
from ucwm.text.index import Entry, Node
from ucwm.text.scan import Scan


def rows(scan: Scan) -> list[tuple[str, Any, int, int]]:
    found = []
    for name in scan.lexicon.keyed_classes:
        selector = f"keyword:{name}"
        matches = {(at, at + 1) for at in members(scan.tokens.get(selector, 0))}
        for start, end in sorted(matches.union(scan.spans.get(selector, ()))):
            found += [(name, key, start, end) for key in _keys(scan, name, start, end)]
    return found


def of_class(scan: Scan, shipped_class: str) -> list[tuple[int, int, Any]]:
    """For a fact that lists the class among those that it reads."""
    selector = scan.lexicon.selector(shipped_class)
    single = ((at, at + 1) for at in members(scan.tokens.get(selector, 0)))
    return captured(scan, selector.partition(":")[2], [*single, *scan.spans.get(selector, ())])


def captured(scan: Scan, name: str, matches: Iterable[tuple[int, ...]]) -> list[tuple[int, int, Any]]:
    """Each match of the class with its keys, or else with its normalised words."""
    return [
        (start, end, key)
        for start, end in dict.fromkeys(matches)
        for key in _keys(scan, name, start, end) or [_words(scan, start, end)]
    ]


def _keys(scan: Scan, name: str, start: int, end: int) -> list[Any]:
    keys = (entry.key for entry in _entries(scan, name, _nodes(scan, start, end)))
    return [key for key in dict.fromkeys(keys) if key is not None]


def _words(scan: Scan, start: int, end: int) -> str:
    return "".join(" " * bool(scan.gaps[at]) + scan.lexemes[at].word for at in range(start, end)).lstrip()


def forgiven(scan: Scan, row: tuple[Any, ...]) -> str | None:
    """`row` is `(class, from, to)` or `(class, key, from, to)`."""
    name, *key, start, end = row
    if not any(lexeme.typos for lexeme in scan.lexemes[start:end]):
        return None
    sure = _nodes(scan, start, end, typos=False)
    if key:
        stands = any(entry.key == key[0] for entry in _entries(scan, name, sure))
    else:
        stands = name in scan.lexicon.index.closure([each for node in sure for each in node.classes], ())
    entries = () if stands else _entries(scan, name, _nodes(scan, start, end))
    return next((entry.text for entry in entries if key in ([], [entry.key])), None)


def _nodes(scan: Scan, start: int, end: int, typos: bool = True) -> list[Node]:
    """The nodes of the trie that these tokens lead to."""
    first, root = scan.lexemes[start], scan.lexicon.index.root
    nodes = [*filter(None, map(root.edges.get, dict.fromkeys(first.edges if typos else first.sure_edges)))]
    if end == start + 1:
        return nodes
    return [node for node, at in scan.follow(nodes, start + 1, typos) if at == end]


def _entries(scan: Scan, name: str, nodes: list[Node]) -> Iterator[Entry]:
    closure = scan.lexicon.index.closure
    entries = (entry for node in nodes for entry in node.entries or ())
    return (entry for entry in entries if entry.owner == name or name in closure([entry.owner], ()))
