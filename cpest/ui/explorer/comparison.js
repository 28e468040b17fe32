/** Two rates in words: B is the rule that the sliders began with, and A is the pinned one. */

import { Difference } from "../live/difference.js";
import { estimate, isNoisy } from "../live/rule.js";
import { interval, number, percent, probability } from "../live/wording.js";
import { methodTitle, noiseText } from "./numbers.js";
import { noiseClause } from "./reading.js";

/** @import { Block } from "../live/blocks.js" */
/** @import { Fit, Scenario } from "../live/rule.js" */
/** @import { Spec, State } from "./settings.js" */

/** @typedef {{a: Fit, b: Fit, gap: Difference}} Comparison The gap is B − A. */

/**
 * @param {Fit} b
 * @param {Scenario} pinned
 * @returns {Comparison}
 */
export function compare(b, pinned) {
  const a = estimate(pinned);
  return { a, b, gap: new Difference(b, a) };
}

/**
 * The gap and its interval in percentage points, with as many places as the interval's width needs.
 * @param {Difference} gap
 */
export function inPoints(gap) {
  const [low, high] = gap.interval();
  const places = high > low ? Math.min(Math.max(-1 - Math.floor(Math.log10(high - low)), 0), 6) : 1;
  const [value, from, to] = [gap.value, low, high].map((share) => {
    const digits = Math.abs(100 * share).toFixed(places);
    return `${share < 0 ? "−" : "+"}${digits}`;
  });
  return { value: Number(value.slice(1)) === 0 ? "0" : value, range: `${from} to ${to}` };
}

/**
 * @param {Spec} spec
 * @param {Scenario} scenario
 * @param {string} convention
 */
function assumptions(spec, scenario, convention) {
  const model = isNoisy(scenario) ? `, ${spec.options.noise_model[scenario.noise_model]}` : "";
  const noise = noiseText(scenario, convention);
  return `P(C) = ${number(scenario.prior, 6)}, ${noise}${model}, ${methodTitle(spec, scenario)}`;
}

/** @param {Fit} fit */
function counts({ scenario }) {
  return `${number(scenario.r, 8)} of ${number(scenario.n, 8)}`;
}

/**
 * @param {Spec} spec
 * @param {State} state
 * @param {Comparison} comparison
 */
export function comparisonSentence(spec, { story, convention }, { a, b, gap }) {
  const { pair, example } = spec.stories[story];
  const [noiseOfA, noiseOfB] = [a, b].map(({ scenario }) => noiseClause(scenario, convention));
  const examples = `${counts(b)} ${example}${b.scenario.n === 1 ? "" : "s"}`;
  const seen = `${pair.replace("{b}", examples).replace("{a}", counts(a))}${noiseOfA === noiseOfB ? noiseOfB : ""}.`;
  const { value, range } = inPoints(gap);
  const size = `The gap, B − A, is ${value} point${/^.1$/.test(value) ? "" : "s"}`;
  if (Number.isNaN(gap.chanceHigher)) {
    return `${seen} ${size}; without a posterior for both, nothing says how far to trust that.`;
  }
  // A chance of exactly 0 or 1 between two curves is rounding.
  const chance = gap.deviation > 0 ? Math.min(Math.max(gap.chanceHigher, 1e-9), 1 - 1e-9) : gap.chanceHigher;
  return `${seen} The chance that B's true rate is higher is ${percent(chance)}. ${size}, with a 95% interval of ${range}.`;
}

/**
 * What bears on the comparison, and the two rates as a table.
 * @param {Spec} spec
 * @param {State} state
 * @param {Comparison} comparison
 * @returns {Block[]}
 */
export function comparisonNotes(spec, { convention }, { a, b, gap }) {
  const sides = Object.entries({ A: a, B: b });
  const [ofA, ofB] = [a, b].map(({ scenario }) => assumptions(spec, scenario, convention));
  const warnings = [];
  if (ofA !== ofB) {
    warnings.push("A and B have different settings, so part of the gap may come from those, and not from the counts.");
  }
  for (const [name, fit] of sides) {
    if (fit.case !== "NO_POSTERIOR" && spec.rule.notes[fit.case]) {
      warnings.push(`${name}: ${spec.rule.notes[fit.case]}`);
    }
  }

  /** @type {Block[]} */
  const blocks = warnings.map((text) => ({ kind: "warning", text }));
  const rows = sides.map(([name, fit]) => {
    const settings = ofA === ofB ? [] : [fit === a ? ofA : ofB];
    return [name, counts(fit), probability(fit.value), interval(...fit.interval()), ...settings];
  });
  const columns = ["Rate", "Counts", "Estimate", "95% interval", ...(ofA === ofB ? [] : ["Settings"])];
  blocks.push({ kind: "table", columns, rows, wordy: [0, 4] });
  if (gap.deviation > 0) {
    const verdict = gap.isSettled
      ? `The interval leaves out 0, so ${gap.interval()[0] > 0 ? "B" : "A"} is very probably higher.`
      : "The interval includes 0, so either may be higher. “Examples needed” says how many more would settle it.";
    blocks.push({ kind: "small", text: `${verdict} A and B must have been counted on separate examples.` });
  }
  return blocks;
}
