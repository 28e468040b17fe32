/** Two rates as pictures: their posteriors, and beside them the posterior of the gap. */

import { Chart, lineTrace } from "../live/chart.js";
import { curveOf, evenlySpaced } from "../live/curves.js";
import { element } from "../live/dom.js";
import { percent } from "../live/wording.js";
import { inPoints } from "./comparison.js";

/** @import { Style } from "../live/chart.js" */
/** @import { Difference } from "../live/difference.js" */
/** @import { Comparison } from "./comparison.js" */

const HEIGHT = 330;
const BINS = 64;
const REACH = 4.5; // Of the gap's curve, in standard deviations.
const QUIET = { type: "scatter", mode: "lines", showlegend: false, hoverinfo: "skip" };
// Heights are shares of the highest, so that the axis holds still.
const Y_AXIS = { title: { text: "Density", standoff: 4 }, range: [-0.26, 1.2], tickvals: [0], ticktext: [""] };
const MARGIN = { l: 30, r: 10, t: 6, b: 44 };

/**
 * The gap's density, as the mass in each of some bins: a pole then keeps its area.
 * @param {Difference} gap
 */
export function gapCurve(gap) {
  const [low, high] = [-1, 1].map((side) => Math.min(Math.max(gap.value + side * REACH * gap.deviation, -1), 1));
  const edges = evenlySpaced(low, high, BINS + 1);
  const above = edges.map((edge) => gap.probabilityAbove(edge));
  const width = (high - low) / BINS;
  const x = edges.slice(1).map((edge) => edge - width / 2);
  return { x, y: x.map((_, bin) => Math.max(above[bin] - above[bin + 1], 0) / width) };
}

/**
 * The part of a curve on one side of 0, which ends exactly there.
 * @param {number[]} x
 * @param {number[]} y
 * @param {1 | -1} side
 */
function sideOf(x, y, side) {
  const after = x.findIndex((value) => value > 0);
  const atZero = after > 0 ? y[after] - ((y[after] - y[after - 1]) * x[after]) / (x[after] - x[after - 1]) : 0;
  const points = x.map((value, index) => [value, y[index]]).filter(([value]) => side * value > 0);
  const closed = side > 0 ? [[0, atZero], ...points] : [...points, [0, atZero]];
  return { x: closed.map(([value]) => value), y: closed.map(([, height]) => height) };
}

/** An x axis that fits its curves at rest. During a drag it only grows, and in large steps, since that takes a redraw. */
class Axis {
  range = [NaN, NaN];

  /**
   * @param {number[]} values
   * @param {[number, number]} limits
   * @param {boolean} dragging
   */
  fit(values, [least, most], dragging) {
    const [low, high] = [Math.min(...values), Math.max(...values)];
    if (!(dragging && this.range[0] <= low && high <= this.range[1])) {
      const room = (high - low || 0.1 * most) * (dragging ? 1 : 0.15);
      const margin = 0.015 * Math.min(high - low + 2 * room, most - least);
      this.range = [Math.max(low - room, least - margin), Math.min(high + room, most + margin)];
    }
    return this.range;
  }
}

export class ComparisonCharts {
  #rateAxis = new Axis();
  #gapAxis = new Axis();

  /** @param {Record<string, Style>} styles */
  constructor(styles) {
    this.styles = styles;
    this.rates = new Chart({ name: "The posteriors of the two rates", height: HEIGHT });
    this.gap = new Chart({ name: "The posterior of the gap", height: HEIGHT });
    this.element = element("div", { class: "cp-comparison" }, this.rates.element, this.gap.element);
  }

  /**
   * @param {Comparison} comparison
   * @param {boolean} dragging
   */
  show(comparison, dragging) {
    this.#showRates(comparison, dragging);
    this.gap.element.hidden = !(comparison.gap.deviation > 0);
    if (!this.gap.element.hidden) {
      this.#showGap(comparison.gap, dragging);
    }
  }

  /**
   * @param {Comparison} comparison
   * @param {boolean} dragging
   */
  #showRates({ a, b }, dragging) {
    const sides = [
      { name: "A", fit: a, curve: curveOf(a.posterior), style: this.styles.ghost, level: -0.08 },
      { name: "B", fit: b, curve: curveOf(b.posterior), style: this.styles.exact, level: -0.18 },
    ];
    const top = Math.max(...sides.map(({ curve }) => curve.height));
    const traces = sides.flatMap(({ name, fit, curve, style, level }) => {
      const heights = curve.y.map((density) => Math.min(density / top, 3));
      const [x, y] = heights.length ? [curve.x, heights] : [Array(2).fill(fit.value), [0, 1]];
      const [low, high] = fit.interval();
      const bar = { x: [low, fit.value, high], y: Array(3).fill(level), line: { color: style.colour, width: 3 } };
      const marker = { size: [0, 10, 0], opacity: 1, symbol: style.symbol };
      return [
        { ...lineTrace(name, style, x, y, 3), hovertemplate: "%{x:.1%}" },
        { ...QUIET, ...bar, mode: "lines+markers", marker },
      ];
    });
    const ends = sides.flatMap(({ fit: { posterior, value } }) =>
      [0.001, 0.999].map((level) => posterior?.quantile(level) ?? value),
    );
    const title = { text: "True rate, with 95% intervals", standoff: 8 };
    const xaxis = { title, range: this.#rateAxis.fit(ends, [0, 1], dragging), tickformat: "~%", showgrid: false };
    this.rates.draw(traces, { xaxis, yaxis: Y_AXIS, margin: MARGIN });
  }

  /**
   * @param {Difference} gap
   * @param {boolean} dragging
   */
  #showGap(gap, dragging) {
    const { ghost, exact, truth } = this.styles;
    const curve = gapCurve(gap);
    const top = Math.max(...curve.y);
    const [x, y] = [curve.x.map((share) => 100 * share), curve.y.map((density) => density / top)];
    const [low, high] = gap.interval().map((share) => 100 * share);
    const range = this.#gapAxis.fit([0, low, high, ...x.filter((_, bin) => y[bin] > 0.01)], [-100, 100], dragging);
    const filled = { ...QUIET, showlegend: true, fill: "tozeroy", line: { width: 0 } };
    const chance = Math.min(Math.max(gap.chanceHigher, 1e-9), 1 - 1e-9);
    const labels = {
      x: [range[0], range[1], (range[0] + range[1]) / 2],
      y: [1.12, 1.12, -0.19],
      text: [
        `A higher: ${percent(1 - chance)}`,
        `<b>B higher: ${percent(chance)}</b>`,
        `95% interval: ${inPoints(gap).range}`,
      ],
      textposition: ["middle right", "middle left", "middle center"],
    };
    const traces = [
      { ...filled, ...sideOf(x, y, -1), name: "A is higher", fillcolor: `${ghost.colour}73` },
      { ...filled, ...sideOf(x, y, 1), name: "B is higher", fillcolor: `${exact.colour}73` },
      { ...lineTrace("Gap", truth, x, y, 2), showlegend: false, hovertemplate: "%{x:.3~g} points" },
      { ...lineTrace("No gap", truth, [0, 0], [-0.12, 1.04], 1.5), ...QUIET },
      { ...QUIET, x: [low, high], y: [-0.08, -0.08], line: { color: truth.colour, width: 5 } },
      { ...QUIET, ...labels, mode: "text" },
    ];
    const xaxis = { title: { text: "The gap, B − A, in points", standoff: 8 }, range, showgrid: false };
    this.gap.draw(traces, { xaxis, yaxis: Y_AXIS, margin: MARGIN });
  }
}
