/** A lesson's guess and exercises on the screen. */

import { element, uniqueId } from "../live/dom.js";
import { number } from "../live/wording.js";
import { isRight, objection, refusal, tidied, valueOf } from "./marking.js";

/** @import { Attempts } from "./answers.js" */
/** @import { NumberQuestion, Question } from "./spec.js" */

/**
 * A form that asks a question, and passes on each answer that makes sense.
 * @param {Question} question
 * @param {string} action The label of its button.
 * @param {string} earlier An answer to show at the start.
 * @param {(given: string) => void} onAnswer
 */
export function questionForm(question, action, earlier, onAnswer) {
  const promptId = uniqueId();
  const prompt = element("p", { id: promptId, class: "cp-prompt" }, question.prompt);
  const complaint = element("p", { class: "cp-fault", "aria-live": "polite" });
  const row = element("div", { class: "cp-row" }, element("button", { class: "cp-button cp-primary" }, action));
  const form = element("form", { class: "cp-question" }, prompt, row, complaint);

  if (question.kind === "ChoiceQuestion") {
    const options = question.options.map(([value]) =>
      element(
        "label",
        {},
        element("input", { type: "radio", name: "answer", value, checked: value === earlier }),
        value,
      ),
    );
    prompt.after(element("div", { class: "cp-options", role: "radiogroup", "aria-labelledby": promptId }, ...options));
  } else {
    const box = element("input", {
      type: "text",
      name: "answer",
      value: earlier.replace(question.unit, ""),
      placeholder: question.limits.map((limit) => number(limit)).join(" to "),
      inputmode: "decimal",
      autocomplete: "off",
      "aria-labelledby": promptId,
    });
    row.prepend(element("span", {}, box, ` ${question.unit}`));
  }

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const given = String(new FormData(form).get("answer") ?? "");
    complaint.textContent = refusal(question, given);
    if (complaint.textContent === "") {
      onAnswer(tidied(question, given));
    } else if (question.kind === "NumberQuestion" && question.unit === "%") {
      form.querySelector("input")?.removeAttribute("inputmode"); // A phone's keypad for numbers has no % sign.
    }
  });
  return form;
}

/**
 * The guess and the answer as two marks on a line.
 * @param {NumberQuestion} question
 * @param {string} given
 */
function numberLine(question, given) {
  const [low, high] = question.limits;
  /** @type {(style: string, label: string, value: number) => HTMLElement} */
  const mark = (style, label, value) =>
    element("span", { class: style, style: `--at: ${(100 * (value - low)) / (high - low)}%` }, element("i", {}, label));
  return element(
    "div",
    { class: "cp-number-line", "aria-hidden": "true" },
    mark("cp-guessed", `You: ${given}`, valueOf(question, given)),
    mark(
      "cp-answer",
      `${question.called.replace(/^./, (first) => first.toUpperCase())}: ${question.rightAnswer}`,
      question.answer,
    ),
  );
}

/**
 * Show the answer against the guess.
 * @param {Question} question
 * @param {string} given
 * @param {() => void} onRedo
 */
export function guessOutcome(question, given, onRedo) {
  const answer = question.rightAnswer;
  const redo = element("button", { type: "button", class: "cp-link", onclick: onRedo }, "Guess again");
  /** @param {string} verdict */
  const explained = (verdict) => element("p", {}, element("b", {}, verdict), ` ${question.explanation} `, redo);
  const outcome = element("div", { class: "cp-outcome", tabindex: -1 });
  if (question.kind === "NumberQuestion") {
    const praise = isRight(question, given) ? "Well guessed. " : "";
    outcome.append(
      explained(`${praise}You guessed ${given}, and ${question.called} is ${answer}.`),
      numberLine(question, given),
    );
  } else if (isRight(question, given)) {
    outcome.append(explained(`Well guessed: “${answer}”.`));
  } else {
    const guessed = element("p", { class: "cp-own-line" }, `You guessed “${given}”. ${objection(question, given)}`);
    outcome.append(guessed, explained(`The answer is “${answer}”.`));
  }
  return outcome;
}

/**
 * An exercise, which is marked at once and can be tried until it is right or its answer has been shown.
 * @param {Question} question
 * @param {Attempts} attempts What the student has done so far.
 * @param {(change: (stored: Attempts) => void) => Attempts} record Changes what is stored, and returns the result.
 */
export function exerciseForm(question, attempts, record) {
  const feedback = element("div", { role: "status", tabindex: -1 });
  const form = questionForm(question, "Check", attempts.tries.at(-1) ?? "", (given) =>
    change((stored) => Object.assign(stored, { tries: [...stored.tries, given], right: isRight(question, given) })),
  );
  const giveUp = () => change((stored) => Object.assign(stored, { shown: true }));

  /** @param {(stored: Attempts) => void} action */
  function change(action) {
    attempts = record(action);
    showFeedback();
    if (attempts.right || attempts.shown) {
      feedback.focus(); // The control that had the focus is now disabled, or gone.
    }
  }

  function showFeedback() {
    const latest = attempts.tries.at(-1);
    if (attempts.right || attempts.shown) {
      const verdict = attempts.right ? "✓ Right" : "The answer";
      const exact = question.kind === "NumberQuestion" || attempts.shown ? `: ${question.rightAnswer}` : "";
      feedback.className = `cp-note ${attempts.right ? "cp-right" : "cp-info"}`;
      feedback.replaceChildren(`${verdict}${exact}. ${question.explanation}`);
      for (const control of form.elements) {
        control.toggleAttribute("disabled", true);
      }
    } else if (latest !== undefined) {
      const button = element("button", { type: "button", class: "cp-link", onclick: giveUp }, "Show the answer");
      feedback.className = "cp-note cp-warning";
      feedback.replaceChildren(`✗ ${objection(question, latest)} `, button);
    }
  }

  form.append(feedback);
  showFeedback();
  return form;
}
