// Puts the page together. The session holds the state, and each panel draws one part of it.

import "./theme.js";
import { ask } from "./api.js";
import { $ } from "./dom.js";
import { draftStatusPanel } from "./panels/draft-status.js";
import { editorPanel } from "./panels/editor.js";
import { englishPanel } from "./panels/english.js";
import { examplesPanel } from "./panels/examples.js";
import { gatesPanel } from "./panels/gates.js";
import { newRulePanel } from "./panels/new-rule.js";
import { proofPanel } from "./panels/proof.js";
import { screeningPanel } from "./panels/screening.js";
import { textPanel } from "./panels/text.js";
import { tokensPanel } from "./panels/tokens.js";
import { Session } from "./session.js";

function showState({ isBusy, failure }) {
  document.querySelector("main").ariaBusy = isBusy;
  document.body.classList.toggle("failed", Boolean(failure));
  $("failure").hidden = !failure;
  if ($("failure").textContent !== (failure ?? "")) $("failure").textContent = failure;
}

try {
  const session = new Session(await ask("setup"));
  session.on("busy", () => showState(session));

  const text = textPanel(session);
  const editor = editorPanel(session);
  const english = englishPanel(session, text.replace);
  tokensPanel(session, text.point);
  gatesPanel(session, text.preview);
  screeningPanel(session);
  draftStatusPanel(session, editor.goTo);
  newRulePanel(session);
  proofPanel(session, (target) => {
    text.point(target?.span);
    editor.point(target);
    english.point(target);
  });
  examplesPanel(session, text.replace);
} catch (error) {
  showState({ isBusy: false, failure: error.message });
  throw error;
}
