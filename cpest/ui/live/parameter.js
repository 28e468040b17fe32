/** A numeric parameter, as `parameter_spec` in Python describes it. */

import { number } from "./wording.js";

/**
 * @typedef {object} Parameter
 * @property {string} name Its name in the address.
 * @property {string} label Such as "r: right"; the part before the colon is its symbol.
 * @property {string} help
 * @property {number} default
 * @property {number} low
 * @property {number} high
 * @property {string} ends A round bracket leaves that end out of the range.
 * @property {number} step
 * @property {[number, number]} slider The part of the range that a slider offers.
 * @property {boolean} whole
 */

/** @param {Parameter} parameter */
export function symbol(parameter) {
  return parameter.label.split(":")[0];
}

/**
 * Why a parameter cannot take a typed value, as a sentence; or "" if it can.
 * @param {Parameter} parameter
 * @param {string} text
 */
export function fault(parameter, text) {
  const { low, high, ends } = parameter;
  const value = Number(text);
  if (text.trim() === "") {
    return `${symbol(parameter)} needs a number.`;
  }
  if (Number.isNaN(value)) {
    return `${symbol(parameter)} = '${text}' is not a number.`;
  }
  const start = `${symbol(parameter)} = ${text} must be`;
  if (ends[0] === "(" ? value <= low : value < low) {
    return `${start} ${ends[0] === "(" ? "above" : "at least"} ${number(low)}.`;
  }
  if (ends[1] === ")" ? value >= high : value > high) {
    return `${start} ${ends[1] === ")" ? "below" : "at most"} ${number(high)}.`;
  }
  if (parameter.whole && !Number.isInteger(value)) {
    return `${start} a whole number.`;
  }
  return "";
}

/**
 * Remove the rounding error of arithmetic on decimals: 0.1 + 0.2 becomes 0.3.
 * @param {number} value
 */
export function tidy(value) {
  return Number(value.toPrecision(14));
}
