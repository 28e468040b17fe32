/** One rule's estimate, as `cpest.estimate` computes it. Equation numbers are those of Cussens' paper. */

import { Density, PointMass } from "./distributions.js";

/** @import { Distribution } from "./distributions.js" */

/**
 * @typedef {object} Scenario Its names are those of Python and of the address.
 * @property {number} r
 * @property {number} n
 * @property {number} prior
 * @property {string} method
 * @property {number} phi
 * @property {number} psi
 * @property {string} noise_model "exact" or "winkler"
 * @property {number} m
 * @property {number} t
 * @property {number} total
 * @property {number} domain_size
 *
 * @typedef {Pick<Scenario, "r" | "n" | "prior"> & Partial<Scenario>} Rule The rest have defaults.
 *
 * @typedef {Scenario & {pHat: number, rStar: number, nStar: number, rUsed: number, nUsed: number}} Evidence
 * `rUsed` and `nUsed` are the counts that the noise model updates on.
 *
 * @typedef {{n0: number, priorMean: number} | {value: number}} Choice
 * What an estimator makes of the evidence: a beta prior of weight n₀, or a value with no posterior.
 */

const DEFAULTS = { method: "unit", phi: 0, psi: 0, noise_model: "exact", m: 2, t: 0.025, total: 1e3, domain_size: 4e3 };
const LEVEL = 0.95;
const BOUNDARY = 1e-12; // 18/20 must count as 1 − 0.1, whatever the rounding.
const AT_PRIOR = 1e-9;
const TINY = 1e-280; // The least beta parameter whose reciprocal still leaves room to add.
const PILE_WIDTH = 1e-6;
const PILE_MASS = 0.25;

/** @type {Record<string, (evidence: Evidence) => Choice>} */
const ESTIMATORS = {
  frequency: ({ r, n }) => ({ value: r / n }),
  corrected: ({ pHat }) => ({ value: pHat }),
  laplace: () => ({ n0: 2, priorMean: 0.5 }),
  unit: ({ prior }) => ({ n0: 1, priorMean: prior }),
  sqrt: ({ nUsed, prior }) => ({ n0: Math.sqrt(nUsed), priorMean: prior }),
  m: ({ m, prior }) => ({ n0: m, priorMean: prior }),
  "pseudo-bayes": (evidence) => ({ n0: pseudoBayesWeight(evidence), priorMean: evidence.prior }),
  domain: (evidence) => ({ value: finiteDomain(evidence) }),
};

/** The estimators that a live page can offer. */
export const LIVE_METHODS = Object.keys(ESTIMATORS);

/**
 * Equation 4: K̂ = p̂(1 − p̂)/(P(C) − p̂)², but 1 where n* = 0.
 * @param {Evidence} evidence
 */
function pseudoBayesWeight({ pHat, nStar, prior }) {
  if (nStar === 0) {
    return 1;
  }
  if (Math.abs(pHat - prior) <= AT_PRIOR) {
    return Infinity;
  }
  if (isZeroOrOne(pHat)) {
    return 0;
  }
  return (pHat * (1 - pHat)) / (prior - pHat) ** 2;
}

/**
 * Equation 6: ((D·P(A) − n)·P(C) + r)/(D·P(A)), with P(A) = n/N.
 * @param {Evidence} evidence
 */
function finiteDomain({ r, n, prior, total, domain_size }) {
  const covered = (domain_size * n) / total;
  return ((covered - n) * prior + r) / covered;
}

/** @param {number} p */
function isZeroOrOne(p) {
  return Math.min(p, 1 - p) <= BOUNDARY;
}

/**
 * One factor of Winkler's n* (equation 10): the part of a recorded share that the noise does not explain.
 * @param {number} share
 * @param {number} rate
 */
function unexplained(share, rate) {
  if (rate === 0) {
    return 1;
  }
  return share > rate + BOUNDARY ? (share - rate) / share : 0;
}

/**
 * Add the corrected frequency p̂ = (r/n − ψ)/(1 − φ − ψ) (equation 7) and Winkler's counts (9, 10) to a scenario.
 * @param {Scenario} scenario
 * @returns {Evidence}
 */
function evidenceOf(scenario) {
  const { r, n, phi, psi } = scenario;
  if (n === 0) {
    return { ...scenario, pHat: 0, rStar: 0, nStar: 0, rUsed: 0, nUsed: 0 };
  }
  const pHat = Math.min(Math.max((r / n - psi) / (1 - phi - psi), 0), 1);
  const nStar = n * unexplained(r / n, psi) * unexplained((n - r) / n, phi);
  const rStar = isNoisy(scenario) ? nStar * pHat : r;
  const exact = scenario.noise_model === "exact";
  return { ...scenario, pHat, rStar, nStar, rUsed: exact ? r : rStar, nUsed: exact ? n : nStar };
}

/** @param {Scenario} scenario */
export function isNoisy({ phi, psi }) {
  return phi + psi > 0;
}

/** An estimator's answer for one rule. */
export class Fit {
  /** @param {Scenario} scenario */
  constructor(scenario) {
    this.scenario = scenario;
    this.evidence = evidenceOf(scenario);
    /** Whether the posterior is a beta distribution. */
    this.isConjugate = !isNoisy(scenario) || scenario.noise_model !== "exact";
    this.n0 = NaN;
    this.priorMean = scenario.prior;
    this.value = scenario.prior;
    this.significance = NaN;
    /** The name of the edge case, as in estimation/cases.py. */
    this.case = "NO_POSTERIOR";
    /** @type {Distribution} */
    this.posterior = null;

    const chosen = ESTIMATORS[scenario.method](this.evidence);
    if ("n0" in chosen) {
      this.n0 = chosen.n0;
      this.priorMean = chosen.priorMean;
      this.#updatePrior();
    } else if (scenario.n > 0) {
      this.value = chosen.value;
    }
  }

  /** The parameters of the beta prior. */
  get priorCounts() {
    return { a: Math.max(this.n0 * this.priorMean, TINY), b: Math.max(this.n0 * (1 - this.priorMean), TINY) };
  }

  /** @returns {Distribution} */
  get prior() {
    if (this.n0 === Infinity) {
      return new PointMass(this.priorMean);
    }
    return this.n0 > 0 ? new Density(this.priorCounts.a, this.priorCounts.b) : null;
  }

  /**
   * The equal-tailed 95% credible interval. Knowing nothing, it is all of [0, 1].
   * @returns {[number, number]}
   */
  interval() {
    if (this.posterior) {
      return [this.posterior.quantile((1 - LEVEL) / 2), this.posterior.quantile((1 + LEVEL) / 2)];
    }
    return this.case === "NOTHING" ? [0, 1] : [NaN, NaN];
  }

  /**
   * The posterior chance that p is above a threshold.
   * @param {number} threshold
   */
  probabilityAbove(threshold) {
    if (this.posterior instanceof PointMass) {
      return this.value > threshold ? 1 : 0;
    }
    if (this.posterior) {
      return this.posterior.mass(threshold, 1);
    }
    if (this.case === "NOTHING") {
      // As n₀ → 0, the prior becomes a mass of P(C) at 1, with the rest at 0.
      return threshold < 1 ? this.scenario.prior : 0;
    }
    return NaN;
  }

  #updatePrior() {
    const { scenario } = this;
    const { pHat, rUsed, nUsed } = this.evidence;
    if (this.n0 === 0 && nUsed === 0) {
      this.case = "NOTHING";
      this.significance = 0;
    } else if (this.n0 === 0 && !this.isConjugate) {
      this.case = "IMPROPER";
      this.value = pHat;
    } else if (this.n0 === 0 && isZeroOrOne(pHat)) {
      this.case = "CERTAIN";
      this.posterior = new PointMass(pHat);
    } else if (this.n0 === Infinity) {
      this.case = "AT_PRIOR";
      this.posterior = new PointMass(scenario.prior);
    } else {
      const { a, b } = this.priorCounts;
      this.posterior = this.isConjugate ? new Density(a + rUsed, b + (nUsed - rUsed)) : new Density(a, b, scenario);
      this.case = this.#caseOf(this.posterior);
    }
    if (this.posterior) {
      this.value = this.posterior.mean;
      this.significance = this.posterior.mass(this.value - scenario.t, this.value + scenario.t);
    }
  }

  /** @param {Density} posterior */
  #caseOf(posterior) {
    if (this.scenario.n === 0) {
      return "NO_COVER";
    }
    if (this.evidence.nUsed === 0) {
      return "DISCARDED";
    }
    if (this.n0 > 0 && this.n0 < 1 && posterior.mass(PILE_WIDTH, 1 - PILE_WIDTH) < 1 - PILE_MASS) {
      return "PILED_UP";
    }
    return "ORDINARY";
  }
}

/**
 * Estimate P(C | A) for a rule that covers n examples and is right on r. The numbers must have been checked.
 * @param {Rule} scenario
 */
export function estimate(scenario) {
  return new Fit({ ...DEFAULTS, ...scenario });
}

/**
 * The share of labels that are recorded as right, on average, when a rule's true probability is p.
 * @param {number} p
 * @param {{phi?: number, psi?: number}} noise
 */
export function recordedRate(p, { phi = 0, psi = 0 }) {
  return Math.min(psi + (1 - phi - psi) * p, 1);
}

/**
 * Equation 14: 2·(r·ln(r/(n·u)) + (n − r)·ln((n − r)/(n·(1 − u)))), with 0·ln 0 = 0, and u the recorded rate of P(C).
 * @param {Rule} rule
 */
export function likelihoodRatio(rule) {
  const { r, n } = rule;
  const rate = recordedRate(rule.prior, rule);
  const ofRight = r > 0 ? r * Math.log(r / n / rate) : 0;
  const ofWrong = r < n ? (n - r) * Math.log((n - r) / n / (1 - rate)) : 0;
  return Math.max(2 * (ofRight + ofWrong), 0);
}

/**
 * The p-value of the likelihood ratio, from χ² with one degree of freedom.
 * @param {Rule} rule
 */
export function likelihoodRatioPValue(rule) {
  return erfc(Math.sqrt(likelihoodRatio(rule) / 2));
}

/**
 * The complementary error function for x ≥ 0: a power series near 0, and a continued fraction in the tail
 * (Abramowitz and Stegun, 7.1.6 and 7.1.14).
 * @param {number} x
 */
export function erfc(x) {
  const terms = 60;
  const gaussian = Math.exp(-x * x) / Math.sqrt(Math.PI);
  if (x < 2) {
    let term = x;
    let series = 0;
    for (let k = 1; k <= terms; k++) {
      series += term;
      term *= (2 * x * x) / (2 * k + 1);
    }
    return 1 - 2 * gaussian * series;
  }
  let fraction = x;
  for (let k = terms; k >= 1; k--) {
    fraction = x + k / 2 / fraction;
  }
  return gaussian / fraction;
}
