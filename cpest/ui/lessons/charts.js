/** The kinds of chart that a lesson can have. */

import { Chart } from "../live/chart.js";
import { DensityChart } from "../live/density.js";
import { LikelihoodChart } from "../live/likelihood.js";
import { crowdChart } from "./crowd.js";

/** @import { RuleSpec } from "../live/density.js" */
/** @import { View } from "./spec.js" */

/**
 * @typedef {object} LessonChart
 * @property {HTMLElement} element
 * @property {(chart: any, dragging: boolean) => void} draw Takes a view's chart, of the kind that it was made for.
 * @property {() => void} destroy
 */

const HEIGHT = 300;

/**
 * Make the chart for a lesson's views.
 * @param {View["chart"]} first The first view's chart.
 * @param {RuleSpec} rule
 * @returns {LessonChart}
 */
export function chartFor(first, rule) {
  if (first.kind === "Density") {
    const densities = new DensityChart(rule, HEIGHT);
    return {
      element: densities.element,
      draw: ({ fit, ghosts, truth }, dragging) => densities.show(fit, { dragging, ghosts, truth: truth ?? undefined }),
      destroy: () => densities.destroy(),
    };
  }
  if (first.kind === "Likelihood") {
    const chart = new LikelihoodChart(rule.styles, HEIGHT);
    return { element: chart.element, draw: ({ estimates }) => chart.show(estimates), destroy: () => chart.destroy() };
  }
  if (first.kind === "Crowd") {
    return crowdChart(rule.styles);
  }
  const plot = new Chart({ name: first.name, height: HEIGHT });
  return {
    element: plot.element,
    draw: ({ traces, xaxis, yaxis }) => plot.draw(traces, { xaxis, yaxis }),
    destroy: () => plot.destroy(),
  };
}
