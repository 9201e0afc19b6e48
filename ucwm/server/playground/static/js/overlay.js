// A textarea with marks. Each layer of marks is a copy of its text, laid out alike and stacked beneath it.

import { fill, h, reveal } from "./dom.js";
import { carry, toUnits } from "./offsets.js";
import { Undo } from "./undo.js";

export class Overlay {
  #layers = new Map();
  #undo;

  /** `names` are those of the layers, from the bottom up. They are also their CSS classes. */
  constructor(textarea, names) {
    this.textarea = textarea;
    this.#undo = new Undo(textarea);
    for (const name of [...names, "caret"]) {
      const element = h(`div.layer.${name}`, { "aria-hidden": true });
      textarea.before(element);
      this.#layers.set(name, { element, ranges: () => [] });
    }
    textarea.addEventListener("input", () => this.#paintAll());
  }

  get value() {
    return this.textarea.value;
  }

  /** Each `key` has its own history of edits. */
  show(key, text) {
    this.#undo.show(key, text);
    this.#paintAll();
  }

  /** Selects a range of units, where it can be seen. */
  select(start, end) {
    this.textarea.focus({ preventScroll: true });
    this.textarea.setSelectionRange(start, end);
    this.derive("caret", () => [{ start, end }]);
    this.reveal("caret");
    this.derive("caret", () => []);
    this.textarea.parentElement.scrollIntoView({ block: "nearest" });
  }

  /** Marks the server's `ranges` of `text`, which may have been edited since. A range may have a CSS `kind`. */
  mark(name, ranges = [], text = "") {
    const units = toUnits(text, ranges);
    this.derive(name, (current) => carry(units, text, current));
  }

  /** Marks whatever `ranges(text)` gives, in units, now and after each edit. */
  derive(name, ranges) {
    const layer = Object.assign(this.#layers.get(name), { ranges });
    this.#paint(layer);
  }

  reveal(name) {
    reveal(this.#layers.get(name).element.firstElementChild, this.textarea.parentElement);
  }

  #paintAll() {
    this.#layers.forEach((layer) => this.#paint(layer));
    this.textarea.scrollTop = 0; // It scrolls for a new last line, just before the layers make room.
  }

  #paint({ element, ranges }) {
    const [text, pieces] = [this.value, []];
    let at = 0;
    for (const { start, end, kind } of ranges(text).toSorted((a, b) => a.start - b.start || b.end - a.end)) {
      if (start < at && end <= at) continue;
      pieces.push(text.slice(at, start), h("span", { class: kind }, text.slice(Math.max(at, start), end)));
      at = end;
    }
    // The bottom layer gives the textarea its height. Any other needs no text past its last mark's line.
    const isBottom = !element.previousElementSibling;
    const rest = isBottom ? text.slice(at) : at && /^.*/.exec(text.slice(at))[0];
    fill(element, pieces, rest || null, "\n"); // A textarea shows an empty last line, and a div does not.
  }
}
