// The dialog that names a new rule, or renames a draft.

import { $, fill, h } from "../dom.js";
import { PACKS } from "../packs.js";
import { isTaken } from "../renaming.js";

export function namingPanel(session, focusEditor) {
  const dialog = $("naming");
  const form = dialog.querySelector("form");
  const id = () => ({ pack: form.elements.pack.value, name: form.elements.rule.value });
  let renamed = null;

  function open(rule) {
    renamed = rule;
    form.elements.rule.value = rule?.name ?? "";
    form.elements.pack.value = rule?.pack ?? $("packs").querySelector("[aria-selected=true]").value;
    $("naming-title").textContent = rule ? `Rename ${rule.name}` : "Draft a new rule";
    form.elements.done.textContent = rule ? "Rename" : "Create";
    $("kinds").parentElement.hidden = Boolean(rule);
    validate();
    dialog.showModal();
    form.elements.rule.select();
  }

  function validate() {
    form.elements.rule.setCustomValidity(isTaken(id(), session.rules.all) ? "A rule of this kind already has this name." : "");
  }

  const kind = (pack) => h("label", {}, h("input", { type: "radio", name: "pack", value: pack }), PACKS[pack].about);
  fill($("kinds"), Object.keys(session.setup.packs).map(kind));
  $("new-rule").hidden = !session.setup.drafts;
  $("new-rule").addEventListener("click", () => open(null));
  $("rename").addEventListener("click", () => open(session.selected));
  form.elements.cancel.addEventListener("click", () => dialog.close());
  form.addEventListener("input", validate);
  session.on("select", () => {
    if (renamed && (renamed !== session.selected || !renamed.isDraft)) dialog.close(); // By another tab's doing.
    else validate();
  });
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    dialog.close();
    if (renamed) session.rename(id().name);
    else await session.create(id()).catch((error) => session.fail(error));
    focusEditor();
  });
}
