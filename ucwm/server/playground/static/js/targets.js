// What a step of a proof is about: its words, and its place in a rule.

const CLAUSES = ["rule", "aggregate", "constant", "attempt"];

const hasClause = (step) => step.location && CLAUSES.includes(step.kind);

/** The name of a step's relation within its file. */
export const localName = (step) => step.relation?.split(".").at(-1);

/**
 * `path` runs from the root to the step. Gives {span, rule, datalog, clause, condition, name, tier}, where the two
 * ranges are of `datalog`: the version of `rule` that ran, which may be older than what is typed.
 */
export function targetOf(path, { rules, result }) {
  const [step, owner] = [path.at(-1), path.findLast(hasClause)];
  const rule = rules.at((step.location ?? owner?.location)?.file);
  if (!rule) return { span: step.span };
  const version = result.request.drafts.find((each) => rules.find(each) === rule) ?? rule.original;
  const datalog = version?.datalog ?? "";
  const clause = owner && rules.at(owner.location.file) === rule ? owner.location : null;
  const condition = step === owner ? null : (step.location ?? findFact(step, clause, datalog));
  const name = clause && localName(owner);
  const tier = name === "?" ? (owner.row?.[0] ?? Number(/^For ([\d.]+):/.exec(owner.english)?.[1])) : null;
  return { span: step.span, rule, datalog, clause, condition, name, tier };
}

/** A fact has no place of its own, but its clause often has just one condition that can have read it. */
function findFact(step, clause, datalog) {
  if (step.kind !== "fact" || !clause) return null;
  const written = [...datalog].slice(clause.start, clause.end).join("");
  const atoms = [...written.matchAll(/(?<!not +)\b(\w+)\[('[^']*')?[^\]]*\]/g)].filter(
    ([, name, key]) => name === localName(step) && (!key || step.datalog.startsWith(`${name}[${key}`)),
  );
  if (atoms.length !== 1) return null;
  const start = clause.start + [...written.slice(0, atoms[0].index)].length;
  return { start, end: start + [...atoms[0][0]].length };
}
