// The selected rule's files. While a step from another rule is pointed at, that rule visits in their place.

import { download } from "../api.js";
import { $, fill, h } from "../dom.js";
import { roving } from "../focus.js";
import { carry, toUnits } from "../offsets.js";
import { Overlay } from "../overlay.js";
import { SYNTAX, lines } from "../syntax.js";

const TITLES = { datalog: "Datalog", translation: "English", keywords: "Keywords" };
const KEYWORDS_HINT = '# Keyword classes of your own, such as:\n[refund_term]\nwords = ["refund", "money back"]';

function sheet(textarea) {
  const overlay = new Overlay(textarea, ["lines", "clause", "condition", "problem", "syntax"]);
  overlay.derive("lines", lines);
  overlay.derive("syntax", SYNTAX.datalog);
  return overlay;
}

/** A problem's range of its file. One with no width takes in a character, so that it can be seen. */
function rangeOf({ start, length, severity }, text) {
  const characters = [...text];
  if (length) return { start, end: start + length, kind: severity };
  const before = characters.slice(0, start + 1).findLastIndex((each) => each.trim());
  return { start: Math.max(0, before), end: Math.max(0, before) + 1, kind: severity };
}

export function editorPanel(session) {
  const [editor, visitor] = [sheet($("editor")), sheet($("visitor"))];
  const settle = roving($("files"));
  let [file, shownRule] = ["datalog", null];

  const problemsIn = (name) => {
    const rule = session.selected;
    return rule.report?.problems.filter((problem) => rule.fileAt(problem.file) === name) ?? [];
  };

  function open(name) {
    if (name !== file || shownRule !== session.selected) $("editor-sheet").scrollTop = 0;
    [file, shownRule] = [name, session.selected];
    editor.derive("syntax", SYNTAX[file]);
    editor.value = shownRule.typed[file];
    $("editor").ariaLabel = `${TITLES[file]} of ${shownRule.name}`;
    $("editor").placeholder = file === "keywords" && session.setup.drafts ? KEYWORDS_HINT : "";
    drawProblems();
  }

  function drawProblems() {
    const text = session.selected.report?.version[file];
    editor.mark("problem", problemsIn(file).map((problem) => rangeOf(problem, text)), text);
    $("editor").ariaInvalid = problemsIn(file).some(({ severity }) => severity === "error");
    for (const tab of $("files").children) {
      tab.ariaSelected = tab.value === file;
      tab.classList.toggle("rejected", problemsIn(tab.value).some(({ severity }) => severity === "error"));
    }
    settle($("files").querySelector("[aria-selected=true]"));
    $("discard").hidden = !session.selected.isDraft;
  }

  function point(target) {
    const isVisit = Boolean(target?.rule) && (target.rule !== session.selected || file !== "datalog");
    $("source-card").classList.toggle("visited", isVisit);
    $("visitor-sheet").hidden = $("visitor-title").hidden = !isVisit;
    if (isVisit) {
      $("visitor-title").textContent = `${target.rule.pack}/${target.rule.name}.cozo`;
      visitor.value = target.datalog;
    }
    for (const overlay of [editor, visitor]) {
      for (const layer of ["clause", "condition"]) {
        const range = overlay === (isVisit ? visitor : editor) && target?.[layer];
        overlay.mark(layer, range ? [range] : [], target?.datalog);
        overlay.reveal(layer);
      }
    }
  }

  /** Puts the caret at a problem. */
  function goTo(problem) {
    const name = session.selected.fileAt(problem.file);
    if (!name) return;
    open(name);
    const text = session.selected.report.version[name];
    const [range] = carry(toUnits(text, [rangeOf(problem, text)]), text, editor.value);
    if (range) $("editor").setSelectionRange(range.start, range.end);
    $("editor").focus();
  }

  const tab = ([name, title]) => h("button", { role: "tab", value: name, onclick: () => open(name) }, title);
  fill($("files"), Object.entries(TITLES).map(tab));
  $("editor").readOnly = !session.setup.drafts;
  $("editor").addEventListener("input", () => session.edit(file, editor.value));
  $("download").addEventListener("click", () => download(session.selected.typed).catch((e) => session.fail(e)));
  $("discard").addEventListener("click", () => {
    if (!confirm(`Discard your draft of ${session.selected.name}?`)) return;
    session.discard();
    $("editor").focus({ preventScroll: true });
  });
  session.on("select", () => open(shownRule === session.selected ? file : "datalog"));
  session.on("draft", drawProblems);
  return { point, goTo };
}
