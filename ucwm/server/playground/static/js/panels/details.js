// An outcome's details: records with their fields, or labels with their scores.

import { h } from "../dom.js";

const MAX_FIELDS = 8;

/** A field is a span, or any value of JSON. */
function written(value) {
  if (value === null) return "unknown";
  return typeof value === "string" ? value : (value.text ?? JSON.stringify(value));
}

const more = (count) => count > 0 && h("span.aside", {}, `and ${count.toLocaleString("en")} more`);

function detail({ words, fields }) {
  // An empty field says nothing, but for the value itself: the rule could not tell it.
  const entries = Object.entries(fields).filter(([name, value]) => value !== null || name === "value");
  const field = ([name, value]) => h("span.field", {}, h("small", {}, name), " ", h("bdi", {}, written(value)));
  const shown = entries.slice(0, MAX_FIELDS).flatMap((entry) => [" ", field(entry)]);
  return h("span.detail", {}, words && h("bdi.words", {}, words), shown, more(entries.length - MAX_FIELDS));
}

export const detailList = (details, most) => [details.slice(0, most).map(detail), more(details.length - most)];
