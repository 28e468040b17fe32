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
 * @property {string} [unit] "%" for a percentage.
 */

/** @param {Parameter} parameter */
export function symbol(parameter) {
  return parameter.label.split(":")[0];
}

/**
 * The number that someone typed, or NaN. It may have a decimal comma, or be a fraction such as 11/20.
 * @param {string} typed
 * @param {number} most The greatest value that makes sense. Up to it, 1,000 is a thousand, as cpest writes one.
 * @param {string} unit "%" where a percentage is asked for. That, or any number that cannot pass 1, may be typed as 55%.
 * @returns {number}
 */
export function numberIn(typed, most, unit = "") {
  const certainty = unit === "%" ? 100 : 1;
  const text = typed.trim().replace("−", "-");
  const parts = text.split("/");
  if (parts.length === 2) {
    return tidy((certainty * numberIn(parts[0], Infinity)) / numberIn(parts[1], Infinity));
  }
  if ((unit === "%" || most <= 1) && text.endsWith("%")) {
    return tidy((certainty * numberIn(text.slice(0, -1), 100)) / 100);
  }
  const grouped = Number(text.replace(/[,\s]/g, ""));
  if (/^[1-9]\d{0,2}([,\s]\d{3})+(\.\d+)?$/.test(text) && grouped <= most) {
    return grouped;
  }
  return text === "" ? NaN : Number(text.replace(",", "."));
}

/**
 * The count that someone typed, or NaN. Here 1.000 is a thousand too, and a fraction is no share: only "out of
 * the most that there can be" is understood, as in 80/100.
 * @param {string} typed
 * @param {number} most
 * @returns {number}
 */
export function countIn(typed, most) {
  const text = typed.trim();
  const [count, outOf, ...more] = text.split("/");
  if (outOf !== undefined) {
    return more.length === 0 && Number(outOf) === most ? countIn(count, most) : NaN;
  }
  const grouped = Number(text.replace(/[.,]/g, ""));
  if (/^[1-9]\d{0,2}([.,])\d{3}(\1\d{3})*$/.test(text) && (grouped <= most || text.endsWith("000"))) {
    return grouped;
  }
  return numberIn(text, most);
}

/**
 * Whether a parameter counts things, as one does whose steps are whole.
 * @param {Parameter} parameter
 */
export function isCount({ step, unit }) {
  return step >= 1 && !unit;
}

/**
 * Why a parameter cannot take a text, as a sentence; or "" if it can.
 * @param {Parameter} parameter
 * @param {string} text
 * @param {number} value What the text means.
 */
export function fault(parameter, text, value = Number(text)) {
  const { low, high, ends } = parameter;
  if (text.trim() === "") {
    return `${symbol(parameter)} needs a number.`;
  }
  if (Number.isNaN(value) && isCount(parameter) && text.includes("/")) {
    return `${symbol(parameter)} is a count, so type one number, and not '${text}'.`;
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
