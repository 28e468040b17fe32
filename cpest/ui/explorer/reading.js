/** What the chart says: the sentence above it, and the notes under it. */

import { curveOf } from "../live/curves.js";
import { Density } from "../live/distributions.js";
import { estimate, isNoisy } from "../live/rule.js";
import { interval, number, percent, probability } from "../live/wording.js";

/** @import { Block } from "../live/blocks.js" */
/** @import { Curve } from "../live/curves.js" */
/** @import { Fit, Scenario } from "../live/rule.js" */
/** @import { Spec, State } from "./settings.js" */

const NEEDLE = 0.01; // A 95% interval narrower than this is hard to see without zooming.
const POLE_WIDTH = 0.001;
const PEAK_WIDTH = 0.02;

/**
 * @param {Scenario} scenario
 * @param {string} convention
 */
export function noiseClause(scenario, convention) {
  if (!isNoisy(scenario)) {
    return "";
  }
  if (convention === "quinlan") {
    return `, with ${percent(2 * scenario.phi)} of labels redrawn at random`;
  }
  return scenario.phi === scenario.psi ? `, with ${percent(scenario.phi)} of labels flipped` : ", with noisy labels";
}

/**
 * @param {Spec} spec
 * @param {State} state
 * @param {Fit} fit
 */
export function sentence(spec, { story, convention }, fit) {
  const { rule, example } = spec.stories[story];
  const { r, n, t } = fit.scenario;
  let seen = `${rule} has not been tried on any ${example}.`;
  if (n > 0) {
    const counts = `${number(r, 8)} of ${number(n, 8)} ${example}${n === 1 ? "" : "s"}`;
    seen = `${rule} was right on ${counts}${noiseClause(fit.scenario, convention)}.`;
  }
  const estimated = `${seen} Its estimated probability of being right is ${probability(fit.value)}`;
  if (Number.isNaN(fit.significance)) {
    return `${estimated}; with no posterior, nothing says how far to trust that.`;
  }
  return (
    `${estimated}, and the 95% interval is ${interval(...fit.interval())}. ` +
    `The chance that the estimate is within ${number(t)} of the truth is ${percent(fit.significance)}.`
  );
}

/**
 * The scenario under the other noise model, where there is noise and the model matters.
 * @param {Spec} spec
 * @param {Scenario} scenario
 */
export function underOtherModel(spec, scenario) {
  if (!isNoisy(scenario) || !spec.rule.methods[scenario.method].hasPosterior) {
    return null;
  }
  return estimate({ ...scenario, noise_model: scenario.noise_model === "exact" ? "winkler" : "exact" });
}

/**
 * The edge case that applies, and what the noise costs.
 * @param {Spec} spec
 * @param {Fit} fit
 * @param {Fit | null} other
 * @returns {Block[]}
 */
export function notes(spec, fit, other) {
  /** @type {Block[]} */
  const blocks = [];
  if (fit.case === "NO_POSTERIOR" && fit.scenario.n === 0) {
    blocks.push({ kind: "warning", text: spec.rule.notes.NO_COVER });
  } else if (fit.case !== "NO_POSTERIOR" && spec.rule.notes[fit.case]) {
    blocks.push({ kind: "warning", text: spec.rule.notes[fit.case] });
  }
  if (other && fit.scenario.n > 0) {
    const { rStar, nStar } = fit.evidence;
    const whose = fit.scenario.noise_model === "exact" ? "his model" : "the exact model";
    const text =
      `Winkler's effective counts are r* = ${number(rStar)} and n* = ${number(nStar)}: by his measure ` +
      `${percent(1 - nStar / fit.scenario.n)} of the information is lost. Under ${whose} the estimate is ` +
      `${probability(other.value)}. ${other.case === fit.case ? "" : spec.rule.notes[other.case]}`;
    blocks.push({ kind: "info", text: text.trim() });
  }
  return blocks;
}

/**
 * @param {Density} posterior
 * @param {Curve} curve
 * @param {0 | 1} end
 */
function poleRemark(posterior, curve, end) {
  const hasPole = end === 0 ? posterior.hasPoleAtZero : posterior.hasPoleAtOne;
  const heightAtEnd = curve.y[end === 0 ? 0 : curve.y.length - 1];
  if (!hasPole || heightAtEnd < 0.1 * curve.height) {
    return "";
  }
  const mass = posterior.mass(end - POLE_WIDTH, end + POLE_WIDTH);
  const held = `${percent(mass)} of the mass lies within ${POLE_WIDTH} of ${end}`;
  if (mass < 0.05) {
    return `The posterior shoots up at ${end}, but chance is area, not height, and that spike is thin: ${held}.`;
  }
  return `The posterior shoots up at ${end}, and ${held}: the rule may be nearly always ${end ? "right" : "wrong"}.`;
}

/**
 * The peak is the top that has the most mass around it. The highest point will not do, since a thin pole is higher.
 * @param {Density} posterior
 * @param {Curve} curve
 */
function peakRemark(posterior, { x, y }) {
  const { mean } = posterior;
  const tops = x.filter((_, index) => y[index] >= (y[index - 1] ?? 0) && y[index] >= (y[index + 1] ?? 0));
  const masses = tops.map((p) => {
    const low = Math.min(Math.max(p - PEAK_WIDTH / 2, 0), 1 - PEAK_WIDTH);
    return posterior.mass(low, low + PEAK_WIDTH);
  });
  const peak = tops[masses.indexOf(Math.max(...masses))];
  if (Math.abs(peak - mean) < 0.01 || Math.min(...y) > 0.99 * Math.max(...y)) {
    return "";
  }
  return (
    `The estimate is not at the peak (near ${Number(peak.toFixed(2))}), because it is the mean, where the area ` +
    `balances: the tail on the ${mean < peak ? "left" : "right"} pulls it away.`
  );
}

/**
 * Explain what may puzzle a newcomer in the chart as it is now.
 * @param {Fit} fit
 * @param {boolean} zoom
 * @returns {Block[]}
 */
export function remarks(fit, zoom) {
  const { posterior, n0, priorMean } = fit;
  if (!(posterior instanceof Density)) {
    return [];
  }
  const [low, high] = fit.interval();
  const curve = curveOf(posterior);
  const texts = [];
  if (high - low < NEEDLE && !zoom) {
    texts.push("The posterior is a needle at this scale. Zoom to the posterior to see its shape.");
  }
  texts.push(
    "The shaded band has a fixed width, ±t, and its dark area is the chance that p lies in it: the significance. " +
      "The bar under the axis has a fixed chance, 95%, and is as wide as that takes.",
  );
  if (n0 > 0 && n0 * priorMean < 1 && n0 * (1 - priorMean) < 1 && !zoom) {
    texts.push(
      `The prior is U-shaped because it is weak: it counts as ${number(n0, 3)} example${n0 === 1 ? "" : "s"}. ` +
        `Its mean is ${number(priorMean)}, but it leaves wide open that the rule is nearly always right, or wrong.`,
    );
  }
  texts.push(peakRemark(posterior, curve), poleRemark(posterior, curve, 0), poleRemark(posterior, curve, 1));
  return texts.filter(Boolean).map((text) => ({ kind: "small", text }));
}
