/** The likelihood of the three-variable network along w, with its maxima and wrong ML. */

import { Chart } from "./chart.js";

/** @import { Style } from "./chart.js" */
/** @import { Estimates } from "./three_variables.js" */

const POINTS = Array.from({ length: 201 }, (_, place) => place / 200);
const LAYOUT = {
  xaxis: { title: { text: "Chance w that the new patient is ill" }, range: [-0.03, 1.03] },
  yaxis: { title: { text: "Likelihood, relative to the best" }, range: [-0.05, 1.08] },
};

export class LikelihoodChart extends Chart {
  /**
   * @param {Record<string, Style>} styles
   * @param {number} height
   */
  constructor(styles, height) {
    super({ name: "The likelihood of the records and the new patient, along w", height });
    this.styles = styles;
  }

  /** @param {{estimates: Estimates}} shown */
  show({ estimates: { wrongMl, best, lower, likelihood } }) {
    const hovertemplate = "w = %{x:.4~f}: %{y:.3~g}";
    /** @type {(name: string, style: string, x: number[], size: number, y?: number[]) => object} */
    const marks = (name, style, x, size, y = x.map((w) => likelihood(w))) => {
      const marker = { color: this.styles[style].colour, symbol: this.styles[style].symbol, size };
      return { mode: "markers", name, x, y, marker, hovertemplate, showlegend: x.length > 0 };
    };
    const curve = { x: POINTS, y: POINTS.map((w) => likelihood(w)), hovertemplate };
    const line = { color: this.styles.guide.colour, width: 2.5 };
    const traces = [
      { mode: "lines", name: "How well each w explains all patients", ...curve, line },
      marks("Lower maximum", "guide", lower, 12),
      marks("Right ML (dot)", "right_ml", best, 18),
      marks("Wrong ML (cross)", "wrong_ml", Number.isNaN(wrongMl) ? [] : [wrongMl], 13, [likelihood()]),
    ];
    this.draw(traces, LAYOUT);
  }
}
