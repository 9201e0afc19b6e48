// The keyword classes that one of the server's rules reads, beneath the table in which a draft can add to them.

import { ask } from "../api.js";
import { $, fill, h } from "../dom.js";

const OWN_HINT = '# A class of your own:\n[refund_term]\nwords = ["refund", "money back"]';
const addingHint = (name) => `# To add to a class, or take from it:\n[${name}]\nadd = ["a new word"]\nremove = []`;

export function classesPanel(session, editor) {
  let shown = null;

  function entry({ name, doc, entries, count, includes }) {
    const rest = count > entries.length ? `, and ${count - entries.length} more` : "";
    return h(
      "details",
      {},
      h("summary", {}, h("code", {}, name), " ", h("span.aside", {}, doc)),
      h("p", {}, entries.join(", "), rest),
      includes.length > 0 && h("p.aside", {}, `It includes ${includes.join(", ")}.`),
      session.setup.drafts && h("button.chip", { onclick: () => editor.addTo(name) }, "Add a word"),
    );
  }

  function draw(classes) {
    const [own, borrowed] = [true, false].map((wanted) => classes.filter((each) => each.own === wanted));
    const heading = (words, some) => some.length > 0 && h("h3", {}, words);
    fill(
      $("classes"),
      heading(`This rule names ${own.length} ${own.length === 1 ? "class" : "classes"}`, own),
      own.map(entry),
      heading(`It reads ${borrowed.length} more through those, or through other rules`, borrowed),
      borrowed.map(entry),
    );
    const hint = classes.length ? addingHint(classes[0].name) : OWN_HINT;
    $("editor").placeholder = session.setup.drafts ? hint : "";
  }

  editor.onOpen(async (file) => {
    const rule = file === "keywords" ? session.selected : null;
    if (rule === shown) return;
    shown = rule;
    fill($("classes"));
    $("editor").placeholder = "";
    const request = { selected: rule?.id, language: session.options.language };
    const classes = rule && (await ask("classes", request).catch((error) => session.fail(error)));
    if (classes && rule === shown) draw(classes);
  });
}
