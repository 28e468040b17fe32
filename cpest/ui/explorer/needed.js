/** How many examples a rule of a given true probability needs. `Scenario.growth` in Python does the same. */

import { evenlySpaced } from "../live/curves.js";
import { estimate, isNoisy, LIVE_METHODS } from "../live/rule.js";
import { number, percent } from "../live/wording.js";
import { pinText } from "./settings.js";

/** @import { Block } from "../live/blocks.js" */
/** @import { Trace } from "../live/chart.js" */
/** @import { Style } from "../live/density.js" */
/** @import { Scenario } from "../live/rule.js" */
/** @import { Spec, State } from "./settings.js" */

/**
 * @typedef {object} Growth Each list has an entry without noise, and then one with it if there is any.
 * @property {(number | null)[]} needed Null where no n will do.
 * @property {number[]} sizes
 * @property {(number | null)[][]} significance At each size.
 */

const MOST_EXAMPLES = 1e12;
const SEARCHED = [...new Set(evenlySpaced(0, 12, 49).map((power) => Math.round(10 ** power)))];

/**
 * The significance after n examples, if the share recorded as right is the expected ψ + (1 − φ − ψ)·truth.
 * @param {Scenario} scenario
 * @param {number} truth
 * @param {number} n
 */
function significanceAt(scenario, truth, n) {
  const share = scenario.psi + (1 - scenario.phi - scenario.psi) * truth;
  return estimate({ ...scenario, r: Math.min(share, 1) * n, n }).significance;
}

/**
 * The least n from which on the significance reaches the goal, or null if no n does.
 * @param {Scenario} scenario
 * @param {number} goal
 * @param {number} truth
 */
export function examplesNeeded(scenario, goal, truth) {
  /** @param {number} n */
  const fallsShort = (n) => !(significanceAt(scenario, truth, n) >= goal);
  const last = SEARCHED.findLastIndex(fallsShort);
  if (last === -1) {
    return 1;
  }
  if (last === SEARCHED.length - 1) {
    return null;
  }
  let [tooFew, enough] = SEARCHED.slice(last, last + 2);
  while (enough - tooFew > 1) {
    const middle = Math.floor((tooFew + enough) / 2);
    if (fallsShort(middle)) {
      tooFew = middle;
    } else {
      enough = middle;
    }
  }
  return enough;
}

/**
 * Compute in the browser, or take Python's answer. Null while that answer has yet to come.
 * @param {Spec} spec
 * @param {State} state
 * @returns {Growth | null}
 */
export function growthOf(spec, { scenario, goal, truth }) {
  if (!LIVE_METHODS.includes(scenario.method)) {
    const given = spec.growth;
    const isCurrent = given?.goal === goal && given.truth === truth && pinText(given.scenario) === pinText(scenario);
    return isCurrent ? given.growth : null;
  }
  const scenarios = [{ ...scenario, phi: 0, psi: 0 }];
  if (isNoisy(scenario)) {
    scenarios.push(scenario);
  }
  const needed = scenarios.map((one) => examplesNeeded(one, goal, truth));
  const largest = Math.max(scenario.n, 10, ...needed.map((n) => n ?? 0));
  const sizes = evenlySpaced(0, Math.min(Math.ceil(Math.log10(3 * largest)), 12), 60).map((power) => 10 ** power);
  return { needed, sizes, significance: scenarios.map((one) => sizes.map((n) => significanceAt(one, truth, n))) };
}

/**
 * Why no number of examples reaches the goal.
 * @param {Scenario} scenario
 * @param {number} truth
 */
function whyNever(scenario, truth) {
  const share = scenario.psi + (1 - scenario.phi - scenario.psi) * truth;
  const typical = estimate({
    r: Math.min(share, 1),
    n: 1,
    prior: scenario.prior,
    phi: scenario.phi,
    psi: scenario.psi,
  });
  if (scenario.noiseModel === "winkler" && typical.nStar === 0) {
    return "no n will do: Winkler's model discards the evidence of a rule whose r/n is at ψ or 1 − φ";
  }
  return `no n up to the limit of ${number(MOST_EXAMPLES)} will do`;
}

/**
 * @param {State} state
 * @param {Growth} growth
 * @returns {Block[]}
 */
export function neededText({ scenario, goal, truth }, { needed: [clean, noisy] }) {
  /**
   * @param {number | null} n
   * @param {Scenario} under
   */
  const answer = (n, under) => (n === null ? whyNever(under, truth) : `it takes n = ${number(n)}`);
  const withoutNoise = answer(clean, { ...scenario, phi: 0, psi: 0 });
  let text = `Suppose the rule's true probability is ${number(truth)}. For a significance of ${percent(goal)}, `;
  if (isNoisy(scenario)) {
    text += `without noise ${withoutNoise}. With the noise ${answer(noisy, scenario)}.`;
  } else {
    text += `${withoutNoise}. Set η above 0 to see what noise adds.`;
  }

  /** @type {Block[]} */
  const blocks = [{ kind: "lead", text }];
  const isDiscarded = scenario.n > 0 && estimate({ ...scenario, method: "frequency" }).nStar === 0;
  if (scenario.noiseModel === "winkler" && isDiscarded && noisy !== null) {
    const warning =
      `If r/n stays at ${number(scenario.r / scenario.n, 3)}, no n will do: Winkler's model discards the evidence ` +
      "unless r/n is between ψ and 1 − φ.";
    blocks.push({ kind: "warning", text: warning });
  }
  const assumed = "At each n, r is what such a rule would score on average. A real sample may need more, or fewer.";
  return [...blocks, { kind: "small", text: assumed }];
}

/**
 * Significance against n.
 * @param {Spec} spec
 * @param {State} state
 * @param {Growth} growth
 */
export function growthFigure({ rule: { styles } }, { scenario, goal }, { sizes, significance }) {
  /**
   * @param {string} name
   * @param {Style} style
   * @param {number[]} x
   * @param {(number | null)[]} y
   * @returns {Trace}
   */
  function line(name, { colour, dash }, x, y, width = 2.5) {
    const hovertemplate = "n = %{x:,.0f}<br>significance %{y:.3f}";
    return { type: "scatter", mode: "lines", name, x, y, line: { color: colour, dash, width }, hovertemplate };
  }

  const largest = sizes[sizes.length - 1];
  const traces = [line("Without noise", styles.likelihood, sizes, significance[0])];
  if (significance.length > 1) {
    traces.push(line("With the noise", styles[scenario.noiseModel], sizes, significance[1]));
  }
  traces.push(line("Goal", styles.guide, [1, largest], [goal, goal], 1.5));
  if (scenario.n >= 1) {
    traces.push(line("n now", styles.truth, [scenario.n, scenario.n], [0, 1], 1.5));
  }
  const xaxis = { title: { text: "n: examples covered" }, type: "log", range: [0, Math.log10(largest)], dtick: 1 };
  const yaxis = { title: { text: "Significance" }, range: [0, 1.02] };
  return { traces, layout: { xaxis, yaxis, margin: { l: 52, r: 24, t: 6, b: 44 } } };
}
