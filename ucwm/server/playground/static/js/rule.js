// One rule: the server's version of it, and the visitor's.

export const FILES = { datalog: "Datalog", translation: "English", keywords: "Keywords", table: "Cues" };

/** A version of a rule is an object that never changes: its pack, its name, and the text of each of FILES. */
export function versionOf({ pack, name, datalog, translation, keywords = "", table = "" }) {
  return { pack, name, datalog, translation, keywords, table };
}

export const areAlike = (one, other) => ["name", ...Object.keys(FILES)].every((part) => one?.[part] === other?.[part]);
export const isNamed = ({ pack, name }) => (other) => other.pack === pack && other.name === name;
export const newKey = () => Math.random().toString(36).slice(2);

export class Rule {
  /** That of its draft, or the one that a draft of it would get. Histories of edits go by it. */
  key = newKey();
  /** The server's, and a new rule has none. */
  listing = null;
  draft = null;
  /** Whether there are more drafts before it than the server runs at once. */
  isSurplus = false;
  /** The versions that are known not to run, with the other drafts as they are. */
  failed = [];
  /** What was last found in a version: {version, problems, examples}, and at which `revision` of the drafts. */
  report = null;
  /** A draft's English, once it is checked. */
  draftHtml = null;

  constructor({ pack, name }) {
    Object.assign(this, { pack, name });
  }

  get id() {
    return { pack: this.pack, name: this.name };
  }

  /** Its name in words, if it has one. */
  get title() {
    return this.listing?.title ?? this.name;
  }

  get html() {
    return this.draftHtml ?? this.listing?.html ?? "";
  }

  get original() {
    return this.listing && versionOf(this.listing);
  }

  get typed() {
    return this.draft?.typed ?? this.original;
  }

  get isDraft() {
    return this.draft !== null;
  }

  /** The version of its draft that runs, and so is downloaded: what is typed, or else the last that worked. */
  get running() {
    if (!this.draft || this.isSurplus) return null;
    return [this.draft.typed, this.draft.working].find((each) => each && !this.hasFailed(each)) ?? null;
  }

  get isRejected() {
    return this.isDraft && this.running !== this.typed;
  }

  /** Whether it passed a limit. That is slow to find out, so it is tried again only if it is edited, or on request. */
  get isStopped() {
    return this.hasFailed(this.typed) && Boolean(this.report?.problems.some(({ code }) => code === "limit"));
  }

  hasFailed(version) {
    return this.failed.some((each) => areAlike(each, version));
  }

  /** Which of its FILES a problem lies in, if any. */
  fileOf({ draft }) {
    return draft?.pack === this.pack && draft.name === this.name ? draft.file : null;
  }
}
