// The selected rule's proof, or the reason why there is none, as a tree.

import { $, counted, fill, h } from "../dom.js";
import { pointing, roving } from "../focus.js";
import { targetOf } from "../targets.js";
import { decisionBadge } from "./screening.js";

export function proofPanel(session, point) {
  const [tree, paths] = [$("proof"), new WeakMap()];

  /** The rule's own reasoning is shown. A library's, and a step that only restates a fact, wait for a click. */
  function startsOpen(step) {
    const { selected, screening } = session.result;
    if (step.kind === "result") return step.english.startsWith(`${selected.name} `) || !screening.rule;
    if (!step.holds || !step.location) return true;
    const onlyRestates = step.children.length === 1 && step.children[0].english === step.english;
    return !onlyRestates && session.rules.at(step.location.file) === selected;
  }

  function place(location) {
    if (!location) return null;
    const isOwn = session.rules.at(location.file) === session.result.selected;
    return isOwn ? `line ${location.line}` : `${location.file.split("/").at(-1)}:${location.line}`;
  }

  function item(path) {
    const step = path.at(-1);
    const children = step.children.map((child) => item([...path, child]));
    const element = h(
      "li",
      { role: "treeitem", "aria-expanded": children.length ? startsOpen(step) : null },
      label(step, place(step.location)),
      children.length > 0 && h("ul", { role: "group" }, children),
    );
    paths.set(element, path);
    return element;
  }

  function draw() {
    const { tree: root, selected, signals, screening } = session.result;
    const signal = selected.pack === "gates" ? signals[selected.name] : null;
    $("proof-title").textContent = signal && !signal.activated ? "Why not" : "Proof";
    if (!root) {
      fill($("verdict"), h("code", {}, selected.name));
      fill($("outcome"), h("p", {}, "This draft does not run yet."));
    } else if (signal) {
      const verdict = signal.activated ? "span.badge.fires" : "span.badge";
      const confidence = `${signal.activated ? "fires" : "does not fire"} · ${signal.confidence.toFixed(2)}`;
      fill($("verdict"), h("code", {}, selected.name), h(verdict, { title: root.english }, confidence));
      fill($("outcome"));
    } else {
      fill($("verdict"), h("code", {}, "screening"), decisionBadge(screening.decision));
      const reply = screening.reply?.split("\n\n").map((paragraph) => h("p", {}, paragraph));
      const afterword = tooLate(selected.name, screening);
      fill($("outcome"), h("p", {}, screening.reason), reply && h("blockquote", {}, reply), afterword);
    }
    fill(tree, root?.children.map((step) => item([step])));
    settle();
    point(null);
  }

  function toggle(element, open = element.ariaExpanded === "false") {
    if (element.ariaExpanded) element.ariaExpanded = open;
  }

  tree.addEventListener("click", ({ target }) => {
    const element = target.closest("li");
    // A click on an open step holds its marks in place, so only its arrow closes it.
    if (target.closest(".step")) toggle(element, target.matches(".twisty") ? undefined : true);
  });
  tree.addEventListener("keydown", (event) => {
    const [element, isOpen] = [event.target, event.target.ariaExpanded === "true"];
    if (event.key === "ArrowLeft" && !isOpen) element.parentElement.closest("li")?.focus();
    else if (event.key === "ArrowRight" && isOpen) element.querySelector("li").focus();
    else if (["ArrowLeft", "ArrowRight", "Enter", " "].includes(event.key)) toggle(element);
    else return;
    event.preventDefault();
  });
  const settle = roving(tree, "li");
  pointing(tree, "li", (element) => point(element && targetOf(paths.get(element), session)));
  session.on("result", draw);
}

/** The tree ends at the rule that decided, so it says nothing of a later one. */
function tooLate(name, { rule: decider, trace: { outcomes } }) {
  const [own, deciding] = [name, decider].map((each) => outcomes.findIndex(({ rule }) => rule === each));
  if (deciding < 0 || own <= deciding) return null;
  const { decision } = outcomes[own];
  const alone = decision === "PASS" ? "It would not have decided." : `It would have said ${decision}.`;
  return h("p.aside", {}, `${name} comes after ${decider}. ${alone}`);
}

function label(step, place) {
  const state = step.kind === "note" ? "note" : step.holds ? "holds" : "fails";
  const samples = step.samples.flatMap((sample) => [", ", h("i", {}, sample)]).slice(1);
  return h(
    `div.step.${state}`,
    {},
    h("span.twisty", { "aria-hidden": true }),
    state !== "note" && h("span.sign", { role: "img", "aria-label": step.holds ? "Holds:" : "Fails:" }),
    h(
      "div",
      {},
      step.span && step.kind !== "failed" && [h("bdi.words", {}, step.span.text), " "],
      step.english,
      samples.length > 0 && [" Such as ", samples, "."],
      step.omitted > 0 && h("span.aside", {}, ` ${counted(step.omitted, "more step")} not shown.`),
      step.datalog && h("code", {}, step.datalog),
      place && h("span.place", {}, place),
    ),
  );
}
