// Small edits of the text that give another answer. A click applies one.

import { ask } from "../api.js";
import { $, fill, h } from "../dom.js";
import { redraw, roving } from "../focus.js";

const PAUSE = 600; // The search is slow, so it waits until the visitor has stopped.

export function changesPanel(session) {
  const [list, settle] = [$("changes"), roving($("changes"))];
  let [timer, isAsking] = [null, false];

  function show(content) {
    redraw(list, () => fill(list, content), { fallback: $("proof-title") });
    settle();
  }

  function button({ text, english }, { selected }) {
    const onclick = () => {
      session.select(selected);
      session.change(text);
    };
    return h("button", { onclick, title: "Make this change" }, english);
  }

  async function find() {
    const { result } = session;
    if (session.failure) return show(null);
    if (isAsking || session.isBusy) return wait();
    if (session.isOld || !result?.why) return show(null);
    isAsking = true;
    const asked = timer;
    const { changes } = await ask("changes", result.request).catch(() => ({ changes: null }));
    isAsking = false;
    if (timer !== asked) return;
    const none = changes ? "No small change was found that gives another answer." : "The search for changes failed.";
    show(changes?.length ? changes.map((change) => button(change, result)) : h("p.aside", {}, none));
  }

  function wait() {
    clearTimeout(timer);
    timer = setTimeout(find, PAUSE);
  }

  session.on("passage select result", () => {
    show(h("p.aside", {}, "Looking for changes…"));
    wait();
  });
}
