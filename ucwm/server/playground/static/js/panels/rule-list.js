// The rules of one pack, lit where they hold. Rows are kept between results, so that they can fade.

import { $, fill, h, reveal, setText } from "../dom.js";
import { pointing, redraw, roving } from "../focus.js";
import { PACKS, outcomeOf } from "../packs.js";
import { detailList } from "./details.js";

const MAX_DETAILS = 3;

export function ruleListPanel(session, choose, previewEvidence) {
  const [list, tabs, rows] = [$("rules"), $("packs"), new WeakMap()];
  const [settle, settleTabs] = [roving(list), roving(tabs)];
  const holds = (rule) => outcomeOf(rule, session.result).holds;
  let [pack, revealed] = ["gates", null];

  function row(rule) {
    if (!rows.has(rule)) {
      const attributes = { value: rule.name, title: rule.listing?.summary, onclick: (event) => choose(rule, event) };
      const parts = [h("span.name", {}, rule.name), h("span.figure"), h("span.details")];
      rows.set(rule, h("button.rule", attributes, parts));
    }
    return rows.get(rule);
  }

  function drawRow(rule) {
    const [button, { holds, figure, strength, verdict, details }] = [row(rule), outcomeOf(rule, session.result)];
    button.classList.toggle("lit", holds);
    button.classList.toggle("drafted", rule.isDraft);
    button.classList.toggle("rejected", rule.isRejected);
    button.style.setProperty("--strength", strength);
    button.querySelector(".figure").textContent = figure;
    fill(button.querySelector(".details"), detailList(details, MAX_DETAILS));
    button.ariaCurrent = rule === session.selected;
    button.ariaLabel = `${rule.name} ${verdict}`;
    return button;
  }

  function draw() {
    // Gates keep their places. Records take room, so those that are found come first.
    const rules = session.rules.of(pack).toSorted((a, b) => (pack === "gates" ? 0 : holds(b) - holds(a)));
    const buttons = rules.map(drawRow);
    const isInOrder = buttons.length === list.children.length && buttons.every((b, at) => b === list.children[at]);
    if (!isInOrder) redraw(list, () => fill(list, buttons));
    settle(buttons.find((button) => button.matches(":focus")) ?? list.querySelector("[aria-current=true]"));
    $("no-rules").hidden = rules.length > 0;
    for (const tab of tabs.children) {
      tab.ariaSelected = tab.value === pack;
      setText(tab.lastChild, String(session.rules.of(tab.value).filter(holds).length || ""));
    }
    settleTabs(tabs.querySelector(":focus") ?? tabs.querySelector("[aria-selected=true]"));
  }

  function open(name) {
    const [first] = session.rules.of((pack = name));
    if (first && session.selected.pack !== pack) session.select(first, true);
    else draw();
  }

  const tab = (name) => h("button", { role: "tab", value: name, onclick: () => open(name) }, PACKS[name].title, h("b"));
  fill(tabs, Object.keys(session.setup.packs).filter((name) => name !== "screening").map(tab));
  pointing(list, "button", (item) => previewEvidence(item && { pack, name: item.value }));
  session.on("select", () => {
    if (session.selected.pack !== "screening") pack = session.selected.pack;
    draw();
    if (session.selected.pack === pack) reveal(row(session.selected), list);
  });
  session.on("result draft", draw);
  session.on("result", () => {
    // Its first result may have moved it to the top.
    if (revealed !== session.selected && session.selected.pack === pack) reveal(row(session.selected), list);
    revealed = session.selected;
  });
}
