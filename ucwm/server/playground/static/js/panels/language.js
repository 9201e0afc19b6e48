// The language in which the text is read.

import { $, fill, h } from "../dom.js";

const names = new Intl.DisplayNames("en", { type: "language" });

export function languagePanel(session) {
  const [select, { language: served, languages }] = [$("language"), session.setup];
  const codes = new Set([served, ...languages]);
  const option = (code) => h("option", { value: code }, names.of(code.replaceAll("_", "-")));

  function draw() {
    select.value = $("text").lang = session.options.language ?? served;
  }

  select.hidden = codes.size < 2;
  fill(select, [...codes].map(option));
  select.addEventListener("change", () => session.choose({ language: select.value === served ? null : select.value }));
  session.on("state", draw);
}
