// Discarding a draft, and bringing one back.

import { $, fill, h } from "../dom.js";
import { redraw, roving } from "../focus.js";

export function discardedPanel(session) {
  const [list, settle] = [$("discarded"), roving($("discarded"))];

  function button(draft) {
    const onclick = () => {
      session.bringBack(draft);
      $("editor").focus({ preventScroll: true });
    };
    return h("button.chip", { onclick }, draft.typed.name);
  }

  function draw() {
    const { discarded } = session.rules.drafts;
    list.hidden = !discarded.length;
    redraw(list, () => fill(list, h("span.aside", {}, "Discarded. Bring back:"), discarded.map(button)));
    settle(list.querySelector(":focus"));
  }

  $("discard").addEventListener("click", () => {
    session.discard();
    list.querySelector("button")?.focus();
  });
  session.on("select", draw);
}
