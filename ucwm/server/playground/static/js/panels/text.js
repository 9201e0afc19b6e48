// The text and its context, with the evidence marked.

import { $ } from "../dom.js";
import { Overlay } from "../overlay.js";

const MAX_UNDERLINES = 500; // More would slow typing, and say nothing.

export function textPanel(session) {
  const overlay = new Overlay($("text"), ["found", "evidence", "pointed"]);
  const read = () => session.read({ text: overlay.value, context: $("context").value });
  const mark = (layer, spans) => overlay.mark(layer, spans, session.result?.text);

  /** Marks a rule's evidence. With no rule, that is the selected one. */
  function preview(rule) {
    if (!session.result) return;
    const [{ signals, screening }, { pack, name }] = [session.result, rule ?? session.selected];
    const found = pack === "gates" ? signals[name] : screening.trace.outcomes.find((each) => each.rule === name);
    mark("evidence", found?.evidence_spans);
  }

  $("text").addEventListener("input", read);
  $("context").addEventListener("input", read);
  session.on("select result", () => preview());
  session.on("result", () => {
    const spans = Object.values(session.result.signals).flatMap((signal) => signal.evidence_spans);
    mark("found", spans.length > MAX_UNDERLINES ? [] : spans);
  });

  return {
    preview,
    point(span) {
      mark("pointed", span ? [span] : []);
      overlay.reveal("pointed");
    },
    replace(text, context = "") {
      [overlay.value, $("context").value] = [text, context];
      read();
    },
  };
}
