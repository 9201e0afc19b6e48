// What the visitor is looking at, kept in step with the server. The panels read this, and listen to it:
//   "passage" the text or its context has changed
//   "select"  a rule is selected, or its files were replaced
//   "result"  there is a new `result`
//   "draft"   a draft was edited, or more is known of it
//   "state"   `isBusy`, `isOld` or `failure` may have changed

import { ask } from "./api.js";
import { counted } from "./dom.js";
import { Errands } from "./errands.js";
import { outcomeOf } from "./packs.js";
import { Passages } from "./passages.js";
import { Rules } from "./rules.js";
import { tab } from "./storage.js";

const PAUSES = { text: 40, edit: 250, check: 400 }; // In milliseconds since the last key.
const LATE = 2000;

/** The visitor's own clock, by which an extractor reads "next Friday". */
const now = () => new Date(Date.now() - new Date().getTimezoneOffset() * 60_000).toISOString().slice(0, 16);

export class Session extends EventTarget {
  passages = new Passages();
  /** The server's answer, with the `request` and the `selected` rule that it is about. */
  result = null;
  /** Whether the result is about something else than the page shows, and the next is late or has failed. */
  isOld = false;

  /** Until a rule is picked, the selection follows the text, to a rule of its pack that holds. */
  #follows = true;
  #errands = new Errands(() => this.#emit("state"));
  #lateness = null;

  constructor(setup) {
    super();
    this.setup = setup;
    this.rules = new Rules(setup);
    if (setup.drafts) {
      this.rules.catchUp();
      for (const type of ["storage", "pageshow", "focus"]) addEventListener(type, () => this.#catchUp());
    }
    const { id = {}, follows = true } = tab.recall("selection", {});
    [this.selected, this.#follows] = [this.rules.find(id) ?? this.rules.of("gates")[0], follows];
  }

  get isBusy() {
    return this.#errands.isBusy;
  }

  get failure() {
    return this.#errands.failure;
  }

  on(types, listener) {
    for (const type of types.split(" ")) this.addEventListener(type, listener);
  }

  /** Takes up where this tab left off. */
  resume() {
    this.#read();
    this.select(this.selected, this.#follows);
  }

  type(passage) {
    this.passages.type(passage);
    this.#read();
  }

  replace(passage) {
    this.passages.replace(passage);
    this.#read();
  }

  restore() {
    this.passages.restore();
    this.#read();
  }

  select(rule, follows = false) {
    this.#settleOn(rule, follows);
    this.#emit("select");
    this.#refresh(0);
  }

  edit(file, text) {
    this.#settleOn(this.selected, false);
    this.rules.write({ ...this.selected.typed, [file]: text });
    this.#emit("draft");
    this.#refresh(PAUSES.edit);
  }

  /** A draft that failed on one text, or on a busy machine, may run now. */
  retry() {
    Object.assign(this.selected, { rejected: null, report: null });
    this.#emit("draft");
    this.#refresh(0);
  }

  async create(id) {
    const version = await ask("scaffold", id);
    this.select(this.rules.find(id) ?? this.rules.write(version)); // Another tab may have been quicker.
  }

  rename(name) {
    this.select(this.rules.rename(this.selected, name));
  }

  discard() {
    this.rules.discard(this.selected);
    this.#reselect();
  }

  fail(error) {
    this.#errands.failure = error.message;
    this.#emit("state");
  }

  #read() {
    this.#emit("passage");
    this.#refresh(PAUSES.text);
  }

  #settleOn(rule, follows) {
    [this.selected, this.#follows] = [rule, follows];
    tab.remember("selection", { id: rule.id, follows });
  }

  #catchUp() {
    if (this.rules.catchUp()) this.#reselect();
  }

  #reselect() {
    const { rules, selected } = this;
    this.select(rules.find(selected) ?? rules.of(selected.pack)[0] ?? rules.of("gates")[0], this.#follows);
  }

  #refresh(pause) {
    this.#lateness ??= setTimeout(() => this.#setOld(true), LATE);
    this.#errands.schedule(pause, () =>
      this.#look().catch((error) => {
        this.isOld = true;
        throw error;
      }),
    );
  }

  #setOld(isOld) {
    clearTimeout(this.#lateness);
    [this.isOld, this.#lateness] = [isOld, null];
    this.#emit("state");
  }

  async #look() {
    const { rules, selected, passages } = this;
    const [revision, drafts] = [rules.revision, rules.runnable()];
    const request = { ...this.#withinLimit(passages.current), now: now(), selected: selected.id, drafts };
    const answer = await ask("look", request);
    if (answer.problems) {
      const stillHold = revision === rules.revision || answer.problems.some(({ code }) => code === "limit");
      if (stillHold) rules.reject(drafts, answer.problems);
      this.#emit("draft");
      return this.#errands.hasNext || this.#refresh(0);
    }
    rules.accept(drafts);
    const isLatest = !this.#errands.hasNext;
    const next = isLatest ? this.#followed(answer) : selected;
    if (next !== selected) return this.select(next, true);
    if (!isLatest && this.isOld) return;
    this.result = { ...answer, request, selected };
    this.#setOld(false);
    this.#emit("result");
    if (!isLatest) this.#lateness = setTimeout(() => this.#setOld(true), LATE);
    else if (selected.isDraft && !selected.isStopped && selected.report?.revision !== revision) {
      this.#errands.schedule(PAUSES.check, () => this.#check(selected));
    }
  }

  #withinLimit(passage) {
    for (const [field, text] of Object.entries(passage)) {
      const [length, limit] = [[...text].length, this.setup.max_chars];
      if (length <= limit) continue;
      const most = limit.toLocaleString("en");
      throw new Error(`The ${field} has ${counted(length, "character")}, and the playground takes at most ${most}.`);
    }
    return passage;
  }

  #followed(answer) {
    if (!this.#follows || outcomeOf(this.selected, answer).holds) return this.selected;
    const outcomes = this.rules.of(this.selected.pack).map((rule) => ({ rule, ...outcomeOf(rule, answer) }));
    const [best] = outcomes.filter(({ holds }) => holds).toSorted((a, b) => b.strength - a.strength);
    return best?.rule ?? this.selected;
  }

  async #check(rule) {
    const [version, revision] = [rule.typed, this.rules.revision];
    const { html, ...found } = await ask("check", { selected: rule.id, drafts: this.rules.runnable(rule) });
    if (revision !== this.rules.revision) return;
    rule.html = html;
    rule.report = { ...(rule.isRejected ? rule.report : { version, ...found }), revision };
    this.#emit("draft");
  }

  #emit(type) {
    this.dispatchEvent(new Event(type));
  }
}
