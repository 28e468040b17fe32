/** Works out a lesson's view from its controls' values. formula.py writes the formulas. */

import { estimate, likelihoodRatio, likelihoodRatioPValue } from "../live/rule.js";
import { threeVariables } from "../live/three_variables.js";
import { interval, percent, probability } from "../live/wording.js";

/** @import { Lesson, Values, View } from "./spec.js" */

/**
 * Arithmetic leaves errors in the last digits, which would show as a likelihood ratio of 4e-14 where it is 0.
 * @param {number} value
 */
function rounded(value) {
  return Number(value.toFixed(12));
}

/** @type {Record<string, (...operands: any[]) => unknown>} */
const OPERATIONS = {
  add: (one, other) => one + other,
  subtract: (one, other) => rounded(one - other),
  multiply: (one, other) => rounded(one * other),
  divide: (one, other) => one / other,
  power: (base, exponent) => base ** exponent,
  abs: Math.abs,
  round: Math.round,
  less: (one, other) => one < other,
  equal: (one, other) => one === other,
  both: (one, other) => one && other,
  field: (object, name) => object[name],
  first: (text, length) => text.slice(0, length),
  count: (text, letters) => [...text].filter((letter) => letters.includes(letter)).length,
  join: (...texts) => texts.join(""),
  number: (value, digits) => (Array.isArray(value) ? interval(value[0], value[1]) : probability(value, digits)),
  percent,
  estimate,
  interval: (fit) => fit.interval(),
  likelihoodRatio: (r, n, prior) => Number(likelihoodRatio({ r, n, prior }).toFixed(9)),
  pValue: (r, n, prior) => Number(likelihoodRatioPValue({ r, n, prior }).toPrecision(5)),
  threeVariables,
};

/**
 * Replace every formula in a lesson's view by its value. Equal formulas are computed once.
 * @param {Lesson} lesson
 * @param {Values} values
 * @returns {View}
 */
export function viewOf({ view, ahead }, values) {
  let place = 0; // Of these values, among the results that Python computed ahead.
  for (const [name, options] of ahead?.steps ?? []) {
    place = place * options.length + options.indexOf(values[name]);
  }
  /** @type {Record<string, unknown>} */
  const variables = { ...values, ahead: ahead?.results[place] };
  /** @type {Map<string, unknown>} */
  const known = new Map();

  /**
   * @param {any} data
   * @returns {any}
   */
  function evaluate(data) {
    if (data === null || typeof data !== "object") {
      return data;
    }
    if (Array.isArray(data)) {
      return data.map(evaluate);
    }
    if (!("op" in data)) {
      return Object.fromEntries(Object.entries(data).map(([name, part]) => [name, evaluate(part)]));
    }
    const key = JSON.stringify(data);
    if (!known.has(key)) {
      known.set(key, apply(data.op, data.args));
    }
    return known.get(key);
  }

  /**
   * @param {string} operation
   * @param {any[]} operands
   */
  function apply(operation, operands) {
    if (operation === "variable") {
      return variables[operands[0]];
    }
    if (operation === "cases") {
      const [branches, otherwise] = operands;
      const chosen = branches.find((/** @type {unknown[]} */ [condition]) => evaluate(condition));
      return evaluate(chosen ? chosen[1] : otherwise);
    }
    return OPERATIONS[operation](...operands.map(evaluate));
  }

  return evaluate(view);
}
