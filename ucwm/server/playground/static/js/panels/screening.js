// The screening decision, and the rules that were asked on the way to it.

import { $, fill, h, withCode } from "../dom.js";
import { redraw, roving } from "../focus.js";

export const decisionBadge = (decision) => h(`span.badge.${decision.toLowerCase()}`, {}, decision);

/** "the safety rule", or a route's own name. */
export function inWords(name, { rules }) {
  const title = rules.find({ pack: "screening", name })?.title ?? name;
  return title === name ? name : `the ${title.toLowerCase()} rule`;
}

export function screeningPanel(session, choose) {
  const [list, settle] = [$("screening-rules"), roving($("screening-rules"))];

  function chip(rule) {
    const decides = rule.name === session.result.screening.rule;
    const title = `${rule.name}. ${rule.listing?.summary ?? ""}`;
    const button = h("button.chip", { value: rule.name, title, onclick: (event) => choose(rule, event) }, rule.title);
    button.classList.toggle("decides", decides);
    button.classList.toggle("drafted", rule.isDraft);
    button.classList.toggle("rejected", rule.isRejected);
    button.ariaLabel = `${rule.title}${decides ? ", decides" : ""}`;
    button.ariaCurrent = rule === session.selected;
    return button;
  }

  function draw() {
    if (!session.result) return;
    const refusal = session.result.screening_refusal;
    $("decision").hidden = list.hidden = Boolean(refusal);
    fill($("no-screening"), refusal && withCode(refusal));
    if (refusal) return ($("not-harmless").hidden = true);
    const { decision, category, target, rule, reason, trace } = session.result.screening;
    const cause = rule && `by ${inWords(rule, session)}`;
    const detail = target ? `to ${target}` : (cause ?? category?.toLowerCase());
    fill($("decision"), decisionBadge(decision), h("span", {}, detail));
    $("decision").title = reason;
    $("not-harmless").hidden = decision !== "FORWARD";

    const order = trace.outcomes.map((outcome) => outcome.rule);
    const rank = ({ name }) => (order.includes(name) ? order.indexOf(name) : order.length);
    const rules = session.rules.of("screening").toSorted((a, b) => rank(a) - rank(b));
    redraw(list, () => fill(list, rules.map(chip)));
    settle(list.querySelector(":focus") ?? list.querySelector("[aria-current=true]"));
  }

  $("decision").addEventListener("click", (event) => {
    const decider = session.rules.find({ pack: "screening", name: session.result?.screening?.rule });
    choose(decider ?? session.rules.of("screening")[0], event, true);
  });
  session.on("select result draft", draw);
}
