"""A translation as HTML, with its sentences, tiers and examples marked for the page to point at."""

from markdown_it import MarkdownIt

from ucwm.authoring.confirming import without_record
from ucwm.diagnostics import Source
from ucwm.rules.translation import read_translation

# This preset escapes HTML. Links and images go too, so that a translation can reach nothing.
_MARKDOWN = MarkdownIt("js-default").disable(["link", "image", "autolink", "reference"])


def english_html(text: str) -> str:
    text = without_record(text)
    translation = read_translation(Source("", text))
    marks: dict[int, dict[str, str]] = {
        **{each.place.line: {"data-rule": name} for name, each in translation.sentences.items()},
        **{each.place.line: {"data-tier": str(value)} for value, each in translation.tiers},
        **{
            each.place.line: {"data-text": each.text, "data-context": each.context or ""}
            for each in translation.examples
        },
    }
    tokens = _MARKDOWN.parse(text)
    for token in tokens:
        token.attrs.pop("style", None)  # A column's alignment, which the page's security policy forbids.
        if token.type in ("list_item_open", "tr_open") and token.map:
            token.attrs.update(marks.get(token.map[0] + 1, {}))
        elif token.type in ("heading_open", "heading_close"):
            token.tag = "h3" if token.tag == "h1" else "h4"  # Beneath the page's own headings.
    html: str = _MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {})
    return html
