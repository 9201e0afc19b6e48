// The visitor's drafts, which all the browser's tabs share. No action here loses one.
//
// A draft is {key, typed, working, isDiscarded}, and never changes. Its `key` lasts through edits and renames. `typed`
// is its latest version, and `working` the last that ran, if any. Each action is saved in one write, or not at all.

import { freeName, redirected, renamed } from "./renaming.js";
import { areAlike, isNamed, newKey, versionOf } from "./rule.js";

const FORMAT = 2;
const MAX_DISCARDED = 50;

/** Format 1 was a bare list of versions. Every tab gives those the same keys. */
function migrated(stored) {
  if (!Array.isArray(stored)) return stored;
  return { format: FORMAT, drafts: stored.map((typed) => ({ key: `${typed.pack}/${typed.name}`, typed })) };
}

function draftOf({ key, typed, working, isDiscarded = false }) {
  return { key, typed: versionOf(typed), working: working ? versionOf(working) : null, isDiscarded };
}

const isSame = (one, other) => areAlike(one?.typed, other?.typed) && one?.isDiscarded === other?.isDiscarded;
const among = (drafts, key) => drafts.find((each) => each.key === key);

export class Drafts {
  /** Whether the browser has kept the latest action. */
  areSaved = true;
  #all = [];
  /** What was stored, when this tab last looked. */
  #seen = [];
  #shelf;

  constructor(shelf) {
    this.#shelf = shelf;
  }

  get live() {
    return this.#all.filter(({ isDiscarded }) => !isDiscarded);
  }

  /** The latest comes first. */
  get discarded() {
    return this.#all.filter(({ isDiscarded }) => isDiscarded).toReversed();
  }

  write(key, typed) {
    const draft = draftOf({ key, typed });
    if (!among(this.#all, key)) this.#all = [...this.#all, draft];
    this.#save(this.#all.map((each) => (each.key === key ? { ...draft, working: each.working } : each)));
  }

  /** It is saved with the next action. A tab that only watches must not write over one that is being typed in. */
  noteWorking(key, working) {
    this.#all = this.#all.map((each) => (each.key === key ? { ...each, working } : each));
  }

  /** For a draft that no longer differs from the server's rule. */
  forget(key) {
    this.#save(this.#all.filter((each) => each.key !== key));
  }

  setDiscarded(key, isDiscarded) {
    const draft = { ...among(this.#all, key), isDiscarded };
    const stale = this.discarded.slice(isDiscarded ? MAX_DISCARDED - 1 : Infinity);
    this.#save([...this.#all.filter((each) => each.key !== key && !stale.includes(each)), draft]);
  }

  /** With `hasReaders`, the other drafts are made to read it by its new name. */
  rename(key, name, hasReaders) {
    const { typed } = among(this.#all, key);
    const follow = (version) => (hasReaders ? redirected(version, typed, name) : version);
    this.#save(this.#all.map((each) => rewritten(each, each.key === key ? (own) => renamed(own, name) : follow)));
  }

  /** Takes up what other tabs, or earlier visits, have saved. Gives false if that is of a later release's format. */
  catchUp() {
    const { format, drafts } = migrated(this.#shelf.recall("drafts", []));
    if (format !== FORMAT) return false;
    const stored = drafts.map(draftOf);
    this.#all = withOwnNames(merged(this.#seen, this.#all, stored));
    this.#seen = stored;
    return true;
  }

  #save(all) {
    this.#all = all;
    // Where room is short, what is typed comes first.
    const lean = () => this.live.map((each) => ({ ...each, working: null }));
    this.areSaved = this.catchUp() && (this.#store(this.#all) || this.#store(lean()));
  }

  #store(all) {
    const drafts = all.map((each) => (areAlike(each.typed, each.working) ? { ...each, working: null } : each));
    const isStored = this.#shelf.remember("drafts", { format: FORMAT, drafts });
    if (isStored) this.#seen = drafts;
    return isStored;
  }
}

function rewritten(draft, rewrite) {
  return { ...draft, typed: rewrite(draft.typed), working: draft.working && rewrite(draft.working) };
}

/** The changes that each side has made since `seen`. Where both changed one draft, both versions are kept. */
function merged(seen, ours, theirs) {
  const keys = new Set([...ours, ...theirs].map(({ key }) => key));
  return [...keys].flatMap((key) => {
    const [before, own, other] = [seen, ours, theirs].map((drafts) => among(drafts, key));
    if (isSame(other, before) || isSame(other, own)) return own ?? [];
    if (isSame(own, before) || !own) return other ?? [];
    return other ? [own, { ...other, key: newKey() }] : own;
  });
}

/** Of two drafts with one name, as two tabs or a restored draft may bring, the later takes another. */
function withOwnNames(drafts) {
  const taken = drafts.filter(({ isDiscarded }) => !isDiscarded).map(({ typed }) => typed);
  return drafts.map((draft) => {
    if (draft.isDiscarded || taken.find(isNamed(draft.typed)) === draft.typed) return draft;
    const name = freeName(draft.typed, taken);
    taken.push({ pack: draft.typed.pack, name });
    return rewritten(draft, (version) => renamed(version, name));
  });
}
