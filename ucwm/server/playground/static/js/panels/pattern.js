// A pattern, its matches as it is typed, and the button that makes it a rule.

import { $, bringIntoView, counted, fill, h, withCode } from "../dom.js";
import { detailList } from "./details.js";

const MAX_MATCHES = 20;
const HELP = "A word matches its inflections, `@class` a keyword class, and `~2` up to two tokens. `{value}` and `[ ]` capture.";

export function patternPanel(session) {
  function showFault({ message, help }) {
    fill($("matches"), h("p.fault", {}, withCode(message), help && h("small", {}, withCode(help))));
  }

  function detail({ span, captures }) {
    return { words: span.text, fields: Object.fromEntries(captures.map((value, at) => [`capture ${at + 1}:`, value])) };
  }

  function draw() {
    const { fault, matches } = session.result.found ?? {};
    $("pattern").ariaInvalid = Boolean(fault);
    if (fault) return showFault(fault);
    const summary = matches ? `It matches in ${counted(matches.length, "place")}.` : withCode(HELP);
    fill($("matches"), h("p.aside", {}, summary), matches && detailList(matches.map(detail), MAX_MATCHES));
  }

  async function makeRule() {
    if (!$("pattern").reportValidity() || $("make-rule").ariaDisabled === "true") return;
    $("make-rule").ariaDisabled = true;
    const fault = await session.sketch().catch((error) => error);
    $("make-rule").ariaDisabled = false;
    if (fault) showFault(fault);
    else bringIntoView($("source-card"));
  }

  $("pattern").value = session.options.pattern;
  $("pattern").addEventListener("input", () => session.choose({ pattern: $("pattern").value }));
  $("make-rule").hidden = !session.setup.drafts;
  $("make-rule").addEventListener("click", makeRule);
  session.on("result", draw);
}
