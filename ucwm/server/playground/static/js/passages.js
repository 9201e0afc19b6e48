// The text with its context, and those that the visitor typed before an example took their place.

import { tab } from "./storage.js";

const MAX_EARLIER = 10;

export class Passages {
  constructor() {
    Object.assign(this, { current: null, isTyped: false, earlier: [] }, tab.recall("passages", {}));
  }

  type(passage) {
    this.#set(passage, true, this.earlier);
  }

  replace(passage) {
    this.#set(passage, false, [...this.#worthKeeping(), ...this.earlier]);
  }

  /** Takes up the latest of the earlier ones. What was typed since goes to the back, so all come round in turn. */
  restore() {
    const [latest, ...others] = this.earlier;
    this.#set(latest, true, [...others, ...this.#worthKeeping()]);
  }

  #worthKeeping() {
    return this.isTyped && (this.current.text + this.current.context).trim() ? [this.current] : [];
  }

  #set(current, isTyped, earlier) {
    Object.assign(this, { current, isTyped, earlier: earlier.slice(0, MAX_EARLIER) });
    tab.remember("passages", this);
  }
}
