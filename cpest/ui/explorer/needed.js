/** How many examples a rule of a given true probability needs. */

import { lineTrace } from "../live/chart.js";
import { evenlySpaced } from "../live/curves.js";
import { estimate, isNoisy, recordedRate } from "../live/rule.js";
import { number, percent } from "../live/wording.js";

/** @import { Block } from "../live/blocks.js" */
/** @import { Scenario } from "../live/rule.js" */
/** @import { Spec, State } from "./settings.js" */

/**
 * @typedef {object} Growth Each list has an entry without noise, and then one with it if there is any.
 * @property {number[]} needed Infinity where no n will do.
 * @property {number[] | null} byPrior The smaller n at which the posterior is sure, if that is the prior's doing.
 * @property {number[]} sizes
 * @property {number[][]} significance At each size.
 * @property {number[][]} alone Likewise for the examples alone, if there is `byPrior`.
 */

const MOST_EXAMPLES = 1e12;
const LEAST_SHARE = 0.8; // Of the examples that would be needed alone. With fewer, the prior does the work.
// The significance can dip at a small n, when a pole leaves the band, so small sizes are searched closely.
const POWERS = [...evenlySpaced(0, 2.5, 51), ...evenlySpaced(3, 12, 19)];
const SEARCHED = [...new Set(POWERS.map((power) => Math.round(10 ** power)))];

/**
 * The fit after n examples, if the share recorded as right is the expected ψ + (1 − φ − ψ)·truth.
 * @param {Scenario} scenario
 * @param {number} truth
 * @param {number} n
 */
function expectedFit(scenario, truth, n) {
  return estimate({ ...scenario, r: recordedRate(truth, scenario) * n, n });
}

/**
 * The least n from which on the significance reaches the goal, or Infinity if no n does.
 * @param {Scenario} scenario
 * @param {number} goal
 * @param {number} truth
 */
function examplesNeeded(scenario, goal, truth) {
  /** @param {number} n */
  const fallsShort = (n) => !(expectedFit(scenario, truth, n).significance >= goal);
  const last = SEARCHED.findLastIndex(fallsShort);
  if (last === -1) {
    return 1;
  }
  if (last === SEARCHED.length - 1) {
    return Infinity;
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
 * A prior that is piled up near the truth can be sure with hardly an example, and noise, which mutes the examples,
 * leaves it so. The examples are therefore also judged alone, under Laplace's flat prior.
 * @param {State} state
 * @returns {Growth}
 */
export function growthOf({ scenario, goal, truth }) {
  const scenarios = [{ ...scenario, phi: 0, psi: 0 }];
  if (isNoisy(scenario)) {
    scenarios.push(scenario);
  }
  const flat = scenarios.map((one) => ({ ...one, method: "laplace" }));
  const [own, alone] = [scenarios, flat].map((list) => list.map((one) => examplesNeeded(one, goal, truth)));
  const isByPrior = own.some((n, index) => n < LEAST_SHARE * alone[index]) || (own[1] < own[0] && own[1] < alone[1]);
  const needed = isByPrior ? own.map((n, index) => Math.max(n, alone[index])) : own;

  const largest = Math.max(scenario.n, 10, ...needed.filter(Number.isFinite));
  const sizes = evenlySpaced(0, Math.min(Math.ceil(Math.log10(3 * largest)), 12), 60).map((power) => 10 ** power);
  /** @param {Scenario} one */
  const curve = (one) => sizes.map((n) => expectedFit(one, truth, n).significance);
  const byPrior = isByPrior ? own : null;
  return { needed, byPrior, sizes, significance: scenarios.map(curve), alone: isByPrior ? flat.map(curve) : [] };
}

/**
 * The number of examples in words, or why none reaches the goal.
 * @param {number} n
 * @param {Scenario} scenario
 * @param {number} truth
 */
function answer(n, scenario, truth) {
  if (n < Infinity) {
    return `it takes n = ${number(n)}`;
  }
  if (scenario.noise_model === "winkler" && expectedFit(scenario, truth, 1).evidence.nStar === 0) {
    return "no n will do: Winkler's model discards the evidence of a rule whose r/n is at ψ or 1 − φ";
  }
  return `no n up to the limit of ${number(MOST_EXAMPLES)} will do`;
}

/**
 * @param {State} state
 * @param {Growth} growth
 * @returns {Block[]}
 */
export function neededText({ scenario, goal, truth }, { needed, byPrior }) {
  const [clean, noisy] = needed;
  const withoutNoise = answer(clean, { ...scenario, phi: 0, psi: 0 }, truth);
  let text = `Suppose the rule's true probability is ${number(truth)}. For a significance of ${percent(goal)}, `;
  if (isNoisy(scenario)) {
    text += `without noise ${withoutNoise}. With the noise ${answer(noisy, scenario, truth)}.`;
  } else {
    text += `${withoutNoise}. Set η above 0 to see what noise adds.`;
  }

  /** @type {Block[]} */
  const blocks = [{ kind: "lead", text }];
  if (byPrior) {
    const early = byPrior.flatMap((n, index) => {
      const when = isNoisy(scenario) ? [" without noise", " with the noise"][index] : "";
      return n < needed[index] ? [`n = ${number(n)}${when}`] : [];
    });
    const warning =
      `The posterior reaches the goal sooner, at ${early.join(" and at ")}, but it is sure only through its prior. ` +
      "That is not enough data, so the answer above asks that the examples alone reach the goal too.";
    blocks.push({ kind: "warning", text: warning });
  }
  const isDiscarded = scenario.n > 0 && estimate({ ...scenario, method: "frequency" }).evidence.nStar === 0;
  if (scenario.noise_model === "winkler" && isDiscarded && noisy !== Infinity) {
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
export function growthFigure({ rule: { styles } }, { scenario, goal }, { sizes, significance, alone }) {
  const largest = sizes[sizes.length - 1];
  const traces = [lineTrace("Without noise", styles.likelihood, sizes, significance[0])];
  if (significance.length > 1) {
    traces.push(lineTrace("With the noise", styles[scenario.noise_model], sizes, significance[1]));
  }
  alone.forEach((heights, index) => {
    const { name, line } = traces[index];
    traces.push(lineTrace(`${name}, examples alone`, { ...styles.guide, colour: line.color }, sizes, heights, 1.5));
  });
  traces.push(lineTrace("Goal", styles.guide, [1, largest], [goal, goal], 1.5));
  if (scenario.n >= 1) {
    traces.push(lineTrace("n now", styles.truth, [scenario.n, scenario.n], [0, 1], 1.5));
  }
  const xaxis = { title: { text: "n: examples covered" }, type: "log", range: [0, Math.log10(largest)], dtick: 1 };
  const yaxis = { title: { text: "Significance" }, range: [0, 1.02] };
  const hovertemplate = "n = %{x:,.0f}<br>significance %{y:.3f}";
  return { traces: traces.map((trace) => ({ ...trace, hovertemplate })), layout: { xaxis, yaxis } };
}
