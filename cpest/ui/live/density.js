/** The prior, the likelihood and the posterior of one rule, with the band of ±t and the 95% interval. */

import { Chart, lineTrace } from "./chart.js";
import { curveOf } from "./curves.js";
import { Density } from "./distributions.js";
import { tidy } from "./parameter.js";
import { isNoisy } from "./rule.js";
import { interval, number, percent, probability } from "./wording.js";

/** @import { Layout, Style, Trace } from "./chart.js" */
/** @import { Curve } from "./curves.js" */
/** @import { Fit } from "./rule.js" */

/**
 * @typedef {object} Method An entry of Python's `METHODS`.
 * @property {string} label
 * @property {string} summary
 * @property {string} reference
 * @property {string} formula
 * @property {string} formulaWithoutEvidence
 * @property {("m" | "total" | "domain_size")[]} parameters
 * @property {boolean} hasPosterior
 * @property {boolean} hasOwnMean Whether its prior's mean is not P(C).
 * @property {boolean} rare
 *
 * @typedef {object} RuleSpec What `rule_spec` in Python gives.
 * @property {Record<string, Style>} styles
 * @property {Record<string, string>} notes For each edge case.
 * @property {Record<string, Method>} methods
 *
 * @typedef {object} Densities What the chart shows.
 * @property {Fit} fit
 * @property {{name: string, fit: Fit}[]} ghosts Further posteriors to compare with.
 * @property {Fit | null} [other] The same rule under the other noise model.
 * @property {number | null} [truth] The rule's true probability, where it is known.
 * @property {boolean} [zoom] Show only the values of p where the posterior is.
 */

const RUNGS = [1, 1.5, 2, 3, 4, 6, 8, 10]; // Few steps, so that the axis seldom moves.
const LEAST_SHARE = 0.3; // Of the chart's height, that the posterior has during a drag.
const POLE_CUT = 3; // A pole is cut off at this many times the height of the chart.
const OPACITY = { band: "1a", mass: "73" }; // 10% and 45%, as the last digits of a colour.
const BLANK = "\u2002"; // Plotly removes an empty label, and then loses the one that takes its place.
const QUIET = { type: "scatter", mode: "lines", showlegend: false, hoverinfo: "skip" };
/** @type {Record<string, string>} */
const POSTERIOR_NAMES = { exact: "Exact posterior", winkler: "Winkler's posterior" };

/**
 * The top of a y axis with room for the posterior, and for the other curves unless that would flatten it.
 * @param {Curve} posterior
 * @param {Curve[]} others
 */
function axisTop(posterior, others) {
  let height = Math.max(...others.map((curve) => curve.height));
  if (posterior.height > 0) {
    height = Math.max(posterior.height, Math.min(height, 2 * posterior.height));
  }
  height = Math.max(height, 1);
  const decade = 10 ** Math.floor(Math.log10(height));
  return decade * (RUNGS.find((rung) => rung * decade >= height) ?? 10);
}

/** @param {number} top */
function ticksUpTo(top) {
  const decade = 10 ** Math.floor(Math.log10(top));
  const step = decade * ([0.5, 1].find((size) => top / decade <= 4 * size) ?? 2);
  return Array.from({ length: Math.floor(top / step + 1e-9) + 1 }, (_, index) => tidy(index * step));
}

/**
 * @param {Curve} posterior
 * @returns {[number, number]}
 */
function zoomedEnds({ span: [low, high] }) {
  const room = Math.max(high - low, 1e-9) / 4;
  return [Math.max(low - room, 0), Math.min(high + room, 1)];
}

/** The parts of the picture of one fit, each placed within the part of the plane that is shown. */
class Frame {
  /**
   * @param {Fit} fit
   * @param {string} colour The posterior's, as #rrggbb.
   * @param {number} top The density at the top of the y axis.
   * @param {number} scale The factor by which heights are drawn, to keep the posterior in view during a drag.
   * @param {[number, number]} ends Of the x axis.
   */
  constructor(fit, colour, top, scale, [left, right]) {
    this.fit = fit;
    this.colour = colour;
    this.top = top;
    this.scale = scale;
    this.left = left;
    this.right = right;
  }

  /**
   * A density as a line, or a point mass as a spike that ends in an arrow.
   * @param {string} name
   * @param {Curve} curve
   * @param {Style} style
   * @param {number} width
   */
  curve(name, { x, y, atom }, style, width) {
    if (atom !== undefined) {
      return {
        ...lineTrace(name, style, [atom, atom], [0, 0.85 * this.top], width),
        mode: "lines+markers",
        marker: { symbol: "triangle-up", size: [0, 14], opacity: 1 },
        hovertemplate: "all the mass is at %{x:.4~f}",
      };
    }
    const hovertemplate = "p = %{x:.4~f}<br>density %{y:.3~g}";
    return { ...lineTrace(name, style, x, this.#heights(y), width), hovertemplate, showlegend: x.length > 0 };
  }

  /**
   * The band of ±t, and the posterior mass inside it.
   * @param {Curve} posterior
   */
  band(posterior) {
    const { value, significance, scenario } = this.fit;
    if (Number.isNaN(significance)) {
      return [];
    }
    const [low, high] = [value - scenario.t, value + scenario.t];
    const filled = { ...QUIET, fill: "tozeroy", line: { width: 0 } };
    const isInside = posterior.x.map((p) => low <= p && p <= high);
    const x = posterior.x.filter((_, index) => isInside[index]);
    const y = posterior.y.filter((_, index) => isInside[index]);
    const band = { x: [Math.max(low, 0), Math.min(high, 1)], y: [this.top, this.top] };
    const legend = { name: "Within ±t of the estimate", showlegend: true, legendrank: 1100 };
    return [
      { ...filled, ...band, fillcolor: this.colour + OPACITY.band },
      { ...filled, ...legend, x, y: this.#heights(y), fillcolor: this.colour + OPACITY.mass },
    ];
  }

  /** The estimate as a stem, with its label on top. */
  stem() {
    const { value, significance, scenario } = this.fit;
    const lines = [`<b>estimate ${probability(value)}</b>`];
    if (!Number.isNaN(significance)) {
      lines.push(`${percent(significance)} within ±${number(scenario.t)}`);
    }
    return {
      ...QUIET,
      mode: "lines+text",
      x: [value, value],
      y: [0, 1.09 * this.top],
      text: [BLANK, lines.map((line) => `\u2002${line}\u2002`).join("<br>")],
      textposition: `middle ${this.#roomySide(value)}`,
      line: { color: this.colour, width: 1.5 },
    };
  }

  /** The 95% interval as a bar under the axis, with its label. */
  intervalBar() {
    const { colour, top, left, right } = this;
    const [low, high] = this.fit.interval();
    if (Number.isNaN(low)) {
      return [];
    }
    const bar = {
      ...QUIET,
      mode: "lines+markers",
      x: [low, high],
      y: [-0.125 * top, -0.125 * top],
      line: { color: colour, width: 5 },
      marker: { symbol: "line-ns", size: 10, line: { color: colour, width: 2 } },
    };
    const label = { ...QUIET, mode: "text", y: [-0.21 * top], text: [`95% interval: ${interval(low, high)}`] };

    // Near an end the label runs inwards from the bar's outer end, so that it fits a phone.
    const middle = (low + high) / 2;
    const position = (middle - left) / (right - left);
    if (position < 0.38) {
      return [bar, { ...label, x: [Math.min(low, left + 0.25)], textposition: "middle right" }];
    }
    if (position > 0.62) {
      return [bar, { ...label, x: [Math.max(high, right - 0.25)], textposition: "middle left" }];
    }
    return [bar, { ...label, x: [middle], textposition: "middle center" }];
  }

  /**
   * P(C) and r/n under the axis. Their labels face the middle, or away from each other when there is room for that.
   * @param {Style[]} styles
   */
  marks(styles) {
    const { r, n, prior } = this.fit.scenario;
    const frequency = n > 0 ? r / n : NaN;
    let sides = [this.#roomySide(prior), this.#roomySide(frequency)];
    if (Math.abs(prior - frequency) < 0.25 * (this.right - this.left)) {
      sides = prior > frequency ? ["right", "left"] : ["left", "right"];
    }
    return {
      ...QUIET,
      mode: "markers+text",
      x: [prior, frequency],
      y: [-0.05 * this.top, -0.05 * this.top],
      text: ["P(C)", "r/n"],
      textposition: sides.map((side) => `middle ${side}`),
      marker: {
        color: styles.map((style) => style.colour),
        symbol: styles.map((style) => style.symbol),
        size: 10,
        line: { width: 0 },
      },
    };
  }

  /** A line that says so while heights are not drawn to the axis. It stands opposite the estimate. */
  scaleNote() {
    const onLeft = this.#roomySide(this.fit.value) === "left";
    return {
      ...QUIET,
      mode: "text",
      x: [onLeft ? this.left : this.right],
      y: [0.93 * this.top],
      text: [this.scale === 1 ? BLANK : `\u2003heights × ${number(this.scale, 2)}\u2003`],
      textposition: onLeft ? "middle right" : "middle left",
    };
  }

  /** @returns {Layout} */
  axes() {
    const { top, left, right } = this;
    const margin = 0.015 * (right - left);
    return {
      xaxis: {
        title: { text: "p = P(C | A), the rule's true probability", standoff: 8 },
        range: [left - margin, right + margin],
        showgrid: false,
      },
      yaxis: {
        title: { text: "Density", standoff: 4 },
        range: [-0.26 * top, 1.2 * top],
        tickvals: ticksUpTo(top),
        tickformat: top >= 1e4 ? "~s" : "",
      },
    };
  }

  /** @param {number[]} densities */
  #heights(densities) {
    return densities.map((density) => Math.min(density * this.scale, POLE_CUT * this.top));
  }

  /**
   * The side on which a label at p has room.
   * @param {number} p
   */
  #roomySide(p) {
    return p < (this.left + this.right) / 2 ? "right" : "left";
  }
}

export class DensityChart extends Chart {
  #top = 0;

  /**
   * @param {Record<string, Style>} styles
   * @param {number} height
   */
  constructor(styles, height) {
    super({ name: "Prior, likelihood and posterior densities", height });
    this.styles = styles;
  }

  /**
   * @param {Densities} densities
   * @param {boolean} dragging Hold the y axis, and scale the curves if the posterior would not fit it.
   */
  show({ fit, ghosts, other, truth = null, zoom = false }, dragging) {
    const { scenario, value } = fit;
    const { styles } = this;
    const noisy = isNoisy(scenario);
    const style = styles[noisy ? scenario.noise_model : "exact"];
    const posterior = curveOf(fit.posterior, [value - scenario.t, value, value + scenario.t]);
    const likelihood = curveOf(scenario.n > 0 ? new Density(1, 1, scenario) : null);
    const rest = [
      { name: "Prior", curve: curveOf(fit.prior), style: styles.prior },
      { name: "Likelihood (scaled)", curve: likelihood, style: styles.likelihood },
      ...ghosts.map((ghost) => ({ name: ghost.name, curve: curveOf(ghost.fit.posterior), style: styles.ghost })),
    ];
    if (other) {
      const model = other.scenario.noise_model;
      rest.push({ name: POSTERIOR_NAMES[model], curve: curveOf(other.posterior), style: styles[model] });
    }

    if (!dragging || this.#top === 0) {
      const others = rest.map(({ curve }) => curve);
      this.#top = axisTop(posterior, others);
    }
    const main = fit.posterior ? posterior : likelihood;
    let scale = 1;
    if (dragging && main.height > 0) {
      scale = Math.min(Math.max(main.height, LEAST_SHARE * this.#top), this.#top) / main.height;
    }

    const frame = new Frame(fit, style.colour, this.#top, scale, zoom ? zoomedEnds(main) : [0, 1]);
    const truths = truth === null ? [] : [lineTrace("The truth", styles.truth, [truth, truth], [0, this.#top])];
    const traces = [
      ...frame.band(posterior),
      ...rest.map((line) => frame.curve(line.name, line.curve, line.style, 2)),
      frame.curve(other ? POSTERIOR_NAMES[scenario.noise_model] : "Posterior", posterior, style, 3),
      ...truths.map((trace) => ({ ...trace, hoverinfo: "skip" })),
      frame.stem(),
      ...frame.intervalBar(),
      { ...frame.marks([styles.prior, styles.likelihood]), cliponaxis: zoom },
      frame.scaleNote(),
    ];
    this.draw(traces, frame.axes());
    if (!dragging) {
      this.plot.ariaLabel = `Densities. Estimate ${probability(value)}; 95% interval ${interval(...fit.interval())}.`;
    }
  }
}
