"""Random patterns, each with a matcher that tries every way from every token. It shares no code with the product."""

from typing import NamedTuple

MAX_REPEATS = 20


class Piece(NamedTuple):
    text: str
    ends: object
    """From some facts and a position: each position at which a match of it ends, with what it captures."""
    width: int = 0
    """How many arguments it fills."""
    solid: bool = True
    """Whether it always takes a token."""
    gap: bool = False


def _leaf(text, rows, width=0):
    return Piece(text, lambda facts, at: {(b, tuple(rest)) for a, b, *rest in rows(facts) if a == at}, width)


def _keyed(relation, *keys):
    return lambda facts: [(a, b) for key, a, b in facts[relation] if key in keys]


def _with_words(keyword_class):
    def rows(facts):
        words = {at: word for word, at, _ in facts["word"]}
        found = _keyed("keyword", keyword_class)(facts)
        return [(a, b, " ".join(words[at] for at in range(a, b))) for a, b in found]

    return rows


def _gap(text, least, most):
    def ends(facts, at):
        return {(end, ()) for end in range(at + least, min(at + most, len(facts["word"])) + 1)}

    return Piece(text, ends, solid=least > 0, gap=True)


PLAIN = [
    _leaf("fig", _keyed("word", "fig", "figs")),
    _leaf("Red", _keyed("word", "red")),
    _leaf("the", _keyed("word", "the")),
    _leaf('"FIG"', _keyed("word", "fig")),
    _leaf('"."', _keyed("word", ".")),
    _leaf("@fruit", _keyed("keyword", "fruit")),
    _leaf("@colour", _keyed("keyword", "colour")),
    _leaf("<number>", lambda facts: facts["number"]),
    _leaf("<dictionary_word>", lambda facts: facts["dictionary_word"]),
    _gap("_", 1, 1),
    _gap("~2", 0, 2),
    Piece(
        "<first_word>", lambda facts, at: {(at, ())} if (at,) in facts["first_word"] else set(), solid=False
    ),
]
CAPTURING = [
    _leaf("{value}", lambda facts: facts["value"], 1),
    _leaf("{@fruit}", _with_words("fruit"), 1),
    _leaf("{word}", lambda facts: [(a, b, word) for word, a, b in facts["word"]], 1),
]


def _series(parts):
    def ends(facts, at):
        found = {(at, ())}
        for part in parts:
            found = {(end, kept + more) for start, kept in found for end, more in part.ends(facts, start)}
        return found

    text, width = " ".join(each.text for each in parts), sum(each.width for each in parts)
    return Piece(text, ends, width, any(each.solid for each in parts), any(each.gap for each in parts))


def _either(first, second):
    def ends(facts, at):
        return {(end, kept + (None,) * second.width) for end, kept in first.ends(facts, at)} | {
            (end, (None,) * first.width + kept) for end, kept in second.ends(facts, at)
        }

    text, width = f"({first.text} | {second.text})", first.width + second.width
    return Piece(text, ends, width, first.solid and second.solid, first.gap or second.gap)


def _perhaps(part):
    def ends(facts, at):
        return {(at, (None,) * part.width), *part.ends(facts, at)}

    return part._replace(text=f"({part.text})?", ends=ends, solid=False)


def _spanned(part):
    def ends(facts, at):
        return {(end, (at, end, *kept)) for end, kept in part.ends(facts, at)}

    return part._replace(text=f"[{part.text}]", ends=ends, width=part.width + 2)


def _repeat(part):
    def ends(facts, at):
        found, last = set(), {(at, ())}
        for _ in range(MAX_REPEATS):
            found |= (last := {each for start, _ in last for each in part.ends(facts, start)})
        return found

    return part._replace(text=f"({part.text})+", ends=ends)


def _absent(part, behind):
    def ends(facts, at):
        spans = matches(part, facts)
        return set() if any(span[behind] == at for span in spans) else {(at, ())}

    return Piece(f"!({part.text})", ends, solid=False)


def _piece(rng, depth, captures, repeats):
    kind = rng.choice(
        ["leaf"] * 4 + ["either", "perhaps", "perhaps", "series", "spanned", "repeat"] * (depth > 0)
    )
    inner = (rng, depth - 1, captures, repeats)
    if kind == "either":
        return _either(_piece(*inner), _piece(*inner))
    if kind == "perhaps":
        return _perhaps(_piece(*inner))
    if kind == "series":
        return _in_a_row(*inner)
    if kind == "spanned" and captures:
        return _spanned(_piece(*inner))
    if kind == "repeat" and repeats:
        return _repeat(_solid(rng, depth - 1, False, False))
    return rng.choice(PLAIN + CAPTURING * captures)


def _solid(*how):
    while not (piece := _piece(*how)).solid:
        pass
    return piece


def _in_a_row(rng, depth, captures, repeats):
    parts = [_piece(rng, depth, captures, repeats) for _ in range(rng.randint(1, 3))]
    if rng.random() < 0.25:
        parts.insert(rng.randint(1, len(parts)), _absent(_denied(rng), behind=False))
    return _series(parts)


def _denied(rng):
    solid = [each for each in PLAIN if each.solid]
    return _series(rng.choices(solid, k=rng.choice([1, 1, 2])))


def pattern(rng, captures=True):
    while True:
        piece = _in_a_row(rng, rng.choice([1, 2, 2, 3]), captures, True)
        if piece.solid and len(piece.text) < 90 and piece.text.count("+") < 3:
            return _series([_absent(_denied(rng), behind=True), piece]) if rng.random() < 0.15 else piece


def matches(piece, facts):
    """Each as `(from, to, *captures)`."""
    sentence = dict(facts["sentence_of"])
    found = {(at, end, *kept) for at in sentence for end, kept in piece.ends(facts, at)}
    return {row for row in found if not piece.gap or sentence[row[0]] == sentence[row[1] - 1]}


def longest(rows):
    spans = {row[:2] for row in rows}
    return {row for row in rows if not any(a <= row[0] and row[1] <= b for a, b in spans - {row[:2]})}
