// Giving a draft another name, wherever that name is written.

const escaped = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
const asRelation = (name) => name.replaceAll("-", "_");
const READERS = { gates: "signal", classify: "(?:classified|label_evidence)" };

/** The version, with each whole word in `pairs` replaced. */
function withWords(version, pairs) {
  const pattern = (word) => new RegExp(`(?<![\\p{L}\\p{N}_])${escaped(word)}(?![\\p{L}\\p{N}_])`, "gu");
  const rewrite = (text) => pairs.reduce((written, [old, fresh]) => written.replace(pattern(old), fresh), text);
  const { datalog, translation, keywords } = version;
  return { ...version, datalog: rewrite(datalog), translation: rewrite(translation), keywords: rewrite(keywords) };
}

/** The classes, table and relation that are named after a rule. */
function namesakes({ pack, name: old, keywords }, fresh) {
  const classes = ["_term", `_${pack}_term`].map((end) => [old + end, fresh + end]);
  const cues = ["_cue", "_cues"].map((end) => [asRelation(old) + end, asRelation(fresh) + end]);
  const found = pack === "extract" ? [[`found_${asRelation(old)}`, `found_${asRelation(fresh)}`]] : [];
  return [...[...classes, ...cues].filter(([word]) => keywords.includes(word)), ...found];
}

/** `draft` under the name `fresh`. */
export function renamed(draft, fresh) {
  const { datalog, translation, ...rest } = withWords(draft, namesakes(draft, fresh));
  return {
    ...rest,
    name: fresh,
    datalog: datalog.replace(/^[ \t]*#[ \t]*@replaces\b.*\n?/gim, ""),
    translation: translation.replace(new RegExp(`^(#[ \\t]+\`?)${escaped(draft.name)}`, "m"), `$1${fresh}`),
  };
}

/** `reader`, once `draft` has the name `fresh`. */
export function redirected(reader, draft, fresh) {
  const version = withWords(reader, namesakes(draft, fresh));
  if (!READERS[draft.pack]) return version;
  const named = new RegExp(`(${READERS[draft.pack]}\\s*\\[\\s*['"])${escaped(draft.name)}(?=['"])`, "g");
  return { ...version, datalog: version.datalog.replace(named, `$1${fresh}`) };
}
