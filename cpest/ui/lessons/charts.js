/** The three kinds of chart that a lesson can have. */

import { Chart } from "../live/chart.js";
import { DensityChart } from "../live/density.js";

/** @import { RuleSpec } from "../live/density.js" */
/** @import { Estimates } from "./three_variables.js" */
/** @import { View } from "./spec.js" */

/**
 * @typedef {object} LessonChart
 * @property {HTMLElement} element
 * @property {(chart: any, dragging: boolean) => void} draw Takes a view's chart, of the kind that it was made for.
 * @property {() => void} destroy
 */

const HEIGHT = 300;
const POINTS = Array.from({ length: 201 }, (_, place) => place / 200);
const LIKELIHOOD_LAYOUT = {
  xaxis: { title: { text: "Chance w that the new patient is ill" }, range: [-0.03, 1.03] },
  yaxis: { title: { text: "Likelihood, relative to the best" }, range: [-0.05, 1.08] },
};

/**
 * The likelihood along w, with the two ML estimates on it.
 * @param {Estimates} estimates
 * @param {RuleSpec["styles"]} styles
 */
function likelihoodTraces({ wrongMl, rightMl, likelihood }, styles) {
  /** @type {(name: string, style: string, w: number, height: number, size: number) => object} */
  const mark = (name, style, w, height, size) => {
    const marker = { color: styles[style].colour, symbol: styles[style].symbol, size };
    return { mode: "markers", name, x: [w], y: [height], marker };
  };
  const line = { color: styles.guide.colour, width: 2.5 };
  const traces = [
    {
      mode: "lines",
      name: "How well each w explains all patients",
      x: POINTS,
      y: POINTS.map((w) => likelihood(w)),
      line,
    },
    mark("Right ML (dot)", "right_ml", rightMl, 1, 18),
  ];
  if (!Number.isNaN(wrongMl)) {
    traces.push(mark("Wrong ML (cross)", "wrong_ml", wrongMl, likelihood(), 12));
  }
  return traces;
}

/**
 * Make the chart for a lesson's views.
 * @param {View["chart"]} first The first view's chart.
 * @param {RuleSpec} rule
 * @returns {LessonChart}
 */
export function chartFor(first, rule) {
  if (first.kind === "Density") {
    const densities = new DensityChart(rule, { height: HEIGHT });
    return {
      element: densities.element,
      draw: ({ fit, ghosts, truth }, dragging) => densities.draw(fit, { dragging, ghosts, truth: truth ?? undefined }),
      destroy: () => densities.destroy(),
    };
  }
  const name = first.kind === "Figure" ? first.name : "The likelihood along w";
  const plot = new Chart({ name, height: HEIGHT });
  return {
    element: plot.element,
    draw: (chart) => {
      if (chart.kind === "Figure") {
        plot.draw(chart.traces, { xaxis: chart.xaxis, yaxis: chart.yaxis });
      } else {
        plot.draw(likelihoodTraces(chart.estimates, rule.styles), LIKELIHOOD_LAYOUT);
      }
    },
    destroy: () => plot.destroy(),
  };
}
