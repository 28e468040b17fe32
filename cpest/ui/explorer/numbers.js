/** The tables, the formula and the Python under the chart. */

import { symbol } from "../live/parameter.js";
import { estimate, isNoisy, likelihoodRatio, likelihoodRatioPValue, recordedRate } from "../live/rule.js";
import { interval, number, percent, probability } from "../live/wording.js";
import { noiseSettings } from "./settings.js";

/** @import { Block } from "../live/blocks.js" */
/** @import { Fit, Scenario } from "../live/rule.js" */
/** @import { Spec, State } from "./settings.js" */

/**
 * An estimator's label with the values of its parameters, as in "m-estimate, m = 2".
 * @param {Spec} spec
 * @param {Scenario} scenario
 */
export function methodTitle(spec, scenario) {
  const { label, parameters } = spec.rule.methods[scenario.method];
  const values = parameters.map((name) => `${symbol(spec.parameters[name])} = ${number(scenario[name])}`);
  return [label, ...values].join(", ");
}

/**
 * A scenario's noise, as the sliders show it under a convention.
 * @param {Scenario} scenario
 * @param {string} convention
 */
export function noiseText(scenario, convention) {
  if (convention === "apart" || scenario.phi !== scenario.psi) {
    return `φ = ${number(scenario.phi)}, ψ = ${number(scenario.psi)}`;
  }
  return `η = ${number(Number(noiseSettings(scenario, convention).noise))}`;
}

/** @param {Fit} fit */
function resultCells(fit) {
  return [probability(fit.value, 4), interval(...fit.interval()), probability(fit.significance, 4)];
}

const RESULT_COLUMNS = ["Estimate", "95% interval", "Significance"];

/**
 * The usual estimators, or the rare ones, side by side. The chosen one counts as usual.
 * @param {Spec} spec
 * @param {Scenario} scenario
 * @param {boolean} rare
 * @returns {Block[]}
 */
export function estimators(spec, scenario, rare) {
  const { methods, notes } = spec.rule;
  const names = Object.keys(methods).filter((name) => (methods[name].rare && name !== scenario.method) === rare);
  /** @type {Map<string, string[]>} */
  const labelsByNote = new Map();
  const rows = names.map((method) => {
    const { label, summary, hasPosterior } = methods[method];
    const title = methodTitle(spec, { ...scenario, method });
    const fit = estimate({ ...scenario, method });
    const note = hasPosterior ? notes[fit.case] : "";
    if (note) {
      labelsByNote.set(note, [...(labelsByNote.get(note) ?? []), label]);
    }
    return [note ? `${title} †` : title, number(fit.n0), ...resultCells(fit), summary];
  });

  const columns = ["Estimator", "n₀", ...RESULT_COLUMNS, "Idea"];
  /** @type {Block[]} */
  const blocks = [{ kind: "table", columns, rows, wordy: [0, 5], marked: [[names.indexOf(scenario.method), 0]] }];
  if (!rare) {
    const text =
      "n₀ is the weight of the prior, in examples. A dash: no posterior, so no n₀, interval or significance.";
    blocks.push({ kind: "small", text });
  }
  for (const [note, labels] of labelsByNote) {
    blocks.push({ kind: "small", text: `† ${labels.join(", ")}. ${note}` });
  }
  return blocks;
}

/**
 * The steps from the counts to the estimate, as `worked_formula` in Python writes them.
 * @param {Spec} spec
 * @param {Fit} fit
 */
export function workedFormula({ rule, formulas }, fit) {
  const { r, n, prior, phi, psi, m, t, total, domain_size, pHat, nStar, rUsed, nUsed } = fit.evidence;
  const method = rule.methods[fit.scenario.method];
  const own = nStar === 0 && method.formulaWithoutEvidence ? method.formulaWithoutEvidence : method.formula;
  let lines = n > 0 ? [own] : formulas.withoutExamples;
  if (method.hasPosterior) {
    lines = [own, ...(formulas[fit.case] ?? formulas[fit.isConjugate ? "beta" : "exact"])];
  }

  const { a, b } = fit.priorCounts;
  const numbers = {
    ...{ r, n, prior, phi, psi, m, total, domain_size, p_hat: pHat, r_used: rUsed, n_used: nUsed },
    wrong: n - r,
    gain: 1 - phi - psi,
    covered: (domain_size * n) / total,
    n0: fit.n0,
    centre: fit.priorMean,
    a: fit.isConjugate ? a + rUsed : a,
    b: fit.isConjugate ? b + (nUsed - rUsed) : b,
    low: Math.max(fit.value - t, 0),
    high: Math.min(fit.value + t, 1),
  };
  const words = Object.fromEntries(Object.entries(numbers).map(([name, value]) => [name, number(value, 6)]));
  words.value = probability(fit.value, 6);
  words.significance = probability(fit.significance, 6);
  words.star = isNoisy(fit.scenario) && fit.isConjugate ? "*" : "";
  words.centre_name = method.hasOwnMean ? words.centre : "P(C)";
  return lines.join("\n").replace(/\{(\w+)\}/g, (_, name) => words[name]);
}

/**
 * @param {Spec} spec
 * @param {Fit} fit
 * @param {number} threshold
 * @returns {Block[]}
 */
export function workings(spec, fit, threshold) {
  const { scenario } = fit;
  const { prior, t, method } = scenario;
  let reliable = "There is no posterior to tell.";
  if (!Number.isNaN(fit.significance)) {
    reliable =
      `The posterior chance that p is within ${number(t)} of the estimate is ${percent(fit.significance)}. ` +
      "That is the significance, and no p-value. " +
      `The chance that p is above ${number(threshold)} is ${percent(fit.probabilityAbove(threshold))}.`;
  }
  const pValue = likelihoodRatioPValue(scenario);
  const expected = percent(recordedRate(prior, scenario));
  const noise = isNoisy(scenario)
    ? `With this noise, a rule at P(C) is recorded as right ${expected} of the time. `
    : "";
  const differs =
    `${noise}The likelihood ratio is ${number(Number(likelihoodRatio(scenario).toFixed(9)))}, with a p-value ` +
    `${pValue < 1e-300 ? "below 1e-300" : `of ${number(pValue, 2)}`}: at the 5% level, ` +
    `${pValue < 0.05 ? "yes" : "not that these counts can show"}.`;
  return [
    { kind: "heading", text: "The formula, with your numbers" },
    { kind: "formula", text: workedFormula(spec, fit) },
    { kind: "small", text: `Defined in ${spec.rule.methods[method].reference}.` },
    { kind: "heading", text: "Two meanings of significance" },
    { kind: "plain", text: `Does the rule differ from P(C) at all? ${differs}` },
    { kind: "plain", text: `Is the estimate reliable? ${reliable}` },
  ];
}

/**
 * A scenario's noise as a keyword in Python, if it has any.
 * @param {Scenario} scenario
 */
function noiseKeyword({ phi, psi }) {
  return phi + psi > 0 ? [`noise=${phi === psi ? phi : `(${phi}, ${psi})`}`] : [];
}

/**
 * @param {Spec} spec
 * @param {Scenario} scenario
 */
function estimateCall(spec, scenario) {
  const { r, n, prior, t, method, noise_model } = scenario;
  const own = spec.rule.methods[method].parameters.map((name) => `${name}=${scenario[name]}`);
  const keywords = [`method='${method}'`, `t=${t}`, ...own];
  if (isNoisy(scenario)) {
    keywords.push(...noiseKeyword(scenario), `noise_model='${noise_model}'`);
  }
  return `cpest.estimate(${r}, ${n}, ${prior}, ${keywords.join(", ")})`;
}

/**
 * The Python that gives the page's numbers.
 * @param {Spec} spec
 * @param {State} state
 */
export function python(spec, { scenario, pinned }) {
  const lines = ["import cpest", "", `e = ${estimateCall(spec, scenario)}`];
  if (pinned) {
    lines.push(
      `a = ${estimateCall(spec, pinned)}`,
      "gap = cpest.difference(e, a)",
      "print(gap.probability_above(0), gap.value, gap.interval(0.95))",
    );
  }
  const counts = [scenario.r, scenario.n, scenario.prior, ...noiseKeyword(scenario)].join(", ");
  return [...lines, `print(e.value, e.significance, e.interval(0.95), cpest.likelihood_ratio(${counts}))`].join("\n");
}
