// The server's rules, and the visitor's drafts of them, which all the browser's tabs share.

import { redirected, renamed } from "./renaming.js";
import { Rule, areAlike, versionOf } from "./rule.js";
import { browser } from "./storage.js";

const isNamed = ({ pack, name }) => (other) => other.pack === pack && other.name === name;

export class Rules {
  /** Whether the browser has kept the latest edit. */
  areSaved = true;
  /** Rises with each edit of any draft. One may read another, so what is known of each holds for one revision. */
  revision = 0;
  /** The saved drafts, as this tab last saw them. */
  #saved = [];

  constructor(setup) {
    this.all = setup.rules.map((listing) => new Rule(versionOf(listing), listing));
  }

  of(pack) {
    return this.all.filter((rule) => rule.pack === pack);
  }

  find(id) {
    return this.all.find(isNamed(id));
  }

  /** The rule whose Datalog an explanation calls `path`. */
  at(path) {
    const drafted = ({ pack, name }) => `draft/rules_cozo/${pack}/${name}.cozo`;
    return this.all.find((rule) => rule.listing?.file === path || drafted(rule) === path);
  }

  /** Takes up what other tabs, or earlier visits, have saved. Gives whether there was anything. */
  catchUp() {
    const [before, revision] = [this.#saved, this.revision];
    this.#saved = browser.recall("drafts", []).map(versionOf);
    for (const version of this.#saved) if (!areAlike(version, before.find(isNamed(version)))) this.#put(version);
    for (const version of before) if (!this.#saved.some(isNamed(version))) this.#drop(this.find(version));
    return this.revision !== revision;
  }

  /** Takes a new rule, or a new version of one. */
  write(version) {
    const rule = this.#put(version);
    this.#save(rule);
    return rule;
  }

  discard(rule) {
    this.#drop(rule);
    this.#save(rule);
  }

  /** A draft of one of the server's rules becomes a rule beside it, and so keeps no readers. */
  rename(rule, name) {
    const draft = rule.typed;
    const fresh = this.write(renamed(draft, name));
    this.discard(rule);
    for (const other of rule.original ? [] : this.all.filter((each) => each.isDraft && each !== fresh)) {
      this.write(redirected(other.typed, draft, name));
    }
    return fresh;
  }

  /** The best version of each draft that is not known to fail, but for `typed`, which goes as it is. */
  runnable(typed = null) {
    const drafted = this.all.filter((rule) => rule.isDraft);
    return drafted.map((rule) => (rule.isRejected && rule !== typed ? rule.accepted : rule.typed)).filter(Boolean);
  }

  accept(versions) {
    for (const [rule, version] of this.#drafted(versions)) rule.accepted = version;
  }

  /** Sets at least one of `versions` aside. A name may be unknown only because its own draft is at fault. */
  reject(versions, problems) {
    const sent = this.#drafted(versions);
    const named = (some) => sent.filter(([rule]) => some.some((problem) => rule.fileOf(problem)));
    const causes = problems.filter(({ code }) => !code.startsWith("unknown-"));
    const untried = sent.filter(([rule, version]) => rule.accepted !== version);
    for (const [rule, version] of [named(causes), named(problems), untried, sent].find((some) => some.length) ?? []) {
      const wasStandingIn = rule.isRejected && version !== rule.typed;
      const own = problems.filter((problem) => !problem.draft || rule.fileOf(problem));
      if (rule.accepted === version) rule.accepted = null;
      if (!wasStandingIn) Object.assign(rule, { rejected: version, report: { version, problems: own } });
    }
  }

  /** Each version with its rule, but for those that were discarded while the server worked. */
  #drafted(versions) {
    return versions.map((version) => [this.find(version), version]).filter(([rule]) => rule?.isDraft);
  }

  #put(version) {
    if (!this.find(version)) this.all.push(new Rule(version));
    const rule = this.find(version);
    if (areAlike(version, rule.original)) Object.assign(rule, new Rule(rule.original, rule.listing));
    else if (!areAlike(version, rule.typed)) rule.typed = version;
    this.#revise();
    return rule;
  }

  #drop(rule) {
    if (rule?.original) this.#put(rule.original);
    else this.all = this.all.filter((each) => each !== rule);
    this.#revise();
  }

  #revise() {
    this.revision++;
    for (const rule of this.all) if (!rule.isStopped) rule.rejected = null;
  }

  /** Touches only this rule's entry, since another tab may just have saved others. */
  #save(rule) {
    const own = rule.isDraft && this.all.includes(rule) ? [rule.typed] : [];
    const withOwn = (versions) => [...versions.filter((each) => !isNamed(rule)(each)), ...own];
    this.areSaved = browser.remember("drafts", withOwn(browser.recall("drafts", [])));
    if (this.areSaved) this.#saved = withOwn(this.#saved);
  }
}
