// One rule: the server's version of it, and the visitor's.

export const FILES = { datalog: "Datalog", translation: "English", keywords: "Keywords", table: "Cues" };

/** A version of a rule is an object that never changes: its pack, its name, and the text of each of FILES. */
export function versionOf({ pack, name, datalog, translation, keywords = "", table = "" }) {
  return { pack, name, datalog, translation, keywords, table };
}

export const areAlike = (one, other) => Object.keys(FILES).every((file) => one?.[file] === other?.[file]);

/** While the `typed` version is `rejected`, the last one that was `accepted` runs in its place. */
export class Rule {
  accepted = null;
  rejected = null;
  /** What was last found in a version: {version, problems, examples}, and at which `revision` of the drafts. */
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

  /** Its name in words, if it has one. */
  get title() {
    return this.listing?.title ?? this.name;
  }

  get isDraft() {
    return this.typed !== this.original;
  }

  get isRejected() {
    return this.typed === this.rejected;
  }

  /** Whether it passed a limit. That is slow to find out, so it is tried again only if it is edited, or on request. */
  get isStopped() {
    return this.isRejected && this.report.problems.some(({ code }) => code === "limit");
  }

  /** Which of its FILES a problem lies in, if any. */
  fileOf({ draft }) {
    return draft?.pack === this.pack && draft.name === this.name ? draft.file : null;
  }
}
