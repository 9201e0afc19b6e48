"""What two rules both define. A folder would merge them, so that each changed the other."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from ucwm.diagnostics import Diagnostic, Place, Source
from ucwm.rules.text_rules import TextRulebook
from ucwm.text.keyword_files import class_place, read

_ONLY_CHANGES = {"remove", "except"}


def class_clashes(
    drafted: Mapping[Source, str], served: Iterable[Source], rulebook: TextRulebook
) -> Iterator[Diagnostic]:
    """`drafted` are keyword tables, each with its draft's name. Any number of them may extend a public class."""
    public = {name for name in rulebook.shipped_classes if rulebook.keywords.classes[name].public}
    owners = {source: f"the server's {source.path}" for source in served}
    owners |= {source: f"the draft `{name}`" for source, name in drafted.items()}
    definers: dict[str, list[Source]] = {}
    for source in owners:
        for name, table in read(source, []):
            if name not in public and "add" not in table and not table.keys() <= _ONLY_CHANGES:
                definers.setdefault(name, []).append(source)
    for name, sources in definers.items():
        for source in (each for each in sources if each in drafted and len(sources) > 1):
            other = next(each for each in sources if each != source)
            message = f"the class `{name}` is also defined by {owners[other]}"
            advice = "give this one another name, or write `add` for `words` to extend that one"
            yield Diagnostic("clash", message, class_place(source, name), advice)


def table_clashes(classifiers: Sequence[tuple[str, str, Source]]) -> Iterator[Diagnostic]:
    """Each classifier is its name, the path of its cues, and its Datalog."""
    for name, path, datalog in classifiers:
        if others := [other for other, its, _ in classifiers if its == path and other != name]:
            message = f"`{name}` and `{others[0]}` would share one table of cues"
            yield Diagnostic("clash", message, Place(datalog), "rename one of them")
