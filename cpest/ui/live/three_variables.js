/** P(y | x1, x2) in the network Y → X1, Y → X2, as cpest/networks/studies/three_variables.py computes it. */

/**
 * @typedef {number[]} Counts n(y), n(x1, y), n(x2, y), n(¬y), n(x1, ¬y) and n(x2, ¬y).
 * @typedef {number[]} Tables P(y), P(x1 | y), P(x2 | y), P(x1 | ¬y) and P(x2 | ¬y).
 *
 * @typedef {object} Estimates
 * @property {number} wrongMl NaN where it is undefined.
 * @property {number} rightMl The midpoint, where several maxima tie.
 * @property {number} bayes
 * @property {number[]} best The values of w with the highest likelihood, in rising order. None if it is flat.
 * @property {number[]} lower The other local maxima.
 * @property {(w?: number) => number} likelihood P(D)·P(E) as a share of its maximum: at w, or else at wrong ML.
 */

const TIE = 1e-9;
const BISECTIONS = 44;
const SAME_MAXIMUM = 1e-3; // Maxima closer than this are one: rounding can split a multiple root of the cubic.

/**
 * Fit the tables, with a prior count in every cell. A row without data gets ½.
 * @param {Counts} counts
 * @returns {Tables}
 */
export function tablesOf([y, x1y, x2y, notY, x1NotY, x2NotY], priorCount = 0) {
  /** @type {(part: number, whole: number) => number} */
  const share = (part, whole) => (whole + priorCount > 0 ? (part + priorCount) / (whole + 2 * priorCount) : 0.5);
  return [share(y, y + notY), share(x1y, y), share(x2y, y), share(x1NotY, notY), share(x2NotY, notY)];
}

/**
 * P(x1, x2).
 * @param {Tables} tables
 */
function evidence([y, x1y, x2y, x1NotY, x2NotY]) {
  return y * x1y * x2y + (1 - y) * x1NotY * x2NotY;
}

/**
 * P(y | x1, x2).
 * @param {Tables} tables
 */
function posterior(tables) {
  return (tables[0] * tables[1] * tables[2]) / evidence(tables);
}

/**
 * Fit the tables after a share w of the new instance has joined the counts with y, and the rest those with ¬y.
 * @param {Counts} counts
 * @param {number} w
 */
export function tablesAt(counts, w) {
  return tablesOf(counts.map((count, place) => count + (place < 3 ? w : 1 - w)));
}

/**
 * EM's path from a start. A step refits the tables, and takes their P(y | x1, x2) as the next w.
 * @param {Counts} counts
 * @param {number} start
 * @param {number} steps
 */
export function emPath(counts, start, steps) {
  const path = [start];
  for (let step = 0; step < steps; step += 1) {
    path.push(posterior(tablesAt(counts, path[step])));
  }
  return path;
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
  return withY + withNotY - gain(y + notY, 1) + Math.log(evidence(tablesAt(counts, w)));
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
 * The local maxima of a likelihood that is not flat, in rising order.
 * @param {Counts} counts
 */
function maximaOf(counts) {
  /** @param {number} w */
  const height = (w) => logLikelihood(counts, Math.min(Math.max(w, 0), 1));
  /** @param {number} w */
  const rank = (w) => height(w) + (Number.isInteger(w) ? 1e-12 : 0); // An end beats a root that only rounding parts from it.
  const peaks = [0, 1, ...stableFixedPoints(counts)]
    .sort((one, other) => rank(other) - rank(one))
    .filter(
      (w, place) => place === 0 || height(w) + 1e-12 >= Math.max(height(w - SAME_MAXIMUM), height(w + SAME_MAXIMUM)),
    );
  return peaks
    .filter((w, place) => peaks.slice(0, place).every((higher) => Math.abs(w - higher) > SAME_MAXIMUM))
    .sort((one, other) => one - other);
}

/**
 * @param {Counts} counts
 * @param {number} priorCount Bayes' count in every cell.
 * @returns {Estimates}
 */
export function threeVariables(counts, priorCount = 1) {
  const heights = [0, 0.2, 0.4, 0.6, 0.8, 1].map((w) => logLikelihood(counts, w));
  const maxima = Math.max(...heights) - Math.min(...heights) <= TIE ? [] : maximaOf(counts);
  const highest = Math.max(heights[0], ...maxima.map((w) => logLikelihood(counts, w)));
  const best = maxima.filter((w) => logLikelihood(counts, w) >= highest - TIE);
  const plain = tablesOf(counts);
  return {
    wrongMl: posterior(plain),
    rightMl: best.length > 0 ? (best[0] + best[best.length - 1]) / 2 : 0.5,
    bayes: posterior(tablesOf(counts, priorCount)),
    best,
    lower: maxima.filter((w) => !best.includes(w)),
    likelihood: (w) => Math.exp((w === undefined ? Math.log(evidence(plain)) : logLikelihood(counts, w)) - highest),
  };
}
