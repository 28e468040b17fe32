/** The distributions that a rule's probability can have: a density, or all the mass at one point. */

// Gauss–Legendre nodes and weights on [0, 1].
const NODES = [
  0.0198550717512319, 0.1016667612931866, 0.2372337950418355, 0.4082826787521751, 0.5917173212478249,
  0.7627662049581645, 0.8983332387068134, 0.9801449282487681,
];
const WEIGHTS = [
  0.0506142681451881, 0.1111905172266872, 0.1568533229389436, 0.181341891689181, 0.181341891689181, 0.1568533229389436,
  0.1111905172266872, 0.0506142681451881,
];
const WIDEST_PANEL = 2;
const STEEPEST_FALL = 4; // Of the log density, across one panel.
const NEGLIGIBLE_LOG = -30;
const NEGLIGIBLE_RATE = 1e-100;
const LEAST_SHARE = 1e-9; // An expectation leaves out the panels that hold less of the mass.
const TOWARDS_A_BEND = [0, ...[0.3, 0.03, 3e-3, 1e-4].flatMap((offset) => [-offset, offset])];

/** @param {number} x */
const expit = (x) => 1 / (1 + Math.exp(-x));

/** @param {number} p */
const logit = (p) => Math.log(p) - Math.log1p(-p);

/**
 * The point between two ends at which a condition stops holding.
 * @param {(x: number) => boolean} isBelow
 * @param {number} low
 * @param {number} high
 * @param {number} steps
 */
export function bisect(isBelow, low, high, steps) {
  for (let step = 0; step < steps; step++) {
    const middle = (low + high) / 2;
    if (isBelow(middle)) {
      low = middle;
    } else {
      high = middle;
    }
  }
  return (low + high) / 2;
}

/**
 * power × log(value / atPeak), where value = atPeak + change. Near the peak, log1p keeps the digits.
 * @param {number} power
 * @param {number} value
 * @param {number} atPeak
 * @param {number} change
 */
function logFactor(power, value, atPeak, change) {
  if (power === 0) {
    return 0;
  }
  const relative = change / atPeak;
  return power * (relative > -0.5 ? Math.log1p(relative) : Math.log(value / atPeak));
}

/** All the mass at one point. */
export class PointMass {
  /** @param {number} point */
  constructor(point) {
    this.mean = point;
    this.variance = 0;
  }

  /**
   * @param {number} low
   * @param {number} high
   */
  mass(low, high) {
    return low <= this.mean && this.mean <= high ? 1 : 0;
  }

  quantile() {
    return this.mean;
  }
}

/**
 * The density ∝ p^(a−1) (1−p)^(b−1) u^r (1−u)^(n−r), with u = ψ + (1−φ−ψ)p. Without counts it is Beta(a, b).
 *
 * It is integrated on the scale logit p, where it has one peak, and where a pole at 0 or 1 becomes an exponential
 * tail with a closed form. Positions are offsets from the peak, which keeps a needle of 10¹² examples clear of
 * rounding error.
 */
export class Density {
  /** @type {Map<number, number>} The chart, the sentence and the notes all ask for the same few. */
  #quantiles = new Map();
  /** @type {number | undefined} */
  #variance;

  /**
   * @param {number} a
   * @param {number} b
   * @param {{r: number, n: number, phi: number, psi: number}} [counts] Counts that were recorded with noise.
   */
  constructor(a, b, { r, n, phi, psi } = { r: 0, n: 0, phi: 0, psi: 0 }) {
    this.a = a;
    this.b = b;
    this.right = r;
    this.wrong = n - r;
    this.phi = phi < NEGLIGIBLE_RATE ? 0 : phi;
    this.psi = psi < NEGLIGIBLE_RATE ? 0 : psi;
    this.gain = 1 - phi - psi;

    // Beyond these ends the density is a pure exponential, to 1e-9, with these rates of decay.
    const reach = Math.log1p(a + b + n) + 21;
    const lowest = Math.log(this.psi || 1) - reach;
    const highest = reach - Math.log(this.phi || 1);
    this.decayAtZero = this.psi === 0 ? a + this.right : a;
    this.decayAtOne = this.phi === 0 ? b + this.wrong : b;
    this.hasPoleAtZero = this.decayAtZero < 1;
    this.hasPoleAtOne = this.decayAtOne < 1;

    this.peak = bisect((x) => this.#slope(x) > 0, lowest, highest, 56);
    this.peakP = expit(this.peak);
    this.peakQ = expit(-this.peak);
    const below = this.#edgesTowards(lowest - this.peak, this.decayAtZero);
    const above = this.#edgesTowards(highest - this.peak, this.decayAtOne);
    this.edges = [...below.reverse(), 0, ...above];
    this.firstEdge = this.edges[0];
    this.lastEdge = this.edges[this.edges.length - 1];
    this.tailAtZero = Math.exp(this.#logDensity(this.firstEdge)) / this.decayAtZero;
    this.tailAtOne = Math.exp(this.#logDensity(this.lastEdge)) / this.decayAtOne;

    /** The unnormalised mass below each edge. */
    this.cumulative = [this.tailAtZero];
    let moment = this.tailAtOne;
    for (let panel = 0; panel < this.edges.length - 1; panel++) {
      const integral = this.#integrate(this.edges[panel], this.edges[panel + 1]);
      this.cumulative.push(this.cumulative[panel] + integral.mass);
      moment += integral.moment;
    }
    this.total = this.cumulative[this.edges.length - 1] + this.tailAtOne;
    this.mean = n === 0 ? a / (a + b) : Math.min(moment / this.total, 1);
  }

  /** @returns {number} */
  get variance() {
    const { mean } = this;
    this.#variance ??= this.#expectation((x) => (expit(x) - mean) ** 2, [], mean ** 2, (1 - mean) ** 2);
    return this.#variance;
  }

  /**
   * The chance that p is more than `gap` above the p of another density, which is independent.
   * @param {Density} other
   * @param {number} gap
   */
  chanceAbove(other, gap) {
    // Near a pole, p has no digits left, so a gap of 0 stays on the logit scale.
    const otherIsBelow = (/** @type {number} */ x) => (gap === 0 ? other.#cdfOfLogit(x) : other.cdf(expit(x) - gap));
    let atZero = otherIsBelow(this.peak + this.firstEdge);
    let atOne = otherIsBelow(this.peak + this.lastEdge);
    if (gap === 0) {
      // Where two exponential tails race each other, the one that falls faster stays further in.
      atZero *= this.decayAtZero / (this.decayAtZero + other.decayAtZero);
      atOne = 1 - ((1 - atOne) * this.decayAtOne) / (this.decayAtOne + other.decayAtOne);
    }
    const bends = [other.decayAtZero < 3 ? gap : NaN, other.decayAtOne < 3 ? 1 + gap : NaN];
    const cuts = bends.filter((p) => p > 0 && p < 1).flatMap((p) => TOWARDS_A_BEND.map((offset) => logit(p) + offset));
    return Math.min(Math.max(this.#expectation(otherIsBelow, cuts, atZero, atOne), 0), 1);
  }

  /**
   * The mean of a function of logit p, given where it changes sharply, and its means in the two tails.
   * @param {(x: number) => number} ofLogit
   * @param {number[]} cuts
   * @param {number} atZero
   * @param {number} atOne
   */
  #expectation(ofLogit, cuts, atZero, atOne) {
    const offsets = cuts.map((x) => x - this.peak).sort((one, other) => one - other);
    let sum = atZero * this.tailAtZero + atOne * this.tailAtOne;
    for (let panel = 0; panel < this.edges.length - 1; panel++) {
      if (this.cumulative[panel + 1] - this.cumulative[panel] > LEAST_SHARE * this.total) {
        const [low, high] = this.edges.slice(panel, panel + 2);
        const ends = [low, ...offsets.filter((offset) => low < offset && offset < high), high];
        for (let piece = 1; piece < ends.length; piece++) {
          sum += this.#integrate(ends[piece - 1], ends[piece], ofLogit).moment;
        }
      }
    }
    return sum / this.total;
  }

  /** @param {number} p Strictly between 0 and 1. */
  density(p) {
    return Math.exp(this.#logDensity(logit(p) - this.peak)) / (this.total * p * (1 - p));
  }

  /** @param {number} p */
  cdf(p) {
    return this.#cdfOfLogit(logit(Math.min(Math.max(p, 0), 1)));
  }

  /** @param {number} x */
  #cdfOfLogit(x) {
    const offset = x - this.peak;
    if (offset <= this.firstEdge) {
      return (this.tailAtZero * Math.exp(this.decayAtZero * (offset - this.firstEdge))) / this.total;
    }
    if (offset >= this.lastEdge) {
      return 1 - (this.tailAtOne * Math.exp(this.decayAtOne * (this.lastEdge - offset))) / this.total;
    }
    const panel = this.edges.findLastIndex((edge) => edge <= offset);
    return Math.min((this.cumulative[panel] + this.#integrate(this.edges[panel], offset).mass) / this.total, 1);
  }

  /**
   * The chance that low ≤ p ≤ high.
   * @param {number} low
   * @param {number} high
   */
  mass(low, high) {
    return Math.max(this.cdf(high) - this.cdf(low), 0);
  }

  /** @param {number} level */
  quantile(level) {
    // However the mass piles up, a bound of exactly 0 or 1 would claim certainty.
    const known =
      this.#quantiles.get(level) ?? Math.min(Math.max(this.#findQuantile(level), Number.MIN_VALUE), 1 - Number.EPSILON);
    this.#quantiles.set(level, known);
    return known;
  }

  /** @param {number} level */
  #findQuantile(level) {
    const massBelow = level * this.total;
    const massAbove = (1 - level) * this.total;
    if (massBelow <= this.tailAtZero) {
      return expit(this.peak + this.firstEdge + Math.log(massBelow / this.tailAtZero) / this.decayAtZero);
    }
    if (massAbove <= this.tailAtOne) {
      return expit(this.peak + this.lastEdge - Math.log(massAbove / this.tailAtOne) / this.decayAtOne);
    }
    const panel = this.cumulative.slice(0, -1).findLastIndex((mass) => mass < massBelow);
    const start = this.edges[panel];
    const wanted = massBelow - this.cumulative[panel];
    const offset = bisect((end) => this.#integrate(start, end).mass < wanted, start, this.edges[panel + 1], 24);
    return expit(this.peak + offset);
  }

  /**
   * The derivative of the log density, on the logit scale.
   * @param {number} x
   */
  #slope(x) {
    const p = expit(x);
    const q = expit(-x);
    const ofCounts = this.right / (this.psi + this.gain * p) - this.wrong / (this.phi + this.gain * q);
    return this.a * q - this.b * p + this.gain * p * q * ofCounts;
  }

  /**
   * The log density on the logit scale, less its value at the peak.
   * @param {number} offset
   */
  #logDensity(offset) {
    const { peakP, peakQ, phi, psi, gain } = this;
    const grown = peakP * Math.exp(offset);
    const p = grown / (peakQ + grown);
    const q = peakQ / (peakQ + grown);
    const change = Math.expm1(offset) * peakP * q;
    return (
      logFactor(this.a, p, peakP, change) +
      logFactor(this.b, q, peakQ, -change) +
      logFactor(this.right, psi + gain * p, psi + gain * peakP, gain * change) +
      logFactor(this.wrong, phi + gain * q, phi + gain * peakQ, -gain * change)
    );
  }

  /**
   * The edges of panels from the peak outwards, until the end or until what lies beyond is negligible.
   * @param {number} end
   * @param {number} decay
   */
  #edgesTowards(end, decay) {
    const floor = NEGLIGIBLE_LOG + Math.log(Math.min(decay, 1));
    const edges = [];
    let distance = 0;
    let height = 0;
    let width = WIDEST_PANEL;
    while (distance < Math.abs(end) && height > floor) {
      const nextHeight = this.#logDensity(Math.sign(end) * (distance + width));
      if (height - nextHeight > STEEPEST_FALL) {
        width /= 2;
      } else {
        distance += width;
        height = nextHeight;
        edges.push(Math.sign(end) * distance);
        width = Math.min(2 * width, WIDEST_PANEL);
      }
    }
    return edges;
  }

  /**
   * The integrals of the unnormalised density, and of a function of logit p times it, within one panel.
   * @param {number} low
   * @param {number} high
   */
  #integrate(low, high, ofLogit = expit) {
    let mass = 0;
    let moment = 0;
    for (let node = 0; node < NODES.length; node++) {
      const offset = low + (high - low) * NODES[node];
      const weighted = (high - low) * WEIGHTS[node] * Math.exp(this.#logDensity(offset));
      mass += weighted;
      moment += weighted * ofLogit(this.peak + offset);
    }
    return { mass, moment };
  }
}

/** @typedef {Density | PointMass | null} Distribution Null where there is none. */
