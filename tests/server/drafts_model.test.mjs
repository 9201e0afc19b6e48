// The page's model of drafts, with no browser. test_drafts_model.py puts the page's scripts beside this file.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { Passages } from "./passages.js";
import { freeName, isTaken, redirected } from "./renaming.js";
import { versionOf } from "./rule.js";
import { Rules } from "./rules.js";

const gate = (name, datalog) => versionOf({ pack: "gates", name, datalog, translation: "English" });
const SETUP = { drafts: true, max_drafts: 100, rules: [gate("is_math", "shipped"), gate("is_code", "shipped")] };
const readBy = ({ datalog }) => /evidence\['(\w+)'/.exec(datalog)?.[1];
const workIn = (text) => text.match(/work-\d+/g) ?? [];
const typedIn = (rules) => rules.drafts.live.map(({ typed }) => versionOf(typed));

/** The browser's storage, which takes nothing longer than `room`. */
class Shelf {
  room = Infinity;
  text = "null";
  recall = (_, fallback) => JSON.parse(this.text) ?? fallback;
  remember(_, value) {
    const fits = JSON.stringify(value).length <= this.room;
    if (fits) this.text = JSON.stringify(value);
    return fits;
  }
}

/** As the session does, with a server that refuses what says that it is broken. */
function settle(rules) {
  for (let round = 0; round < 200; round++) {
    const sent = rules.runnable();
    const broken = sent.filter(({ datalog }) => datalog.includes("broken"));
    if (!broken.length) return rules.accept(sent);
    rules.reject(sent, broken.map(({ pack, name }) => ({ code: "syntax", draft: { pack, name, file: "datalog" } })));
  }
  assert.fail("the drafts never settle");
}

function opened(shelf, setup = SETUP) {
  const rules = new Rules(setup, shelf);
  settle(rules);
  return rules;
}

function play(seed) {
  const random = (count) => (seed = (seed * 48271) % 2147483647) % count;
  const pick = (some) => some[random(some.length || 1)];
  const shelf = new Shelf();
  const tabs = [opened(shelf), opened(shelf)];
  const [work, discarded] = [new Set(), new Set()];
  const drafted = (rules) => pick(rules.all.filter(({ isDraft }) => isDraft));
  const name = (rules) => freeName({ pack: "gates", name: pick(["a", "b", "c"]) }, rules.all);
  let count = 0;

  function write(rules, name, before = "") {
    for (const each of workIn(before)) work.delete(each); // Typed over, which is the editor's to undo.
    work.add(`work-${++count}`);
    rules.write(gate(name, `work-${count} evidence['${pick(rules.all).name}'] ${random(3) ? "" : "broken"}`));
  }

  const actions = {
    create: (rules) => write(rules, name(rules)),
    edit(rules) {
      const rule = pick(rules.all);
      write(rules, rule.name, rule.typed.datalog);
    },
    rename(rules) {
      rules.catchUp();
      const [rule, fresh] = [drafted(rules), name(rules)];
      if (!rule) return;
      const { key, name: old, listing } = rule;
      const readers = listing ? [] : rules.all.filter((each) => each !== rule && readBy(each.typed) === old);
      assert.equal(rules.rename(rule, fresh).name, fresh);
      assert.equal(rules.follow({ key, pack: "gates", name: old }).name, fresh);
      for (const reader of readers) assert.equal(readBy(reader.typed), fresh);
    },
    discard(rules) {
      const rule = drafted(rules);
      for (const each of workIn(rule?.typed.datalog ?? "")) discarded.add(each);
      if (rule) rules.discard(rule);
    },
    restore(rules) {
      const draft = pick(rules.drafts.discarded);
      if (draft) assert.deepEqual(workIn(rules.restore(draft).typed.datalog), workIn(draft.typed.datalog));
    },
    catchUp: (rules) => rules.catchUp(),
    fill: () => (shelf.room = random(3) ? Infinity : shelf.text.length),
    reload(rules) {
      if (!rules.drafts.areSaved) return; // The page asks before it leaves.
      rules.catchUp();
      const fresh = (tabs[tabs.indexOf(rules)] = opened(shelf));
      assert.deepEqual(new Set(typedIn(fresh).map(JSON.stringify)), new Set(typedIn(rules).map(JSON.stringify)));
    },
  };

  let wasFull = false;
  for (let step = 0; step < 60; step++) {
    const [action, act] = pick([...Object.entries(actions), ["edit", actions.edit]]);
    act(pick(tabs));
    wasFull ||= shelf.room < Infinity;
    for (const rules of tabs) {
      settle(rules);
      const names = rules.all.map((rule) => rule.name);
      assert.equal(new Set(names).size, names.length);
      assert.equal(rules.all.filter(({ isDraft }) => isDraft).length, rules.drafts.live.length);
      for (const rule of rules.all) assert.equal(rule.isRejected, rule.typed.datalog.includes("broken"));
    }
    const unsaved = tabs.filter(({ drafts }) => !drafts.areSaved);
    const holders = [opened(shelf), ...unsaved].flatMap(({ drafts }) => [...drafts.live, ...drafts.discarded]);
    const kept = holders.flatMap(({ typed }) => workIn(typed.datalog));
    const lost = [...work].filter((each) => !kept.includes(each) && !(wasFull && discarded.has(each)));
    assert.deepEqual(lost, [], `step ${step}, ${action}`);
  }
}

test("no sequence of actions in two tabs loses work, or leaves a broken draft running", async (t) => {
  for (let seed = 1; seed <= 60; seed++) await t.test(`seed ${seed}`, () => play(seed * 7919));
});

test("a broken draft has its last working version after a reload and a rename", () => {
  const shelf = new Shelf();
  const rules = opened(shelf);
  rules.write(gate("a", "good"));
  settle(rules);
  rules.rename(rules.write(gate("a", "broken")), "b");
  assert.deepEqual(opened(shelf).runnable(), [gate("b", "good")]);
});

test("a reused name has a key of its own, and so its own history", () => {
  const rules = opened(new Shelf());
  for (const name of ["a", "is_math"]) {
    const { key } = rules.write(gate(name, "first"));
    assert.equal(rules.rename(rules.find(gate(name)), `${name}_too`).key, key);
    assert.notEqual(rules.write(gate(name, "second")).key, key);
  }
});

test("with storage full, a rename leaves the saved draft as it was", () => {
  const shelf = new Shelf();
  const rules = opened(shelf);
  const rule = rules.write(gate("a", "good"));
  shelf.room = shelf.text.length;
  rules.rename(rule, "a_longer_name");
  assert.deepEqual([rules.drafts.areSaved, typedIn(opened(shelf))], [false, [gate("a", "good")]]);
});

test("drafts of the first format open, and those of a later one are not written over", () => {
  const shelf = new Shelf();
  shelf.text = readFileSync(new URL("drafts.json", import.meta.url), "utf8");
  const saved = JSON.parse(shelf.text);
  opened(shelf).write(gate("a", "new"));
  assert.deepEqual(opened(shelf).runnable(), [...saved, gate("a", "new")]);
  const later = (shelf.text = '{"format":3}');
  opened(shelf).write(gate("a", "new"));
  assert.equal(shelf.text, later);
});

test("drafts past the limit are kept, and run once there is room", () => {
  const rules = opened(new Shelf(), { ...SETUP, max_drafts: 2 });
  const [first, , last] = ["a", "b", "c"].map((name) => rules.write(gate(name, "good")));
  assert.deepEqual([rules.runnable().length, last.isRejected], [2, true]);
  rules.discard(first);
  assert.deepEqual(rules.runnable().map(({ name }) => name), ["b", "c"]);
});

test("a rename reaches each way of reading a rule, and no word of a text", () => {
  const reading = (name) => `signal[ "${name}", c], evidence[g, f, t], g in ['x', '${name}'], g != '${name}', word['a', f, t]`;
  assert.equal(redirected(gate("r", reading("a")), gate("a", ""), "b").datalog, reading("b"));
  const extractor = { ...gate("a", ""), pack: "extract" };
  assert.equal(redirected(gate("r", "match['a {found_a}']"), extractor, "b").datalog, "match['a {found_b}']");
  assert.ok(isTaken(gate("Ticket-type"), [gate("ticket_type")]));
});

test("changes to an example can be undone, and push out nothing that was typed", () => {
  const passages = new Passages();
  passages.type({ text: "mine", context: "" });
  passages.replace({ text: "0", context: "" });
  for (let change = 1; change <= 15; change++) passages.change(String(change));
  passages.restore();
  assert.deepEqual([passages.current.text, passages.isChanged], ["14", true]);
  passages.replace({ text: "another example", context: "" });
  passages.restore();
  assert.equal(passages.current.text, "mine");
});
