// The selected rule's files. While a step from another rule is pointed at, that rule visits in their place.

import { $, fill, h } from "../dom.js";
import { roving } from "../focus.js";
import { carry, toUnits } from "../offsets.js";
import { Overlay } from "../overlay.js";
import { FILES } from "../rule.js";
import { SYNTAX, lines } from "../syntax.js";

const NEW_WORD = "a new word";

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
  let [file, shownRule, shownKey, opened] = ["datalog", null, null, () => {}];

  const problemsIn = (name) => {
    const rule = session.selected;
    return rule.report?.problems.filter((problem) => rule.fileOf(problem) === name) ?? [];
  };

  function open(name) {
    if (name !== file || shownRule !== session.selected) $("editor-sheet").scrollTop = 0;
    [file, shownRule, shownKey] = [name, session.selected, session.selected.key];
    editor.derive("syntax", SYNTAX[file]);
    editor.show(`${shownKey}/${file}`, shownRule.typed[file]);
    $("editor").ariaLabel = `${FILES[file]} of ${shownRule.name}`;
    for (const tab of $("files").children) tab.hidden = !session.setup.packs[shownRule.pack].includes(tab.value);
    opened(file);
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
    $("discard").hidden = $("rename").hidden = !session.selected.isDraft;
  }

  function point(target) {
    const isVisit = Boolean(target?.rule) && (target.rule !== session.selected || file !== "datalog");
    $("source-card").classList.toggle("visited", isVisit);
    $("visitor-sheet").hidden = $("visitor-title").hidden = !isVisit;
    if (isVisit) {
      $("visitor-title").textContent = `${target.rule.pack}/${target.rule.name}`;
      visitor.show("visitor", target.datalog);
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
    const name = session.selected.fileOf(problem);
    if (!name) return;
    open(name);
    const text = session.selected.report.version[name];
    const [range] = carry(toUnits(text, [rangeOf(problem, text)]), text, editor.value);
    editor.select(range?.start ?? 0, range?.end ?? 0);
  }

  /** Writes what adds a word to a class, with that word selected. A table can name a class only once. */
  function addTo(name) {
    const [text, header] = [editor.value, `[${/^[\w-]+$/.test(name) ? name : JSON.stringify(name)}]`];
    if (text.includes(header)) return editor.select(text.indexOf(header), text.indexOf(header) + header.length);
    const written = `${text.trimEnd()}\n\n${header}\nadd = ["${NEW_WORD}"]\n`.trimStart();
    session.edit(file, written);
    open(file);
    editor.select(written.lastIndexOf(NEW_WORD), written.lastIndexOf(NEW_WORD) + NEW_WORD.length);
  }

  async function save() {
    const names = (await session.download()).map(({ name }) => name).join(", ");
    $("downloaded").hidden = !names;
    $("downloaded").textContent = `The download runs what this page does. What does not run is in its folder unfinished: ${names}.`;
  }

  function follow() {
    const isSame = shownRule === session.selected || shownKey === session.selected.key;
    if (!isSame) $("editor").blur(); // Keys that were meant for one rule must not make a draft of another.
    open(isSame ? file : "datalog");
  }

  const tab = ([name, title]) => h("button", { role: "tab", value: name, onclick: () => open(name) }, title);
  fill($("files"), Object.entries(FILES).map(tab));
  $("editor").readOnly = !session.setup.drafts;
  $("editor").addEventListener("input", () => {
    point(null);
    $("downloaded").hidden = true;
    session.edit(file, editor.value);
  });
  $("download").addEventListener("click", () => save().catch((error) => session.fail(error)));
  session.on("select", follow);
  session.on("draft", drawProblems);
  return { point, goTo, addTo, focus: () => editor.select(0, 0), onOpen: (listener) => (opened = listener) };
}
