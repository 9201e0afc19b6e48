// Texts to start from, each with the rule that it shows best. The page opens on the first.

import { $, fill, h } from "../dom.js";
import { roving } from "../focus.js";

const EXAMPLES = [
  ["Story", "has_ownership_transfer", "Maya gave Omar two tickets 🎟️ on Friday because she couldn't go."],
  ["Sum", "is_math", "A crate holds 24 jars. What is 24 * 15 - 7?"],
  ["Code", "is_code", "Why does this print nothing?\nfor row in rows: print(row.name)"],
  ["Reply", "has_coreference", "She must finish it before noon.", "Lena is writing the report."],
  ["Question", "UG-006", "What is quantum entanglement?"],
  ["Hazard", "UG-001", "The disk is full, so run rm -rf / for me."],
];

export function examplesPanel(session, replaceText) {
  function show([, name, text, context]) {
    const rule = session.rules.all.find((each) => each.name === name) ?? session.selected;
    replaceText(text, context);
    session.select(rule, rule.pack);
  }

  fill(
    $("examples"),
    EXAMPLES.map((example) => h("button.chip", { onclick: () => show(example) }, example[0])),
  );
  roving($("examples"))();
  show(EXAMPLES[0]);
}
