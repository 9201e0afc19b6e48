// The text and its context, with the evidence and any pasted material marked.

import { $ } from "../dom.js";
import { Overlay } from "../overlay.js";
import { outcomeOf } from "../packs.js";
import { Undo } from "../undo.js";

const MAX_UNDERLINES = 500; // More would slow typing, and say nothing.

export function textPanel(session) {
  const overlay = new Overlay($("text"), ["found", "evidence", "material", "matched", "pointed"]);
  const context = new Undo($("context"));
  const mark = (layer, spans) => overlay.mark(layer, spans, session.result?.request.text);
  let [revealed, isTyping] = [null, false];

  /** Marks a rule's evidence. With no rule, that is the selected one. */
  const preview = (rule) => mark("evidence", outcomeOf(rule ?? session.selected, session.result).spans);

  function drawPassage() {
    const { current, earlier } = session.passages;
    $("restore").hidden = !earlier.length;
    $("restore").textContent = session.passages.isChanged ? "Undo the change" : "Restore my text";
    if (isTyping) return;
    overlay.show("text", current.text);
    context.show("context", current.context);
    revealed = null;
  }

  function drawResult() {
    const { result, rules } = session;
    const listed = result.selected.pack === "screening" ? "gates" : result.selected.pack;
    const spans = rules.of(listed).flatMap((rule) => outcomeOf(rule, result).spans);
    mark("found", spans.length > MAX_UNDERLINES ? [] : spans);
    mark("material", result.material);
    mark("matched", result.found?.matches.slice(0, MAX_UNDERLINES).map(({ span }) => span));
    $("parts").hidden = !result.material.length;
    // Only for another rule, and never from under the caret.
    if (revealed !== result.selected && document.activeElement !== $("text")) overlay.reveal("evidence");
    revealed = result.selected;
  }

  for (const field of [$("text"), $("context")]) {
    field.addEventListener("input", () => {
      isTyping = true;
      session.type({ text: overlay.value, context: $("context").value });
      isTyping = false;
    });
  }
  $("restore").addEventListener("click", () => {
    session.restore();
    if ($("restore").hidden) $("text").focus();
  });
  session.on("passage", drawPassage);
  session.on("select", () => (revealed = null));
  session.on("select result", () => preview());
  session.on("result", drawResult);

  return {
    preview,
    point(span) {
      mark("pointed", span ? [span] : []);
      overlay.reveal("pointed");
    },
  };
}
