// The server's rules under the visitor's drafts, and which version of each runs.

import { Drafts } from "./drafts.js";
import { Rule, areAlike, isNamed, newKey } from "./rule.js";

export class Rules {
  all = [];
  /** Rises with each edit of any draft. One may read another, so what is known of each holds for one revision. */
  revision = 0;
  #setup;

  constructor(setup, shelf) {
    this.drafts = new Drafts(shelf);
    this.serve(setup);
  }

  of(pack) {
    return this.all.filter((rule) => rule.pack === pack);
  }

  find(id) {
    return this.all.find(isNamed(id));
  }

  /** What a rule has become, through renames, if it is still there. */
  follow({ key, pack, name }) {
    return this.all.find((rule) => rule.key === key) ?? this.find({ pack, name });
  }

  /** The rule whose Datalog an explanation calls `path`. */
  at(path) {
    const drafted = ({ pack, name }) => `draft/rules_cozo/${pack}/${name}.cozo`;
    return this.all.find((rule) => rule.listing?.file === path || drafted(rule) === path);
  }

  /** Takes up the rules that the server has now. */
  serve(setup) {
    this.#setup = setup;
    if (setup.drafts) this.drafts.catchUp();
    this.#arrange();
  }

  /** Takes up what other tabs have saved. Gives whether there was anything. */
  catchUp() {
    const state = () => JSON.stringify([this.drafts.live.map(({ typed }) => typed), this.drafts.discarded.length]);
    const before = state();
    if (this.#setup.drafts) this.drafts.catchUp();
    if (state() === before) return false;
    this.#arrange();
    return true;
  }

  /** Takes a new rule, or a new version of one. Like the other actions, it gives the rule as it then is. */
  write(version) {
    const { key = newKey(), original } = this.find(version) ?? {};
    if (areAlike(version, original)) this.drafts.forget(key);
    else this.drafts.write(key, version);
    return this.#arrange(key);
  }

  discard({ key }) {
    this.drafts.setDiscarded(key, true);
    this.#arrange();
  }

  restore({ key }) {
    this.drafts.setDiscarded(key, false);
    return this.#arrange(key);
  }

  /** A draft of one of the server's rules becomes a rule beside it, and so keeps no readers. */
  rename({ key, listing }, name) {
    this.drafts.rename(key, name, !listing);
    return this.#arrange(key);
  }

  /** What the page runs and a download holds. For a check, the rule `checked` goes as it is typed. */
  runnable(checked = null) {
    return this.all.map((rule) => (rule === checked ? rule.typed : rule.running)).filter(Boolean);
  }

  accept(versions) {
    for (const [rule, version] of this.#drafted(versions)) {
      this.drafts.noteWorking(rule.key, version);
      rule.draft = this.drafts.live.find(({ key }) => key === rule.key);
    }
  }

  /** Sets at least one of `versions` aside. A name may be unknown only because its own draft is at fault. */
  reject(versions, problems) {
    const sent = this.#drafted(versions);
    const named = (some) => sent.filter(([rule]) => some.some((problem) => rule.fileOf(problem)));
    const untried = (some) => some.filter(([rule, version]) => !areAlike(rule.draft.working, version));
    const causes = named(problems.filter(({ code }) => !code.startsWith("unknown-")));
    const suspects = [untried(causes), causes, named(problems), untried(sent), sent];
    for (const [rule, version] of suspects.find((some) => some.length) ?? []) {
      const own = problems.filter((problem) => !problem.draft || rule.fileOf(problem));
      if (!rule.hasFailed(rule.typed)) rule.report = { version, problems: own };
      rule.failed.push(version);
    }
  }

  /** Each version with its rule, but for those that were discarded while the server worked. */
  #drafted(versions) {
    return versions.map((version) => [this.find(version), version]).filter(([rule]) => rule?.isDraft);
  }

  /** Lays the drafts over the server's rules again, and gives the rule that has `wanted` as its key. */
  #arrange(wanted) {
    const [{ live, discarded }, { rules: listings, max_drafts: most }] = [this.drafts, this.#setup];
    const keys = new Set([...live, ...discarded].map(({ key }) => key));
    const added = live.map(({ typed }) => typed).filter((version) => !listings.some(isNamed(version)));
    this.all = [...listings, ...added].map((id) => {
      const rule = this.find(id) ?? new Rule(id);
      const draft = live.find(({ typed }) => isNamed(id)(typed)) ?? null;
      const key = draft?.key ?? (keys.has(rule.key) ? newKey() : rule.key); // A draft takes its key when it leaves.
      if (!draft || key !== rule.key) Object.assign(rule, { report: null, draftHtml: null, failed: [] });
      const listing = listings.find(isNamed(id)) ?? null;
      Object.assign(rule, { key, draft, listing, isSurplus: live.indexOf(draft) >= most });
      if (!rule.isStopped) rule.failed = [];
      return rule;
    });
    this.revision++;
    return this.all.find(({ key }) => key === wanted);
  }
}
