// Giving a draft another name, wherever that name is written.

const MAX_STEM = 90;

const escaped = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
const asRelation = (name) => name.replaceAll("-", "_");
const STRING = String.raw`(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")`;
const READERS = { gates: "(?:signal|evidence)", classify: "(?:classified|label_evidence)" };

/** Names that differ only in case would be one file on many disks, and those that differ in - and _ one relation. */
export function isTaken({ pack, name }, rules) {
  const plain = (each) => asRelation(each).toLowerCase();
  return rules.some((rule) => rule.pack === pack && plain(rule.name) === plain(name));
}

/** `name`, with a number if one of `rules` has it. */
export function freeName({ pack, name }, rules) {
  let [free, number] = [name, 1];
  while (isTaken({ pack, name: free }, rules)) free = `${name.slice(0, MAX_STEM)}_${++number}`;
  return free;
}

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
  return { ...version, datalog: inAtoms(version.datalog, draft, fresh) };
}

/** An atom names a rule in its first column, or has a variable there, which its clause compares with names. */
function inAtoms(datalog, { pack, name }, fresh) {
  if (!READERS[pack]) return datalog;
  const [atom, quoted] = [`\\b${READERS[pack]}\\s*\\[\\s*`, new RegExp(`(['"])${escaped(name)}\\1`, "g")];
  const variables = [...datalog.matchAll(new RegExp(`${atom}(\\w+)`, "g"))].map(([, variable]) => variable);
  const tests = variables.flatMap((each) => [
    `\\b${each}\\s*(?:[!=]?=\\s*${STRING}|in\\s*\\[[^\\]]*\\])`,
    `${STRING}\\s*[!=]=\\s*${each}\\b`,
  ]);
  const places = new RegExp([atom + STRING, ...tests].join("|"), "g");
  return datalog.replace(places, (place) => place.replace(quoted, `$1${fresh}$1`));
}
