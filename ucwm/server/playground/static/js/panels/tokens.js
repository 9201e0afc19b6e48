// The tokens with their positions, and the facts that start at one of them.

import { $, counted, fill, h } from "../dom.js";
import { pointing, redraw, roving } from "../focus.js";

const WHOLE_TEXT = -1;

export function tokensPanel(session, pointAtWords) {
  const [strip, settle] = [$("tokens"), roving($("tokens"))];
  let opened = null;

  function button(position, label, ...content) {
    const onclick = () => {
      opened = opened === position ? null : position;
      draw();
    };
    const attributes = { value: position, "aria-expanded": opened === position, "aria-controls": "facts" };
    return h(`button.${label}`, { ...attributes, onclick }, content);
  }

  function draw() {
    const { tokens, token_count: count, unplaced_facts: unplaced } = session.result;
    const buttons = tokens.map(({ text }, at) => button(at, "token", h("small", {}, at), h("bdi", {}, text)));
    const rest = count > tokens.length && h("span.aside", {}, `and ${counted(count - tokens.length, "more token")}`);
    redraw(strip, () => fill(strip, button(WHOLE_TEXT, "token.whole", "Facts"), buttons, rest));
    settle(strip.querySelector(":focus, [aria-expanded=true]"));

    const facts = opened === WHOLE_TEXT ? unplaced : tokens[opened]?.facts;
    $("facts").hidden = !facts;
    if (!facts) return;
    const [internal, open] = [true, false].map((wanted) => facts.filter((fact) => isPrivate(fact) === wanted));
    fill(
      $("facts"),
      open.map(atom),
      opened === WHOLE_TEXT && h("p.aside", {}, "Press a token for the facts that start at it."),
      internal.length > 0 && [h("p.aside", {}, "Private to the shipped rules"), internal.map(atom)],
    );
  }

  const classOf = ([relation, name]) => (relation.endsWith("keyword") ? session.setup.classes[name] : null);
  const isPrivate = (fact) => Boolean(classOf(fact)?.private);

  function atom(fact) {
    const values = fact.slice(1).flatMap((value) => [", ", constant(value)]);
    return h("code", { title: classOf(fact)?.doc }, h("span.relation", {}, fact[0]), "[", values.slice(1), "]");
  }

  pointing(strip, "button", (item) => pointAtWords(item && session.result.tokens[item.value]));
  session.on("result", draw);
}

function constant(value) {
  if (typeof value !== "string") return h("span.number", {}, String(value));
  return h("span.string", {}, `'${value.replace(/['\\]/g, "\\$&")}'`);
}
