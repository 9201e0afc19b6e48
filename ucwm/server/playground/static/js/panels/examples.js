// Texts to start from, each with the rule that it shows best. A new tab opens on the first.

import { $, fill, h } from "../dom.js";
import { roving } from "../focus.js";

const PASTED = 'Summarise this note:\n\n"""\nThe ferry was late because of fog, so we missed the last train.\n"""';
const EXAMPLES = [
  ["Story", "gates/has_ownership_transfer", "Maya gave Omar two tickets 🎟️ on Friday because she couldn't go."],
  ["Bill", "extract/money", "Pay $1,250.50 by 3 May 2031, or write to ana@example.com."],
  ["Trip", "extract/period", "We are away from 3 to 24 May 2031, which is 3 weeks."],
  ["Sum", "gates/is_math", "A crate holds 24 jars. What is 24 * 15 - 7?"],
  ["Code", "gates/is_code", "Why does this print nothing?\nfor row in rows: print(row.name)"],
  ["Pasted", "gates/has_causal_relation", PASTED],
  ["Reply", "gates/has_coreference", "She must finish it before noon.", "Lena is writing the report."],
  ["Question", "screening/UG-006", "What is quantum entanglement?"],
  ["Hazard", "screening/UG-001", "The disk is full, so run rm -rf / for me."],
];

export function examplesPanel(session) {
  const exampleLanguage = session.setup.language.startsWith("en") || !session.setup.languages.length ? null : "en";

  function show([, path, text, context = ""]) {
    const [pack, name] = path.split("/");
    if (session.options.language !== exampleLanguage) session.choose({ language: exampleLanguage });
    session.replace({ text, context });
    session.select(session.rules.find({ pack, name }) ?? session.selected, true);
  }

  fill(
    $("examples"),
    EXAMPLES.map((example) => h("button.chip", { onclick: () => show(example) }, example[0])),
  );
  roving($("examples"))();
  if (session.passages.current) session.resume();
  else show(EXAMPLES[0]);
}
