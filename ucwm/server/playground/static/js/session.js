// What the visitor is looking at, kept in step with the server. The panels read this, and listen to it:
//   "select"  another rule is selected, or its files were replaced
//   "result"  there is a new `result`
//   "draft"   a draft was edited, or more is known of it
//   "busy"    work has begun or ended, perhaps in `failure`

import { ask } from "./api.js";
import { Rules } from "./rules.js";

const PAUSES = { text: 40, edit: 250, check: 400 }; // In milliseconds since the last key.

export class Session extends EventTarget {
  passage = { text: "", context: "" };
  /** The server's answer, with the `text`, `selected` rule and `drafts` that it is about. */
  result = null;
  failure = null;
  isBusy = true;

  /** Until a rule is picked, the selection follows: "gates" to a gate that fires, "screening" to the decider. */
  #follows = "gates";
  #timer;
  #isRunning = false;
  #isStale = false;

  constructor(setup) {
    super();
    this.setup = setup;
    this.rules = new Rules(setup);
    this.selected = this.rules.of("gates")[0];
  }

  on(types, listener) {
    for (const type of types.split(" ")) this.addEventListener(type, listener);
  }

  read(passage) {
    this.passage = passage;
    this.#schedule(PAUSES.text);
  }

  select(rule, follows = null) {
    [this.selected, this.#follows] = [rule, follows];
    this.#emit("select");
    this.#schedule(0);
  }

  edit(file, text) {
    this.#follows = null;
    this.rules.write({ ...this.selected.typed, [file]: text });
    this.#emit("draft");
    this.#schedule(PAUSES.edit);
  }

  /** A draft that failed on one text, or on a busy machine, may run now. */
  retry() {
    Object.assign(this.selected, { rejected: null, report: null });
    this.#emit("draft");
    this.#schedule(0);
  }

  async create(id) {
    this.select(this.rules.write(await ask("scaffold", id)));
  }

  discard() {
    this.rules.discard(this.selected);
    this.select(this.selected.original ? this.selected : this.rules.of(this.selected.pack)[0]);
  }

  fail(error) {
    this.failure = error.message;
    this.#emit("busy");
  }

  /** One request runs at a time, and whatever changes meanwhile goes into the next. */
  #schedule(pause, job = () => this.#look()) {
    clearTimeout(this.#timer);
    this.#isStale = this.isBusy = true;
    this.#emit("busy");
    this.#timer = setTimeout(() => {
      this.#timer = null;
      if (!this.#isRunning) this.#run(job);
    }, pause);
  }

  async #run(job) {
    [this.#isRunning, this.#isStale] = [true, false];
    try {
      await job();
      this.failure = null;
    } catch (error) {
      this.failure = error.message;
    }
    this.#isRunning = false;
    if (this.#isStale && !this.#timer) return this.#run(() => this.#look());
    this.isBusy = this.#isStale;
    this.#emit("busy");
  }

  async #look() {
    const [{ text, context }, selected, drafts] = [this.passage, this.selected, this.rules.runnable()];
    const answer = await ask("look", { text, context, selected: selected.id, drafts });
    if (answer.problems) {
      this.rules.reject(drafts, answer.problems);
      this.#emit("draft");
      this.#isStale = true;
      return;
    }
    this.rules.accept(drafts);
    const next = this.#isStale ? selected : this.#followed(answer);
    if (next !== selected) return this.select(next, this.#follows);
    this.result = { ...answer, text, selected, drafts };
    this.#emit("result");
    if (!this.#isStale && this.#needsCheck(selected)) this.#schedule(PAUSES.check, () => this.#check(selected));
  }

  #followed({ signals, screening }) {
    if (this.#follows === "screening") {
      return this.rules.find({ pack: "screening", name: screening.rule }) ?? this.selected;
    }
    if (!this.#follows || signals[this.selected.name]?.activated) return this.selected;
    const fired = Object.values(signals).filter((signal) => signal.activated);
    const [best] = fired.toSorted((a, b) => b.confidence - a.confidence);
    return best ? this.rules.find({ pack: "gates", name: best.gate_id }) : this.selected;
  }

  #needsCheck(rule) {
    if (!rule.isDraft || rule.report?.version !== rule.typed) return rule.isDraft;
    return !rule.report.isChecked && !rule.report.problems.some(({ code }) => code === "limit");
  }

  async #check(rule) {
    const version = rule.typed;
    const drafts = [...this.rules.runnable().filter((each) => this.rules.find(each) !== rule), version];
    const { html, ...found } = await ask("check", { selected: rule.id, drafts });
    if (rule.typed !== version) return;
    rule.html = html ?? rule.html;
    rule.report = { ...(rule.isRejected ? rule.report : { version, ...found }), isChecked: true };
    this.#emit("draft");
  }

  #emit(type) {
    this.dispatchEvent(new Event(type));
  }
}
