// What the page calls each pack, and what one of its rules made of a text.

import { counted } from "./dom.js";

const SECONDS = { day: 86_400, hour: 3600, minute: 60 };

export const PACKS = {
  gates: { title: "Gates", about: "A gate, which detects something in a text", outcome: signalOf },
  extract: { title: "Extractors", about: "An extractor, which finds records with fields", outcome: recordsOf },
  classify: { title: "Classifiers", about: "A classifier, which gives a text a label, or several", outcome: labelOf },
  screening: { title: "Screening", about: "A route, which decides where a request goes", outcome: decisionOf },
};

/**
 * {holds, spans, verdict, figure, strength, details}. The figure is for a list, and the strength is from 0 to 1.
 * Each detail has `fields`, and perhaps the `words` that they are about.
 */
export function outcomeOf({ pack, name }, result) {
  const nothing = { holds: false, spans: [], verdict: "does not run", figure: "", strength: 0, details: [] };
  if (result?.dormant.includes(`${pack}/${name}`)) return { ...nothing, verdict: "has no words in this language" };
  return { ...nothing, ...(result && PACKS[pack].outcome(result, name)) };
}

function signalOf({ signals }, name) {
  if (!Object.hasOwn(signals, name)) return null;
  const { activated, confidence, evidence_spans: spans } = signals[name];
  if (!activated) return { spans, verdict: "does not fire" };
  const figure = confidence.toFixed(2);
  return { holds: true, spans, verdict: `fires at ${figure}`, figure, strength: confidence };
}

function recordsOf({ records: all }, name) {
  const records = all.filter(({ kind }) => kind === name);
  if (!records.length) return { verdict: "finds nothing" };
  return {
    holds: true,
    spans: records.map(({ span }) => span),
    verdict: `finds ${counted(records.length, "record")}`,
    figure: String(records.length),
    details: records.map(({ span, fields }) => ({ words: span.text, fields: name === "duration" ? withUnits(fields) : fields })),
  };
}

/** A duration's value is in seconds, which few can read as weeks. */
function withUnits(fields) {
  const { value } = fields;
  if (typeof value !== "number") return fields;
  const [unit, size] = Object.entries(SECONDS).find(([, each]) => value && value % each === 0) ?? [];
  return { ...fields, value: counted(value, "second") + (unit ? ` (${counted(value / size, unit)})` : "") };
}

function labelOf({ classifications }, name) {
  if (!Object.hasOwn(classifications, name)) return null;
  const { labels, scores, evidence_spans: spans } = classifications[name];
  const details = Object.keys(scores).length ? [{ fields: scores }] : [];
  const figure = labels.join(", ");
  return { holds: labels.length > 0, spans, verdict: `gives ${figure || "no label"}`, figure, details };
}

function decisionOf({ screening }, name) {
  if (!screening) return null;
  const { rule, trace } = screening;
  const spans = trace.outcomes.find((each) => each.rule === name)?.evidence_spans ?? [];
  return { holds: rule === name, spans, verdict: rule === name ? "decides" : "does not decide" };
}
