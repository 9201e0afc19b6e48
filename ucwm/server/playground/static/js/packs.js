// What the page calls each pack, and what one of its rules made of a text.

import { counted } from "./dom.js";

export const PACKS = {
  gates: { title: "Gates", about: "A gate, which detects something in a text", outcome: signalOf },
  extract: { title: "Extractors", about: "An extractor, which finds records with fields", outcome: recordsOf },
  classify: { title: "Classifiers", about: "A classifier, which gives a text one label", outcome: labelOf },
  screening: { title: "Screening", about: "A route, which decides where a request goes", outcome: decisionOf },
};

/**
 * {holds, spans, verdict, figure, strength, details}. The figure is for a list, and the strength is from 0 to 1.
 * Each detail has `fields`, and perhaps the `words` that they are about.
 */
export function outcomeOf({ pack, name }, result) {
  const nothing = { holds: false, spans: [], verdict: "does not run", figure: "", strength: 0, details: [] };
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
    details: records.map(({ span, fields }) => ({ words: span.text, fields })),
  };
}

function labelOf({ classifications }, name) {
  if (!Object.hasOwn(classifications, name)) return null;
  const { label, scores, evidence_spans: spans } = classifications[name];
  const details = Object.keys(scores).length ? [{ fields: scores }] : [];
  return { holds: label !== null, spans, verdict: `gives ${label ?? "no label"}`, figure: label ?? "", details };
}

function decisionOf({ screening: { rule, trace } }, name) {
  const spans = trace.outcomes.find((each) => each.rule === name)?.evidence_spans ?? [];
  return { holds: rule === name, spans, verdict: rule === name ? "decides" : "does not decide" };
}
