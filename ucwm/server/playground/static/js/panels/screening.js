// The screening decision, and the rules that were asked on the way to it.

import { $, fill, h } from "../dom.js";
import { redraw, roving } from "../focus.js";

export const decisionBadge = (decision) => h(`span.badge.${decision.toLowerCase()}`, {}, decision);

export function screeningPanel(session) {
  const [list, settle] = [$("screening-rules"), roving($("screening-rules"))];

  function chip(rule) {
    const decides = rule.name === session.result.screening.rule;
    const button = h("button.chip", { title: rule.listing?.summary, onclick: () => session.select(rule) }, rule.name);
    button.classList.toggle("decides", decides);
    button.classList.toggle("drafted", rule.isDraft);
    button.classList.toggle("rejected", rule.isRejected);
    button.ariaLabel = `${rule.name}${decides ? ", decides" : ""}`;
    button.ariaCurrent = rule === session.selected;
    return button;
  }

  function draw() {
    if (!session.result) return;
    const { decision, category, target, rule, reason, trace } = session.result.screening;
    const detail = target ? `to ${target}` : (category?.replaceAll("_", " ").toLowerCase() ?? `by ${rule}`);
    fill($("decision"), decisionBadge(decision), h("span", {}, detail));
    $("decision").title = reason;

    const order = trace.outcomes.map((outcome) => outcome.rule);
    const rank = ({ name }) => (order.includes(name) ? order.indexOf(name) : order.length);
    const rules = session.rules.of("screening").toSorted((a, b) => rank(a) - rank(b));
    redraw(list, () => fill(list, rules.map(chip)));
    settle(list.querySelector(":focus") ?? list.querySelector("[aria-current=true]"));
  }

  $("decision").addEventListener("click", () => {
    const decider = session.rules.find({ pack: "screening", name: session.result?.screening.rule });
    session.select(decider ?? session.rules.of("screening")[0], "screening");
  });
  session.on("select result draft", draw);
}
