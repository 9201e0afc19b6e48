// Which tool is open beneath the text. A second click closes it.

import { $ } from "../dom.js";
import { roving } from "../focus.js";

export function toolsPanel(session) {
  const buttons = [...$("tools").children];

  function draw() {
    for (const button of buttons) {
      button.ariaExpanded = button.value === session.options.tool;
      $(`${button.value}-tool`).hidden = button.value !== session.options.tool;
    }
  }

  function toggle({ target: { value }, detail: clicks }) {
    session.choose({ tool: value === session.options.tool ? null : value });
    draw();
    if (clicks && session.options.tool === "pattern") $("pattern").focus();
  }

  for (const button of buttons) button.addEventListener("click", toggle);
  roving($("tools"))();
  draw();
}
