/** The form that saves a student's answers. */

import { element, saveFile } from "../live/dom.js";

/** @import { Answers } from "./answers.js" */
/** @import { Entry } from "./spec.js" */

/**
 * @param {Entry[]} contents
 * @param {Answers} answers
 * @param {() => void} onClear
 */
export function handInForm(contents, answers, onClear) {
  const name = element("input", { type: "text", required: true, pattern: ".*\\S.*", autocomplete: "name" });

  /** @param {Event} event */
  function save(event) {
    event.preventDefault();
    const student = name.value.trim();
    saveFile(`cpest-answers-${student.replace(/[^\p{L}\p{N}]+/gu, "-")}.txt`, answers.report(contents, student));
  }

  function clear() {
    if (confirm("Clear all your guesses and answers from this browser?")) {
      answers.clear();
      onClear();
    }
  }

  const keeping = answers.kept
    ? "Your answers stay in this browser. Save them as a file to hand in."
    : "This browser does not keep your answers. Save them before you leave.";
  const form = element(
    "form",
    { onsubmit: save },
    element("p", { class: "cp-small" }, keeping),
    element("label", {}, "Your name", name),
    element(
      "div",
      { class: "cp-row" },
      element("button", { class: "cp-button" }, "Save my answers"),
      element("button", { type: "button", class: "cp-link", onclick: clear }, "Clear my answers"),
    ),
  );
  return element("details", { class: "cp-hand-in", open: !answers.kept }, element("summary", {}, "My answers"), form);
}
