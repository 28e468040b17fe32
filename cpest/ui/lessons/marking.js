/** Whether an answer is right, and what to tell the student. An answer is the text that was typed or chosen. */

import { number } from "../live/wording.js";

/** @import { NumberQuestion, Question } from "./spec.js" */

/**
 * The number in a typed answer, which may have a decimal comma, and the question's unit after it.
 * @param {NumberQuestion} question
 * @param {string} given
 */
export function numberIn({ unit }, given) {
  const text = given.replace(unit, "").trim();
  if (/^[1-9]\d{0,2}(,\d{3})+$/.test(text)) {
    return Number(text.replaceAll(",", "")); // As the lessons write a thousand.
  }
  return text === "" ? NaN : Number(text.replace(",", "."));
}

/**
 * Why something cannot be taken as an answer; "" if it can.
 * @param {Question} question
 * @param {string} given
 */
export function refusal(question, given) {
  if (question.kind === "ChoiceQuestion") {
    return given === "" ? "Choose an answer first." : "";
  }
  const [low, high] = question.limits;
  const value = numberIn(question, given);
  if (!(value >= low && value <= high)) {
    return `Type a number from ${number(low)} to ${number(high)}.`;
  }
  if (question.unit === "%" && value > 0 && value < 1 && !given.includes("%")) {
    return `This asks for a percentage. Type ${number(100 * value)}, or ${value}% if you do mean so little.`;
  }
  return "";
}

/**
 * @param {Question} question
 * @param {string} given
 */
export function isRight(question, given) {
  if (question.kind === "ChoiceQuestion") {
    return given === rightAnswer(question);
  }
  return Math.abs(numberIn(question, given) - question.answer) <= question.tolerance + 1e-9;
}

/** @param {Question} question */
export function rightAnswer(question) {
  if (question.kind === "ChoiceQuestion") {
    return question.options.filter(([, whyNot]) => whyNot === null)[0][0];
  }
  return number(question.answer, 3) + question.unit;
}

/**
 * An answer as it is shown back, and handed in.
 * @param {Question} question
 * @param {string} given
 */
export function tidied(question, given) {
  return question.kind === "ChoiceQuestion" ? given : numberIn(question, given) + question.unit;
}

/**
 * What is wrong with a wrong answer, without giving the right one away.
 * @param {Question} question
 * @param {string} given
 */
export function objection(question, given) {
  if (question.kind === "ChoiceQuestion") {
    return `Not quite. ${new Map(question.options).get(given) ?? ""}`.trim();
  }
  return `${numberIn(question, given) > question.answer ? "Too high." : "Too low."} ${question.hint}`.trim();
}
