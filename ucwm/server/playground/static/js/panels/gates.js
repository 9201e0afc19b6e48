// The gates, lit by their confidence. Rows are kept between results, so that they can fade.

import { $, fill, h, reveal } from "../dom.js";
import { pointing, roving } from "../focus.js";

export function gatesPanel(session, previewEvidence) {
  const [list, settle, rows] = [$("gates"), roving($("gates")), new Map()];

  function row(rule) {
    const onclick = ({ detail: clicks }) => {
      session.select(rule);
      // On a narrow screen the proof is further down. Someone at the keyboard stays where the focus is.
      if (clicks) $("proof-card").scrollIntoView({ block: "nearest" });
    };
    const attributes = { value: rule.name, title: rule.listing?.summary, onclick };
    return h("button.gate", attributes, h("span.name", {}, rule.name), h("span.confidence"));
  }

  function draw() {
    const gates = session.rules.of("gates");
    if (gates.length !== list.children.length) {
      for (const rule of gates) if (!rows.has(rule)) rows.set(rule, row(rule));
      fill(list, gates.map((rule) => rows.get(rule)));
    }
    for (const rule of gates) {
      const [button, signal] = [rows.get(rule), session.result?.signals[rule.name]];
      const confidence = signal?.activated ? signal.confidence.toFixed(2) : "";
      button.classList.toggle("lit", Boolean(confidence));
      button.classList.toggle("drafted", rule.isDraft);
      button.classList.toggle("rejected", rule.isRejected);
      button.style.setProperty("--confidence", confidence || 0);
      button.lastChild.textContent = confidence;
      button.ariaCurrent = rule === session.selected;
      button.ariaLabel = `${rule.name}, ${confidence ? `fires at ${confidence}` : "does not fire"}`;
    }
    if (!list.contains(document.activeElement)) settle(rows.get(session.selected));
    const tally = session.result ? `${list.querySelectorAll(".lit").length} of ${gates.length} fire` : "";
    if ($("tally").textContent !== tally) $("tally").textContent = tally;
  }

  pointing(list, "button", (item) => previewEvidence(item && { pack: "gates", name: item.value }));
  session.on("select result draft", draw);
  session.on("select", () => reveal(rows.get(session.selected), list));
}
