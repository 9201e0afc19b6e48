// What the selected rule made of the text, and the reason in plain English.

import { $, fill, h } from "../dom.js";
import { outcomeOf } from "../packs.js";
import { detailList } from "./details.js";
import { decisionBadge, inWords } from "./screening.js";

const MAX_DETAILS = 50;

export function outcomePanel(session) {
  function draw() {
    const { why, selected, screening } = session.result;
    const { holds, verdict, details } = outcomeOf(selected, session.result);
    const brief = h("p", { id: "brief" }, why?.brief ?? `This ${selected.isDraft ? "draft" : "rule"} ${verdict}.`);
    if (selected.pack === "screening" && screening) {
      const reply = screening.reply?.split("\n\n").map((paragraph) => h("p", {}, paragraph));
      $("proof-title").textContent = "Proof";
      fill($("verdict"), h("code", {}, "screening"), decisionBadge(screening.decision));
      fill($("outcome"), brief, reply && h("blockquote", {}, reply), tooLate(selected.name, session));
    } else {
      const badge = why && h(holds ? "span.badge.fires" : "span.badge", {}, verdict);
      $("proof-title").textContent = holds ? "Proof" : "Why not";
      fill($("verdict"), h("code", {}, selected.name), badge);
      fill($("outcome"), brief, details.length > 0 && h("div.details", {}, detailList(details, MAX_DETAILS)));
    }
  }

  session.on("result", draw);
}

/** The tree ends at the rule that decided, so it says nothing of a later one. */
function tooLate(name, session) {
  const { rule: decider, trace } = session.result.screening;
  const [own, deciding] = [name, decider].map((each) => trace.outcomes.findIndex(({ rule }) => rule === each));
  if (deciding < 0 || own <= deciding) return null;
  const { decision } = trace.outcomes[own];
  const alone = decision === "PASS" ? "would not have decided" : `would have said ${decision}`;
  return h("p.aside", {}, `Coming after ${inWords(decider, session)}, ${inWords(name, session)} ${alone}.`);
}
