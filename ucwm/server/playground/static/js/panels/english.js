// A rule's translation. The sentence of a pointed step is marked, and an example can be tried with a click.

import { $, bringIntoView, h, reveal } from "../dom.js";
import { redraw } from "../focus.js";

export function englishPanel(session) {
  const pane = $("english");
  let [shown, ownScroll] = [{}, 0];

  function show(rule) {
    const isOwn = rule === session.selected;
    if (shown.rule === rule && shown.html === rule.html && shown.isOwn === isOwn) return;
    if (shown.rule === session.selected) ownScroll = pane.scrollTop;
    shown = { rule, html: rule.html, isOwn };
    redraw(pane, () => draw(rule), { fallback: pane });
    pane.scrollTop = isOwn ? ownScroll : 0;
  }

  function draw(rule) {
    pane.innerHTML = rule.html; // The server's rendering of Markdown, in which all HTML is escaped.
    if (rule !== session.selected) return;
    for (const item of pane.querySelectorAll("[data-text]")) {
      const onclick = ({ detail: clicks }) => {
        session.select(rule);
        session.replace({ text: item.dataset.text, context: item.dataset.context });
        if (clicks) bringIntoView($("text-card"));
      };
      item.append(h("button", { title: "Try this example", onclick }, ...item.childNodes));
    }
  }

  function point(target) {
    show(target?.rule ?? session.selected);
    for (const element of pane.querySelectorAll("[data-rule], [data-tier]")) {
      const { rule, tier } = element.dataset;
      element.classList.toggle("pointed", rule ? rule === target?.name : Number(tier) === target?.tier);
    }
    reveal(pane.querySelector(".pointed"), pane);
  }

  session.on("select", () => {
    if (shown.rule !== session.selected) ownScroll = 0;
  });
  session.on("select draft", () => show(session.selected));
  return { point };
}
