// Undo for a textarea that shows many texts. The browser's own has one history for the whole page.

import { difference } from "./offsets.js";

const MAX_STEPS = 200;
const SAME_STEP = 1000; // Milliseconds between keys that are undone together.
const DIRECTIONS = { historyUndo: -1, historyRedo: 1 };

const undos = new WeakMap();

export class Undo {
  #histories = new Map();
  #history = { texts: [""], at: 0 };
  #lastKey = null;

  constructor(textarea) {
    this.textarea = textarea;
    undos.set(textarea, this);
    textarea.addEventListener("input", ({ inputType, data, timeStamp }) => {
      const last = this.#lastKey;
      const goesOn = last !== null && inputType === last.inputType && timeStamp - last.timeStamp < SAME_STEP;
      const isKey = inputType === "deleteContentBackward" || data?.length === 1 || inputType?.includes("Composition");
      this.#record(goesOn && isKey);
      this.#lastKey = isKey ? { inputType, timeStamp } : null;
    });
    textarea.addEventListener("beforeinput", (event) => {
      if (!(event.inputType in DIRECTIONS)) return;
      event.preventDefault(); // From a menu.
      if (textarea === document.activeElement) this.move(DIRECTIONS[event.inputType]);
    });
  }

  /** Shows `text` with the history that goes by `key`. If it is not what that last held, it is a step. */
  show(key, text) {
    if (!this.#histories.has(key)) this.#histories.set(key, { texts: [text], at: 0 });
    [this.#history, this.#lastKey] = [this.#histories.get(key), null];
    if (this.textarea.value !== text) this.textarea.value = text;
    this.#record(false);
  }

  move(direction) {
    const [{ textarea }, text] = [this, this.#history.texts[this.#history.at + direction]];
    if (text === undefined) return;
    const caret = text.length - difference(textarea.value, text).tail;
    this.#history.at += direction;
    textarea.value = text;
    textarea.setSelectionRange(caret, caret);
    textarea.dispatchEvent(new Event("input"));
  }

  #record(joinsLast) {
    const [{ texts, at }, text] = [this.#history, this.textarea.value];
    if (text === texts[at]) return;
    this.#history.texts = [...texts.slice(0, joinsLast && at ? at : at + 1), text].slice(-MAX_STEPS);
    this.#history.at = this.#history.texts.length - 1;
  }
}

// Outside a field too, where Chromium would undo in whichever was edited last.
document.addEventListener("keydown", (event) => {
  const key = /^[a-z]$/i.test(event.key) ? event.key.toLowerCase() : event.code?.replace("Key", "").toLowerCase();
  const isUndoKey = key === "z" ? event.ctrlKey || event.metaKey : key === "y" && event.ctrlKey;
  if (!isUndoKey || event.altKey || event.target.matches("input")) return;
  event.preventDefault();
  undos.get(event.target)?.move(key === "y" || event.shiftKey ? 1 : -1);
});
