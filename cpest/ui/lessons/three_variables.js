/** P(y | x1, x2) in the network Y → X1, Y → X2, as cpest/networks/studies/three_variables.py computes it. */

/**
 * @typedef {number[]} Counts n(y), n(x1, y), n(x2, y), n(¬y), n(x1, ¬y) and n(x2, ¬y).
 *
 * @typedef {object} Estimates
 * @property {number} wrongMl NaN where it is undefined.
 * @property {number} rightMl The midpoint, where several maxima tie.
 * @property {number} bayes With a prior count of 1.
 * @property {(w?: number) => number} likelihood P(D)·P(E) as a share of its maximum: at w, or else at wrong ML.
 */

const TIE = 1e-9;
const BISECTIONS = 44;

/**
 * P(y, x1, x2) and P(¬y, x1, x2), under tables fitted with a prior count in every cell.
 * @param {Counts} counts
 */
function joint([y, x1y, x2y, notY, x1NotY, x2NotY], priorCount = 0) {
  /** @type {(part: number, whole: number) => number} */
  const share = (part, whole) => (whole + priorCount > 0 ? (part + priorCount) / (whole + 2 * priorCount) : 0.5);
  return [
    share(y, y + notY) * share(x1y, y) * share(x2y, y),
    share(notY, y + notY) * share(x1NotY, notY) * share(x2NotY, notY),
  ];
}

/**
 * n·log((n + added)/n): what the data's log-likelihood gains from a cell, or loses from a row.
 * @param {number} n
 * @param {number} added
 */
function gain(n, added) {
  return n * Math.log1p(added / Math.max(n, 1));
}

/**
 * log P(D)·P(E), less the greatest log P(D), when a share w of the new instance joins the counts with y.
 * @param {Counts} counts
 * @param {number} w
 */
function logLikelihood(counts, w) {
  const [y, x1y, x2y, notY, x1NotY, x2NotY] = counts;
  const withY = gain(x1y, w) + gain(x2y, w) - gain(y, w);
  const withNotY = gain(x1NotY, 1 - w) + gain(x2NotY, 1 - w) - gain(notY, 1 - w);
  const [yes, no] = joint(counts.map((count, place) => count + (place < 3 ? w : 1 - w)));
  return withY + withNotY - gain(y + notY, 1) + Math.log(yes + no);
}

/**
 * EM's stable fixed points: where w (b − w)(d − w)(n + w) − (1 − w)(a + w)(c + w)(m − w) rises through zero.
 * @param {Counts} counts
 */
function stableFixedPoints([n, a, c, notY, x1NotY, x2NotY]) {
  const [m, b, d] = [notY + 1, x1NotY + 1, x2NotY + 1];
  const k3 = n - b - d - a - c + m + 1;
  const k2 = b * d - n * (b + d) - m + (a + c) * (m + 1) - a * c;
  const k1 = b * d * n - m * (a + c) + a * c * (m + 1);
  const k0 = -a * c * m;
  /** @param {number} w */
  const cubic = (w) => ((k3 * w + k2) * w + k1) * w + k0;

  // Between its turning points the cubic is monotone, so each piece has one root at most.
  const q = -(k2 + (k2 < 0 ? -1 : 1) * Math.sqrt(k2 ** 2 - 3 * k3 * k1));
  const turningPoints = [q / (3 * k3), k1 / q].filter((w) => w > 0 && w < 1);
  const cuts = [0, ...turningPoints.sort((one, other) => one - other), 1];
  const roots = [];
  for (let piece = 1; piece < cuts.length; piece += 1) {
    let [low, high] = [cuts[piece - 1], cuts[piece]];
    if (cubic(low) < 0 && cubic(high) > 0) {
      for (let step = 0; step < BISECTIONS; step += 1) {
        const middle = (low + high) / 2;
        [low, high] = cubic(middle) < 0 ? [middle, high] : [low, middle];
      }
      roots.push(low);
    }
  }
  return roots;
}

/**
 * @param {Counts} counts
 * @returns {Estimates}
 */
export function threeVariables(counts) {
  const candidates = [0, ...stableFixedPoints(counts), 1];
  const highest = Math.max(...candidates.map((w) => logLikelihood(counts, w)));
  const best = candidates.filter((w) => logLikelihood(counts, w) >= highest - TIE);
  const [yes, no] = joint(counts);
  const [bayesYes, bayesNo] = joint(counts, 1);
  return {
    wrongMl: yes / (yes + no),
    rightMl: (Math.min(...best) + Math.max(...best)) / 2,
    bayes: bayesYes / (bayesYes + bayesNo),
    likelihood: (w) => Math.exp((w === undefined ? Math.log(yes + no) : logLikelihood(counts, w)) - highest),
  };
}
