/** Densities as points to draw. The points follow each curve, so that a needle or a pole is not missed. */

import { Density } from "./distributions.js";

/** @import { Distribution } from "./distributions.js" */

/**
 * @typedef {object} Curve
 * @property {number[]} x
 * @property {number[]} y
 * @property {number} height The highest point that is not part of a pole.
 * @property {[number, number]} span Where nearly all the mass is.
 * @property {number} [atom] Where a point mass is. Its curve has no points.
 */

const EDGE = 1e-13;
const NEAR_END = [1e-7, 1e-5, 1e-4, 3e-4, 1e-3, 2e-3, 4e-3, 7e-3, 0.012];
const ACROSS_AXIS = [...NEAR_END, ...evenlySpaced(0.02, 0.98, 49), ...NEAR_END.map((p) => 1 - p)];
const ACROSS_SPAN = [-0.5, -0.15, ...evenlySpaced(0, 1, 101), 1.15, 1.5];

/**
 * @param {number} first
 * @param {number} last
 * @param {number} count
 */
export function evenlySpaced(first, last, count) {
  return Array.from({ length: count }, (_, index) => first + ((last - first) * index) / (count - 1));
}

/**
 * @param {Distribution} distribution
 * @param {number[]} through Further values of p at which the curve must have a point.
 * @returns {Curve}
 */
export function curveOf(distribution, through = []) {
  if (!(distribution instanceof Density)) {
    return { x: [], y: [], height: 0, span: [0, 1], atom: distribution?.mean };
  }
  const low = distribution.quantile(1e-5);
  const high = distribution.quantile(1 - 1e-5);
  const points = [...ACROSS_AXIS, ...ACROSS_SPAN.map((share) => low + share * (high - low)), ...through];
  const x = points.map((p) => Math.min(Math.max(p, EDGE), 1 - EDGE)).sort((one, other) => one - other);
  const y = x.map((p) => distribution.density(p));

  const poleWidth = Math.max(0.02 * (high - low), EDGE);
  const from = distribution.hasPoleAtZero ? poleWidth : 0;
  const to = distribution.hasPoleAtOne ? 1 - poleWidth : 1;
  const height = Math.max(0, ...y.filter((_, index) => from < x[index] && x[index] < to));
  return { x, y, height, span: [low, high] };
}
