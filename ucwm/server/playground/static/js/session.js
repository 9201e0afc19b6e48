// What the visitor is looking at, kept in step with the server. The panels read this, and listen to it:
//   "passage" the text or its context has changed
//   "select"  a rule is selected, or its files were replaced
//   "result"  there is a new `result`
//   "draft"   a draft was edited, or more is known of it
//   "state"   `isBusy`, `isOld` or `failure` may have changed

import { ask, download } from "./api.js";
import { counted } from "./dom.js";
import { Errands } from "./errands.js";
import { outcomeOf } from "./packs.js";
import { Passages } from "./passages.js";
import { freeName } from "./renaming.js";
import { Rules } from "./rules.js";
import { browser, tab } from "./storage.js";

const PAUSES = { text: 40, edit: 250, check: 400 }; // In milliseconds since the last key.
const LATE = 2000;
const TALL = 760; // In a lower window, the proof needs the tokens' room.

/** The visitor's own clock, by which an extractor reads "next Friday". */
const now = () => new Date(Date.now() - new Date().getTimezoneOffset() * 60_000).toISOString().slice(0, 16);

export class Session extends EventTarget {
  passages = new Passages();
  /** The server's answer, with the `request` and the `selected` rule that it is about. */
  result = null;
  /** Whether the result is about something else than the page shows, and the next is late or has failed. */
  isOld = false;
  /** The language, if it is not the server's; which tool is open beneath the text; and the pattern that is tried. */
  options = { language: null, tool: innerHeight < TALL ? null : "tokens", pattern: "", ...tab.recall("options", {}) };

  /** Until a rule is picked, the selection follows the text, to a rule of its pack that holds. */
  #follows = true;
  /** The selected rule's key. A draft of the server's rule takes that with it when it is renamed. */
  #key = null;
  #errands = new Errands(() => this.#emit("state"));
  #lateness = null;

  constructor(setup) {
    super();
    this.setup = setup;
    this.rules = new Rules(setup, browser);
    for (const type of ["storage", "pageshow", "focus"]) addEventListener(type, () => this.#catchUp());
    addEventListener("beforeunload", (event) => this.rules.drafts.areSaved || event.preventDefault());
    if (!setup.languages.includes(this.options.language)) this.options.language = null;
    const { id = {}, follows = true } = tab.recall("selection", {});
    this.#settleOn(this.rules.find(id) ?? this.rules.of("gates")[0], follows);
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

  change(text) {
    this.passages.change(text);
    this.#read();
  }

  choose(options) {
    tab.remember("options", Object.assign(this.options, options));
    if ("language" in options) this.rules.serve(this.setup); // What failed in one language may run in another.
    this.#refresh(PAUSES.text);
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
    const [before, rule] = [this.selected, this.rules.write({ ...this.selected.typed, [file]: text })];
    this.#settleOn(rule ?? before, false);
    this.#emit(rule === before ? "draft" : "select"); // Another tab may just have taken its name.
    this.#refresh(PAUSES.edit);
  }

  /** A draft that failed on one text, or on a busy machine, may run now. */
  retry() {
    Object.assign(this.selected, { failed: [], report: null });
    this.#emit("draft");
    this.#refresh(0);
  }

  async create(id) {
    const version = await ask("scaffold", id);
    this.select(this.rules.find(id) ?? this.rules.write(version)); // Another tab may have been quicker.
  }

  /** Drafts a rule that finds the pattern: an extractor if that captures anything. Gives its fault, if it has one. */
  async sketch() {
    const { pattern } = this.options;
    const pack = /[[{]/.test(pattern.replace(/"(?:[^"\\]|\\.)*"/g, "")) ? "extract" : "gates";
    const selected = { pack, name: freeName({ pack, name: "my_pattern" }, this.rules.all) };
    const { draft, problems } = await ask("sketch", { ...this.#drafted(), selected, pattern });
    if (draft) this.select(this.rules.find(selected) ?? this.rules.write(draft));
    return problems?.[0];
  }

  /** Saves what the page runs, once that is known to run. Gives the drafts that do not, which go with it as typed. */
  async download() {
    const rule = this.selected;
    while ((await this.#run({ ...this.#drafted(), selected: rule.id, text: "" })).problems);
    const { drafts, language } = this.#drafted();
    const unfinished = this.rules.all.filter(({ isRejected }) => isRejected).map(({ typed }) => typed);
    // A shipped rule goes as a draft, to start from. In another language, that would leave out some of its clauses.
    const isCopied = !rule.running && rule.listing?.shipped && !language && drafts.length < this.setup.max_drafts;
    const own = isCopied ? [rule.original] : [];
    await download({ selected: rule.id, drafts: [...drafts, ...own], language, unfinished });
    return unfinished;
  }

  rename(name) {
    this.select(this.rules.rename(this.selected, name));
  }

  discard() {
    this.rules.discard(this.selected);
    this.#reselect();
  }

  bringBack(draft) {
    this.select(this.rules.restore(draft));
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
    [this.selected, this.#key, this.#follows] = [rule, rule.key, follows];
    tab.remember("selection", { id: rule.id, follows });
  }

  #catchUp() {
    if (this.rules.catchUp()) this.#reselect();
  }

  #reselect() {
    const { rules, selected } = this;
    const same = rules.follow({ ...selected.id, key: this.#key });
    this.select(same ?? rules.of(selected.pack)[0] ?? rules.of("gates")[0], this.#follows);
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

  #drafted(checked) {
    return { drafts: this.rules.runnable(checked), language: this.options.language };
  }

  /** The server's answer. Its drafts are noted to work, or some are set aside. */
  async #run(request) {
    const { rules, rules: { revision } } = this;
    const answer = await ask("look", request);
    const isCurrent = revision === rules.revision;
    if (answer.problems) {
      if (isCurrent || answer.problems.some(({ code }) => code === "limit")) rules.reject(request.drafts, answer.problems);
      this.#emit("draft");
    } else if (!answer.has_other_rules) rules.accept(request.drafts);
    return answer;
  }

  /** The server has reloaded its rules, or was started again with others. */
  async #renew() {
    const setup = await ask("setup");
    if (setup.drafts !== this.setup.drafts) return location.reload();
    this.rules.serve((this.setup = setup));
    this.#reselect();
  }

  async #look() {
    const { selected, passages, rules: { revision }, options: { tool, pattern } } = this;
    const tools = { pattern: tool === "pattern" ? pattern : "", redacts: tool === "redaction" };
    const about = { now: now(), selected: selected.id, edition: this.setup.edition };
    const request = { ...this.#withinLimit(passages.current), ...about, ...tools, ...this.#drafted() };
    const answer = await this.#run(request);
    if (answer.has_other_rules) return this.#renew();
    if (answer.problems) return this.#errands.hasNext || this.#refresh(0);
    const isLatest = !this.#errands.hasNext;
    const next = isLatest ? this.#followed(answer) : selected;
    if (next !== selected) return this.select(next, true);
    if (!isLatest && this.isOld) return;
    this.result = { ...answer, request, selected };
    this.#setOld(false);
    this.#emit("result");
    if (!isLatest) this.#lateness = setTimeout(() => this.#setOld(true), LATE);
    else if (selected.isDraft && !selected.isStopped && !selected.isSurplus && selected.report?.revision !== revision) {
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
    const { html, ...found } = await ask("check", { selected: rule.id, ...this.#drafted(rule) });
    if (revision !== this.rules.revision) return;
    rule.draftHtml = html;
    rule.report = { ...(rule.isRejected && rule.report ? rule.report : { version, ...found }), revision };
    this.#emit("draft");
  }

  #emit(type) {
    this.dispatchEvent(new Event(type));
  }
}
