// The selected rule's proof, or the reason why there is none, as a tree.

import { $, counted, fill, h } from "../dom.js";
import { focusOn, pointing, redraw, roving } from "../focus.js";
import { targetOf } from "../targets.js";

const isShown = (element) => element.offsetParent;
const hasPlumbing = (step) => step.plumbing || step.children.some(hasPlumbing);

const AROUND = 40; // Characters of the text on each side of a step's words.

export function proofPanel(session, point) {
  const [tree, paths] = [$("proof"), new WeakMap()];
  let shown = null;

  /** The rule's own reasoning is shown. A library's, and a step that only restates a fact, wait for a click. */
  function startsOpen(step) {
    const { selected, screening } = session.result;
    if (step.library) return false;
    if (step.kind === "result") return step.english.startsWith(`${selected.name} `) || !screening?.rule;
    if (!step.holds || !step.location) return true;
    const onlyRestates = step.children.length === 1 && step.children[0].english === step.english;
    return !onlyRestates && session.rules.at(step.location.file) === selected;
  }

  function place(location) {
    if (!location) return null;
    const rule = session.rules.at(location.file);
    return `${rule && rule !== session.result.selected ? `${rule.name}, ` : ""}line ${location.line}`;
  }

  /** A screening rule's step starts with its number, to which this adds its name in words. */
  function english({ kind, english }) {
    const rule = kind === "result" && session.rules.find({ pack: "screening", name: english.split(" ")[0] });
    return rule && rule.title !== rule.name ? english.replace(rule.name, `${rule.title} (${rule.name})`) : english;
  }

  /** Unless every step is asked for, what is below a step of plumbing takes its place. */
  function items(path, steps) {
    const isFolded = (step) => step.plumbing && $("every-step").ariaPressed !== "true";
    return steps.flatMap((step) => (isFolded(step) ? items([...path, step], step.children) : [item([...path, step])]));
  }

  function item(path) {
    const step = path.at(-1);
    const children = items(path, step.children);
    const element = h(
      "li",
      { role: "treeitem", "aria-expanded": children.length ? startsOpen(step) : null },
      label(step, english(step), place(step.location)),
      children.length > 0 && h("ul", { role: "group" }, children),
    );
    paths.set(element, path);
    return element;
  }

  function draw() {
    const { why, selected, request } = session.result;
    const written = JSON.stringify([why, $("every-step").ariaPressed]);
    if (shown?.text !== request.text) forgetExcerpts(); // The text may differ where the steps do not.
    if (shown) shown.text = request.text;
    if (shown?.selected === selected && shown.written === written) return; // What was opened stays open.
    const steps = why && items([], why.tree.children);
    if (shown?.selected !== selected) tree.parentElement.scrollTop = 0;
    shown = { selected, written, text: request.text };
    point(null);
    redraw(tree, () => fill(tree, steps), { selector: "li", fallback: $("proof-title") });
    $("every-step").hidden = !why || !hasPlumbing(why.tree);
    settle(tree.querySelector(":focus"));
    focusOn(tree.querySelector(":focus-visible"));
  }

  function toggle(element, open = element.ariaExpanded === "false") {
    if (element.ariaExpanded) element.ariaExpanded = open;
  }

  /** On a narrow screen the text and the Datalog are out of sight, so a step quotes them. */
  function quoteBeneath(element) {
    const [step, { span, clause, datalog }] = [element.firstElementChild, targetOf(paths.get(element), session)];
    const text = [...session.result.request.text];
    const part = (start, end) => text.slice(Math.max(0, start), end).join("");
    const words = span && [part(span.start - AROUND, span.start), h("mark", {}, span.text), part(span.end, span.end + AROUND)];
    const source = clause && h("pre", {}, [...datalog].slice(clause.start, clause.end).join(""));
    if (step.querySelector(".excerpt") || !(words || source)) return;
    step.lastChild.append(h("div.excerpt", {}, words && h("p", {}, words), source));
    step.scrollIntoView({ block: "nearest" });
  }

  function forgetExcerpts() {
    for (const excerpt of tree.querySelectorAll(".excerpt")) excerpt.remove();
  }

  $("every-step").addEventListener("click", ({ target }) => {
    target.ariaPressed = target.ariaPressed !== "true";
    draw();
  });
  tree.addEventListener("click", ({ target }) => {
    if (!target.closest(".step")) return;
    // A click on an open step holds its marks in place, so only its arrow closes it.
    toggle(target.closest("li"), target.matches(".twisty") ? undefined : true);
    if (!target.matches(".twisty")) quoteBeneath(target.closest("li"));
  });
  tree.addEventListener("keydown", (event) => {
    const [element, isOpen] = [event.target, event.target.ariaExpanded === "true"];
    if (event.key === "Tab") return point(null); // A visiting rule hides the controls that come next.
    if (event.key === "ArrowLeft" && !isOpen) focusOn(element.parentElement.closest("li"));
    else if (event.key === "ArrowRight" && isOpen) focusOn([...element.querySelectorAll("li")].find(isShown));
    else if (["ArrowLeft", "ArrowRight", "Enter", " "].includes(event.key)) toggle(element);
    else return;
    if (["Enter", " "].includes(event.key)) quoteBeneath(element);
    event.preventDefault();
  });
  tree.addEventListener("keyup", ({ key, target }) => key === "Tab" && focusOn(target));
  const settle = roving(tree, "li");
  pointing(tree, "li", (element) => point(element && targetOf(paths.get(element), session)));
  session.on("passage", forgetExcerpts);
  session.on("result", draw);
}

function label(step, english, place) {
  const state = step.kind === "note" ? "note" : step.holds ? "holds" : "fails";
  const unsaid = step.samples.filter((sample) => !english.includes(`“${sample}”`));
  const samples = unsaid.flatMap((sample) => [", ", h("i", {}, sample)]).slice(1);
  return h(
    `div.step.${state}`,
    {},
    h("span.twisty", { "aria-hidden": true }),
    state !== "note" && h("span.sign", { role: "img", "aria-label": step.holds ? "Holds:" : "Fails:" }),
    h(
      "div",
      {},
      step.span && !["failed", "absent"].includes(step.kind) && [h("bdi.words", {}, step.span.text), " "],
      english,
      samples.length > 0 && [" Such as ", samples, "."],
      step.omitted > 0 && h("span.aside", {}, ` ${counted(step.omitted, "more step")} not shown.`),
      step.datalog && h("code", {}, step.datalog),
      place && h("span.place", {}, place),
    ),
  );
}
