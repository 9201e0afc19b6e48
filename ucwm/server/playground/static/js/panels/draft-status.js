// How the selected draft stands, and what is wrong with it.

import { $, counted, fill, h, setText, withCode } from "../dom.js";
import { redraw } from "../focus.js";
import { FILES } from "../rule.js";

export function draftStatusPanel(session, goTo) {
  function status(rule) {
    const { problems = [], examples, revision } = rule.report ?? {};
    const errors = problems.filter(({ severity }) => severity === "error").length;
    if (!session.setup.drafts) return ["", "Editing is off on this server. Start it with --drafts to allow it."];
    if (!rule.isDraft) return ["", "Edit this rule to try a change. The server's copy stays as it is."];
    if (rule.isSurplus) return ["error", `Only ${session.setup.max_drafts} drafts run at once. Discard one to run this.`];
    if (rule.isRejected) {
      const standIn = rule.running ? "its last working version" : rule.original ? "the original" : "no version";
      return ["error", `This draft does not run, so the results use ${standIn}.`];
    }
    if (revision !== session.rules.revision) {
      return session.failure ? ["warning", "This draft could not be checked."] : ["working", "Checking the draft…"];
    }
    if (errors) return ["warning", `This draft runs, but its checks found ${counted(errors, "error")}.`];
    const passes = `This draft runs, and passes its ${counted(examples, "example")}`;
    if (problems.some(({ code }) => code === "harm")) return ["warning", `${passes}, but other rules fail theirs.`];
    if (problems.length) return ["warning", `${passes}, with ${counted(problems.length, "warning")}.`];
    return ["passed", `${passes}.`];
  }

  function entry(problem) {
    const { severity, message, help, file, line } = problem;
    const own = session.selected.fileOf(problem);
    const where = own ? FILES[own] : (problem.draft?.name ?? file?.replace(/.*\/|\.\w+$/g, ""));
    return h(
      `li.${severity}`,
      {},
      h(
        "button",
        { onclick: () => goTo(problem) },
        h("span", {}, withCode(message), help && h("small", {}, withCode(help))),
        file && h("span.place", {}, `${where}, line ${line}`),
      ),
    );
  }

  function drawStatus() {
    const rule = session.selected;
    const [state, sentence] = status(rule);
    $("draft-status").className = state;
    const unsaved = session.rules.drafts.areSaved ? "" : " This browser cannot keep it, so download it.";
    setText($("draft-status"), sentence + unsaved);
  }

  function draw() {
    const rule = session.selected;
    drawStatus();
    $("retry").hidden = !rule.isRejected || rule.isSurplus;
    redraw($("problems"), () => fill($("problems"), rule.report?.problems.map(entry)), { fallback: $("editor") });
  }

  $("retry").addEventListener("click", () => {
    $("editor").focus({ preventScroll: true });
    session.retry();
  });
  session.on("select draft", draw);
  session.on("state", drawStatus);
}
