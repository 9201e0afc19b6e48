// The dialog that names a new rule.

import { $ } from "../dom.js";

export function newRulePanel(session) {
  const dialog = $("new-rule-dialog");
  const form = dialog.querySelector("form");
  const id = () => ({ pack: form.elements.pack.value, name: form.elements.rule.value });

  $("new-rule").hidden = !session.setup.drafts;
  $("new-rule").addEventListener("click", () => {
    form.reset();
    dialog.showModal();
  });
  form.elements.cancel.addEventListener("click", () => dialog.close());
  form.addEventListener("input", () => {
    form.elements.rule.setCustomValidity(session.rules.find(id()) ? "A rule already has this name." : "");
  });
  form.addEventListener("submit", async () => {
    await session.create(id()).catch((error) => session.fail(error));
    $("editor").setSelectionRange(0, 0);
    $("editor").focus();
  });
}
