// The server's rules, and the visitor's drafts of them.

import { recall, remember } from "./storage.js";

const FOLDERS = { datalog: "rules_cozo", translation: "translations" };
const FILES = { cozo: "datalog", md: "translation", toml: "keywords" };

/**
 * A version of a rule is an object that never changes: {pack, name, datalog, translation, keywords}.
 * While the `typed` version is `rejected`, the last one that was `accepted` runs in its place.
 */
class Rule {
  accepted = null;
  rejected = null;
  /** What was last found in a version: {version, problems, examples}. */
  report = null;

  /** `listing` is the server's, and a new rule has none. */
  constructor(version, listing) {
    Object.assign(this, { pack: version.pack, name: version.name, typed: version, listing });
    this.original = listing ? version : null;
    this.html = listing?.html ?? "";
  }

  get id() {
    return { pack: this.pack, name: this.name };
  }

  get isDraft() {
    return this.typed !== this.original;
  }

  get isRejected() {
    return this.typed === this.rejected;
  }

  /** Which of its drafted files a path is, if any: "datalog", "translation" or "keywords". */
  fileAt(path) {
    const [, folder, name, extension] = /^draft\/(.*)\/(.*)\.(\w+)$/.exec(path ?? "") ?? [];
    const file = FILES[extension];
    const isOwn = name === this.name && (file === "keywords" || folder === `${FOLDERS[file]}/${this.pack}`);
    return isOwn ? file : null;
  }
}

export class Rules {
  /** Whether the browser has kept the latest edit. */
  areSaved = true;

  constructor(setup) {
    const order = [...setup.gates, ...setup.screening];
    this.all = setup.rules
      .toSorted((a, b) => order.indexOf(a.name) - order.indexOf(b.name))
      .map((listing) => {
        const { pack, name, datalog, translation, keywords } = listing;
        return new Rule({ pack, name, datalog, translation, keywords }, listing);
      });
    for (const version of setup.drafts ? recall("drafts", []) : []) this.#put(version);
  }

  of(pack) {
    return this.all.filter((rule) => rule.pack === pack);
  }

  find({ pack, name }) {
    return this.of(pack).find((rule) => rule.name === name);
  }

  /** The rule whose Datalog an explanation calls `path`. */
  at(path) {
    return this.all.find((rule) => rule.listing?.file === path || rule.fileAt(path) === "datalog");
  }

  /** Takes a new rule, or a new version of one. */
  write(version) {
    const rule = this.#put(version);
    this.#save(rule);
    return rule;
  }

  discard(rule) {
    if (rule.original) this.#put(rule.original);
    else this.all = this.all.filter((each) => each !== rule);
    this.#save(rule);
  }

  /** The best version of each draft that is not known to fail. */
  runnable() {
    const drafted = this.all.filter((rule) => rule.isDraft);
    return drafted.map((rule) => (rule.isRejected ? rule.accepted : rule.typed)).filter(Boolean);
  }

  accept(versions) {
    for (const [rule, version] of this.#drafted(versions)) rule.accepted = version;
  }

  /** Sets at least one of `versions` aside: those that the problems name, or else the newest, or else all. */
  reject(versions, problems) {
    const sent = this.#drafted(versions);
    const named = sent.filter(([rule]) => problems.some(({ file }) => rule.fileAt(file)));
    const untried = sent.filter(([rule, version]) => rule.accepted !== version);
    for (const [rule, version] of [named, untried, sent].find((some) => some.length) ?? []) {
      const wasStandingIn = rule.isRejected && version !== rule.typed;
      if (rule.accepted === version) rule.accepted = null;
      if (!wasStandingIn) Object.assign(rule, { rejected: version, report: { version, problems } });
    }
  }

  /** Each version with its rule, but for those that were discarded while the server worked. */
  #drafted(versions) {
    return versions.map((version) => [this.find(version), version]).filter(([rule]) => rule?.isDraft);
  }

  #put(version) {
    if (!this.find(version)) this.all.push(new Rule(version));
    const rule = this.find(version);
    const isUnchanged = Object.values(FILES).every((file) => version[file] === rule.original?.[file]);
    if (!isUnchanged) return Object.assign(rule, { typed: version });
    return Object.assign(rule, new Rule(rule.original, rule.listing));
  }

  /** Touches only this rule's entry, since another tab may have saved others. */
  #save(rule) {
    const others = recall("drafts", []).filter(({ pack, name }) => pack !== rule.pack || name !== rule.name);
    this.areSaved = remember("drafts", rule.isDraft && this.all.includes(rule) ? [...others, rule.typed] : others);
  }
}
