// The text with its context, and those that the visitor typed before an example or a change took their place.

import { tab } from "./storage.js";

const MAX_EARLIER = 10;

export class Passages {
  constructor() {
    Object.assign(this, { current: null, isTyped: false, earlier: [] }, tab.recall("passages", {}));
  }

  type(passage) {
    this.#set(passage, true, this.earlier);
  }

  /** An example takes its place. */
  replace(passage) {
    const typed = this.earlier.filter(({ isExample }) => !isExample);
    this.#set(passage, false, [...this.#worthKeeping(), ...typed.map((each) => ({ ...each, wasChanged: false }))]);
  }

  /** A suggested change is made to it, which can be undone whoever wrote it. */
  change(text) {
    const before = { ...this.current, isExample: !this.isTyped, wasChanged: true };
    this.#set({ ...this.current, text }, false, [before, ...this.earlier]);
  }

  /** Whether to restore is to undo a change. */
  get isChanged() {
    return !this.isTyped && Boolean(this.earlier[0]?.wasChanged);
  }

  /** Takes up the latest of the earlier ones. What was typed since goes to the back, so all come round in turn. */
  restore() {
    const [{ text, context, isExample }, ...others] = this.earlier;
    this.#set({ text, context }, !isExample, [...others, ...this.#worthKeeping()]);
  }

  #worthKeeping() {
    return this.isTyped && (this.current.text + this.current.context).trim() ? [this.current] : [];
  }

  #set(current, isTyped, earlier) {
    const latest = (isExample) => earlier.filter((each) => Boolean(each.isExample) === isExample).slice(0, MAX_EARLIER);
    const kept = [...latest(true), ...latest(false)]; // A run of changes must not push out what was typed.
    Object.assign(this, { current, isTyped, earlier: earlier.filter((each) => kept.includes(each)) });
    tab.remember("passages", this);
  }
}
