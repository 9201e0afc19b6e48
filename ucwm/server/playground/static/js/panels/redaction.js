// The text redacted, and the reason for each piece. A click on one shows its whole proof.

import { $, fill, h } from "../dom.js";
import { redraw, roving } from "../focus.js";

const PLACEHOLDER = /(\[[^\s[\]]+_\d+\])/;

export function redactionPanel(session, choose) {
  const [list, settle] = [$("pieces"), roving($("pieces"))];

  function button({ placeholder, words, kind, reason }) {
    const onclick = (event) => choose(session.rules.find({ pack: "extract", name: kind }), event);
    return h("button", { onclick }, h("code", {}, placeholder), " ", h("bdi.words", {}, words), " ", reason);
  }

  function draw() {
    const { text = "", pieces } = session.result.redaction ?? {};
    const placeholders = new Set(pieces?.map(({ placeholder }) => placeholder));
    fill($("redacted"), text.split(PLACEHOLDER).map((part) => (placeholders.has(part) ? h("mark", {}, part) : part)));
    const none = pieces?.length === 0 && h("p.aside", {}, "No rule found anything to hide.");
    redraw(list, () => fill(list, pieces?.map(button), none));
    settle(list.querySelector(":focus"));
  }

  session.on("result", draw);
}
