/** Whether an answer is right, and what to tell the student. An answer is the text that was typed or chosen. */

import { countIn, numberIn } from "../live/parameter.js";
import { number } from "../live/wording.js";

/** @import { NumberQuestion, Question } from "./spec.js" */

/** @param {NumberQuestion} question */
function asksForCount({ unit, limits: [, high] }) {
  return unit === "" && high > 1;
}

/**
 * The number in a typed answer, in the question's unit. A probability may be typed as 55% or 11/20.
 * @param {NumberQuestion} question
 * @param {string} given
 */
export function valueOf(question, given) {
  const [, high] = question.limits;
  return asksForCount(question) ? countIn(given, high) : numberIn(given, high, question.unit);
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
  const value = valueOf(question, given);
  if (Number.isNaN(value) && asksForCount(question) && given.includes("/")) {
    return "Type one number, and no fraction: this asks how many.";
  }
  if (!(value >= low && value <= high)) {
    return `Type a number from ${number(low)} to ${number(high)}.`;
  }
  if (question.unit === "%" && value > 0 && value <= 1 && !/[%/]/.test(given)) {
    return `This asks for a percentage. Type ${number(100 * value)}%, or ${value}% if you do mean so little.`;
  }
  return "";
}

/**
 * @param {Question} question
 * @param {string} given
 */
export function isRight(question, given) {
  if (question.kind === "ChoiceQuestion") {
    return given === question.rightAnswer;
  }
  return Math.abs(valueOf(question, given) - question.answer) <= question.tolerance + 1e-9;
}

/**
 * An answer as it is shown back, and handed in.
 * @param {Question} question
 * @param {string} given
 */
export function tidied(question, given) {
  if (question.kind === "ChoiceQuestion") {
    return given;
  }
  const value = valueOf(question, given);
  // With three places, a count would be read back as thousands.
  return Number(asksForCount(question) ? value.toFixed(2) : value.toPrecision(6)) + question.unit;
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
  return `${valueOf(question, given) > question.answer ? "Too high." : "Too low."} ${question.hint}`.trim();
}
