/** The gap between two rates, as `cpest.difference` computes it. */

import { Density, PointMass } from "./distributions.js";

/** @import { Fit } from "./rule.js" */

const TOLERANCE = 1e-6; // Of a chance.
const MOST_STEPS = 60;

/** The first fit's probability less the second's. Where either has no posterior, only `value` is a number. */
export class Difference {
  /** @type {[number, number] | null} */
  #interval = null;

  /**
   * @param {Fit} first
   * @param {Fit} second
   */
  constructor(first, second) {
    this.first = first.posterior;
    this.second = second.posterior;
    this.value = first.value - second.value;
    this.deviation = this.first && this.second ? Math.sqrt(this.first.variance + this.second.variance) : NaN;
    this.chanceHigher = this.probabilityAbove(0);
  }

  /**
   * P(p₁ − p₂ > d) = ∫ P(p₁ > p + d) dF₂(p), integrated over the narrower of the two.
   * @param {number} threshold d
   */
  probabilityAbove(threshold) {
    const { first, second } = this;
    if (!first || !second) {
      return NaN;
    }
    if (first instanceof PointMass) {
      return second instanceof Density ? second.cdf(first.mean - threshold) : Number(this.value > threshold);
    }
    if (second instanceof PointMass) {
      return 1 - first.cdf(second.mean + threshold);
    }
    if (first.variance < second.variance) {
      return first.chanceAbove(second, threshold);
    }
    return 1 - second.chanceAbove(first, -threshold);
  }

  /** The equal-tailed 95% credible interval. */
  interval() {
    this.#interval ??= [this.#quantile(0.025), this.#quantile(0.975)];
    return this.#interval;
  }

  /** Whether the interval lies on one side of 0. */
  get isSettled() {
    const [low, high] = this.interval();
    return low > 0 || high < 0;
  }

  /**
   * Secant steps from the normal distribution's quantile, with a halving wherever one would leave the bracket.
   * @param {number} level 0.025 or 0.975.
   */
  #quantile(level) {
    if (!(this.deviation > 0)) {
      return this.value + this.deviation;
    }
    let [low, high] = [-1, 1];
    let gap = Math.min(Math.max(this.value + Math.sign(level - 0.5) * 1.96 * this.deviation, low), high);
    let slope = 0.058 / this.deviation;
    let last = { gap: NaN, excess: NaN };
    for (let step = 0; step < MOST_STEPS; step++) {
      const excess = 1 - this.probabilityAbove(gap) - level;
      if (Math.abs(excess) < TOLERANCE) {
        break;
      }
      [low, high] = excess > 0 ? [low, gap] : [gap, high];
      slope = (excess - last.excess) / (gap - last.gap) || slope;
      last = { gap, excess };
      const next = gap - excess / slope;
      gap = low < next && next < high && step < MOST_STEPS / 3 ? next : (low + high) / 2;
    }
    return gap;
  }
}
