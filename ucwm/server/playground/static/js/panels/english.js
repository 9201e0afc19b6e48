// A rule's translation. The sentence of a pointed step is marked, and an example can be tried with a click.

import { $, h, reveal } from "../dom.js";

export function englishPanel(session, replaceText) {
  const pane = $("english");
  let [shown, ownScroll] = [{}, 0];

  function show(rule) {
    if (shown.rule === rule && shown.html === rule.html) return;
    if (shown.rule === session.selected) ownScroll = pane.scrollTop;
    shown = { rule, html: rule.html };
    pane.innerHTML = rule.html; // The server's rendering of Markdown, in which all HTML is escaped.
    for (const item of pane.querySelectorAll("[data-text]")) {
      const onclick = () => {
        session.select(rule);
        replaceText(item.dataset.text, item.dataset.context);
      };
      item.append(h("button", { title: "Try this example", onclick }, ...item.childNodes));
    }
    pane.scrollTop = rule === session.selected ? ownScroll : 0;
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
