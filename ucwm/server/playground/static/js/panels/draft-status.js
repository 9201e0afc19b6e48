// How the selected draft stands, and what is wrong with it.

import { $, counted, fill, h } from "../dom.js";

export function draftStatusPanel(session, goTo) {
  function status(rule) {
    const { problems = [], examples, version } = rule.report ?? {};
    const errors = problems.filter(({ severity }) => severity === "error").length;
    if (!session.setup.drafts) return ["", "Editing is off on this server. Start it with --drafts to allow it."];
    if (!rule.isDraft) return ["", "Edit this rule to try a change. The server's copy stays as it is."];
    if (rule.isRejected) {
      const standIn = rule.accepted ? "its last working version" : rule.original ? "the original" : "no version";
      return ["error", `This draft does not run, so the results use ${standIn}.`];
    }
    if (version !== rule.typed) return ["working", "Checking the draft…"];
    if (errors) return ["warning", `This draft runs, but its checks found ${counted(errors, "error")}.`];
    return ["passed", `This draft runs, and passes its ${counted(examples, "example")}.`];
  }

  function entry(problem) {
    const { severity, message, help, file, line } = problem;
    return h(
      `li.${severity}`,
      {},
      h(
        "button",
        { onclick: () => goTo(problem) },
        h("span", {}, withCode(message), help && h("small", {}, withCode(help))),
        file && h("span.place", {}, `${file.split("/").at(-1)}:${line}`),
      ),
    );
  }

  function draw() {
    const rule = session.selected;
    const [state, sentence] = status(rule);
    $("draft-status").className = state;
    fill(
      $("draft-status"),
      h("span", {}, sentence, !session.rules.areSaved && " This browser cannot keep it, so download it."),
      rule.isRejected && h("button.chip", { onclick: () => session.retry() }, "Try again"),
    );
    fill($("problems"), rule.report?.problems.map(entry));
  }

  session.on("select draft", draw);
}

const withCode = (text) => text.split("`").map((part, index) => (index % 2 ? h("code", {}, part) : part));
