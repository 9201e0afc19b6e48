// Puts the page together. The session holds the state, and each panel draws one part of it.

import "./theme.js";
import { Outage, RETRY_PAUSE, ask } from "./api.js";
import { $, bringIntoView } from "./dom.js";
import { changesPanel } from "./panels/changes.js";
import { classesPanel } from "./panels/classes.js";
import { discardedPanel } from "./panels/discarded.js";
import { draftStatusPanel } from "./panels/draft-status.js";
import { editorPanel } from "./panels/editor.js";
import { englishPanel } from "./panels/english.js";
import { examplesPanel } from "./panels/examples.js";
import { languagePanel } from "./panels/language.js";
import { namingPanel } from "./panels/naming.js";
import { showNotice } from "./panels/notice.js";
import { outcomePanel } from "./panels/outcome.js";
import { patternPanel } from "./panels/pattern.js";
import { proofPanel } from "./panels/proof.js";
import { redactionPanel } from "./panels/redaction.js";
import { ruleListPanel } from "./panels/rule-list.js";
import { screeningPanel } from "./panels/screening.js";
import { textPanel } from "./panels/text.js";
import { tokensPanel } from "./panels/tokens.js";
import { toolsPanel } from "./panels/tools.js";
import { Session } from "./session.js";

async function setup() {
  try {
    return await ask("setup");
  } catch (error) {
    showNotice({ isBusy: error instanceof Outage, failure: error.message });
    if (!(error instanceof Outage)) throw error;
    return new Promise((resolve) => setTimeout(resolve, RETRY_PAUSE)).then(setup);
  }
}

const session = new Session(await setup());
session.on("state", () => showNotice(session));

/** On a narrow screen the proof is further down. Someone at the keyboard stays where the focus is. */
function choose(rule, { detail: clicks }, follows = false) {
  session.select(rule, follows);
  if (clicks) bringIntoView($("proof-card"));
}

const text = textPanel(session);
const editor = editorPanel(session);
const english = englishPanel(session);
tokensPanel(session, text.point);
patternPanel(session);
redactionPanel(session, choose);
toolsPanel(session);
languagePanel(session);
discardedPanel(session);
ruleListPanel(session, choose, text.preview);
screeningPanel(session, choose);
outcomePanel(session);
changesPanel(session);
classesPanel(session, editor);
draftStatusPanel(session, editor.goTo);
namingPanel(session, editor.focus);
proofPanel(session, (target) => {
  text.point(target?.span);
  editor.point(target);
  english.point(target);
});
examplesPanel(session);
