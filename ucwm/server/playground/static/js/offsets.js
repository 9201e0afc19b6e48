// Ranges of text. The server counts code points, and JavaScript counts UTF-16 units.

/** The server's `ranges` of `text`, in units. */
export function toUnits(text, ranges) {
  const units = [0];
  for (const character of text) units.push(units.at(-1) + character.length);
  const unit = (offset) => units[offset] ?? text.length;
  return ranges.map((range) => ({ ...range, start: unit(range.start), end: unit(range.end) }));
}

/** How many units at the head and at the tail an edit left alone. */
export function difference(before, after) {
  const shorter = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < shorter && before[head] === after[head]) head++;
  while (tail < shorter - head && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  return { head, tail };
}

/** Where `ranges` of `before` lie in `after`, until the server catches up. One that the edit touched is dropped. */
export function carry(ranges, before, after) {
  if (before === after) return ranges;
  const { head, tail } = difference(before, after);
  const [edited, growth] = [before.length - tail, after.length - before.length];
  return ranges.flatMap(({ start, end, ...rest }) => {
    if (end <= head) return { start, end, ...rest };
    return start >= edited ? { start: start + growth, end: end + growth, ...rest } : [];
  });
}
