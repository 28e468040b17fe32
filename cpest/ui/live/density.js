/** The prior, the likelihood and the posterior of one rule, with the band of ±t and the 95% interval. */

import { Chart } from "./chart.js";
import { curveOf } from "./curves.js";
import { Density } from "./distributions.js";
import { tidy } from "./parameter.js";
import { isNoisy } from "./rule.js";
import { interval, number, percent, probability } from "./wording.js";

/** @import { Trace } from "./chart.js" */
/** @import { Curve } from "./curves.js" */
/** @import { Fit } from "./rule.js" */

/**
 * @typedef {{colour: string, dash: string, symbol: string}} Style
 *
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
 * @typedef {object} Frame The part of the plane that is shown.
 * @property {number} top The density at the top of the y axis.
 * @property {number} scale The factor by which heights are drawn, to keep the posterior in view during a drag.
 * @property {[number, number]} ends Of the x axis.
 */

const RUNGS = [1, 1.5, 2, 3, 4, 6, 8, 10]; // Few steps, so that the axis seldom moves.
const LEAST_SHARE = 0.3; // Of the chart's height, that the posterior has during a drag.
const POLE_CUT = 3; // A pole is cut off at this many times the height of the chart.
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

/**
 * @param {string} colour As #rrggbb.
 * @param {number} opacity
 */
function faint(colour, opacity) {
  const channels = [1, 3, 5].map((start) => parseInt(colour.slice(start, start + 2), 16));
  return `rgba(${channels.join(", ")}, ${opacity})`;
}

/**
 * @param {number[]} densities
 * @param {Frame} frame
 */
function drawnHeights(densities, { top, scale }) {
  return densities.map((density) => Math.min(density * scale, POLE_CUT * top));
}

/**
 * The side on which a label at p has room.
 * @param {number} p
 * @param {Frame} frame
 */
function roomySide(p, { ends }) {
  return p < (ends[0] + ends[1]) / 2 ? "right" : "left";
}

/**
 * A density as a line, or a point mass as a spike that ends in an arrow.
 * @param {string} name
 * @param {Curve} curve
 * @param {Style} style
 * @param {number} width
 * @param {Frame} frame
 * @returns {Trace}
 */
function curveTrace(name, curve, style, width, frame) {
  const trace = { type: "scatter", name, line: { color: style.colour, dash: style.dash, width } };
  if (curve.atom !== undefined) {
    return {
      ...trace,
      mode: "lines+markers",
      x: [curve.atom, curve.atom],
      y: [0, 0.85 * frame.top],
      marker: { symbol: "triangle-up", size: [0, 14], opacity: 1 },
      hovertemplate: "all the mass is at %{x:.4~f}",
    };
  }
  const hovertemplate = "p = %{x:.4~f}<br>density %{y:.3~g}";
  const showlegend = curve.x.length > 0;
  return { ...trace, mode: "lines", x: curve.x, y: drawnHeights(curve.y, frame), hovertemplate, showlegend };
}

/**
 * The band of ±t, and the posterior mass inside it.
 * @param {Fit} fit
 * @param {Curve} posterior
 * @param {string} colour
 * @param {Frame} frame
 * @returns {Trace[]}
 */
function bandTraces({ value, significance, scenario: { t } }, posterior, colour, frame) {
  if (Number.isNaN(significance)) {
    return [];
  }
  const filled = { ...QUIET, fill: "tozeroy", line: { width: 0 } };
  const isInside = posterior.x.map((p) => value - t <= p && p <= value + t);
  const x = posterior.x.filter((_, index) => isInside[index]);
  const y = posterior.y.filter((_, index) => isInside[index]);
  const band = { x: [Math.max(value - t, 0), Math.min(value + t, 1)], y: [frame.top, frame.top] };
  const legend = { name: "Within ±t of the estimate", showlegend: true, legendrank: 1100 };
  return [
    { ...filled, ...band, fillcolor: faint(colour, 0.1) },
    { ...filled, ...legend, x, y: drawnHeights(y, frame), fillcolor: faint(colour, 0.45) },
  ];
}

/**
 * The estimate as a stem, with its label on top.
 * @param {Fit} fit
 * @param {string} colour
 * @param {Frame} frame
 * @returns {Trace}
 */
function stemTrace({ value, significance, scenario: { t } }, colour, frame) {
  const lines = [`<b>estimate ${probability(value)}</b>`];
  if (!Number.isNaN(significance)) {
    lines.push(`${percent(significance)} within ±${number(t)}`);
  }
  return {
    ...QUIET,
    mode: "lines+text",
    x: [value, value],
    y: [0, 1.09 * frame.top],
    text: [BLANK, lines.map((line) => `\u2002${line}\u2002`).join("<br>")],
    textposition: `middle ${roomySide(value, frame)}`,
    line: { color: colour, width: 1.5 },
  };
}

/**
 * The 95% interval as a bar under the axis, with its label.
 * @param {Fit} fit
 * @param {string} colour
 * @param {Frame} frame
 * @returns {Trace[]}
 */
function intervalTraces(fit, colour, frame) {
  const [low, high] = fit.interval();
  if (Number.isNaN(low)) {
    return [];
  }
  const bar = {
    ...QUIET,
    mode: "lines+markers",
    x: [low, high],
    y: [-0.125 * frame.top, -0.125 * frame.top],
    line: { color: colour, width: 5 },
    marker: { symbol: "line-ns", size: 10, line: { color: colour, width: 2 } },
  };
  const label = { ...QUIET, mode: "text", y: [-0.21 * frame.top], text: [`95% interval: ${interval(low, high)}`] };

  // Near an end the label runs inwards from the bar's outer end, so that it fits a phone.
  const middle = (low + high) / 2;
  const position = (middle - frame.ends[0]) / (frame.ends[1] - frame.ends[0]);
  if (position < 0.38) {
    return [bar, { ...label, x: [Math.min(low, frame.ends[0] + 0.25)], textposition: "middle right" }];
  }
  if (position > 0.62) {
    return [bar, { ...label, x: [Math.max(high, frame.ends[1] - 0.25)], textposition: "middle left" }];
  }
  return [bar, { ...label, x: [middle], textposition: "middle center" }];
}

/**
 * P(C) and r/n under the axis. Their labels face the middle, or away from each other when there is room for that.
 * @param {Fit} fit
 * @param {Style[]} styles
 * @param {Frame} frame
 * @returns {Trace}
 */
function marksTrace({ scenario: { r, n, prior } }, styles, frame) {
  const frequency = n > 0 ? r / n : NaN;
  const width = frame.ends[1] - frame.ends[0];
  let sides = [roomySide(prior, frame), roomySide(frequency, frame)];
  if (Math.abs(prior - frequency) < 0.25 * width) {
    sides = prior > frequency ? ["right", "left"] : ["left", "right"];
  }
  return {
    ...QUIET,
    mode: "markers+text",
    x: [prior, frequency],
    y: [-0.05 * frame.top, -0.05 * frame.top],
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

/**
 * A line that says so while heights are not drawn to the axis. It stands opposite the estimate.
 * @param {Fit} fit
 * @param {Frame} frame
 * @returns {Trace}
 */
function scaleTrace({ value }, frame) {
  const onLeft = roomySide(value, frame) === "left";
  return {
    ...QUIET,
    mode: "text",
    x: [onLeft ? frame.ends[0] : frame.ends[1]],
    y: [0.93 * frame.top],
    text: [frame.scale === 1 ? BLANK : `\u2003heights × ${number(frame.scale, 2)}\u2003`],
    textposition: onLeft ? "middle right" : "middle left",
  };
}

/**
 * @param {number} truth
 * @param {Style} style
 * @param {Frame} frame
 * @returns {Trace}
 */
function truthTrace(truth, style, frame) {
  const line = { color: style.colour, dash: style.dash, width: 2.5 };
  return { ...QUIET, name: "The truth", showlegend: true, x: [truth, truth], y: [0, frame.top], line };
}

export class DensityChart extends Chart {
  #top = 0;

  /**
   * @param {RuleSpec} spec
   * @param {number} height
   */
  constructor(spec, height) {
    super({ name: "Prior, likelihood and posterior densities", height });
    this.styles = spec.styles;
  }

  /**
   * @param {Fit} fit
   * @param {object} options
   * @param {boolean} [options.dragging] Hold the y axis, and scale the curves if the posterior would not fit it.
   * @param {boolean} [options.zoom] Show only the values of p where the posterior is.
   * @param {Fit} [options.other] The same rule under the other noise model.
   * @param {{name: string, fit: Fit}[]} [options.ghosts] Further posteriors to compare with.
   * @param {number} [options.truth] The rule's true probability, where it is known.
   */
  show(fit, { dragging = false, zoom = false, other, ghosts = [], truth }) {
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
    /** @type {Frame} */
    const frame = { top: this.#top, scale: 1, ends: zoom ? zoomedEnds(main) : [0, 1] };
    if (dragging && main.height > 0) {
      frame.scale = Math.min(Math.max(main.height, LEAST_SHARE * frame.top), frame.top) / main.height;
    }

    const traces = [
      ...bandTraces(fit, posterior, style.colour, frame),
      ...rest.map((line) => curveTrace(line.name, line.curve, line.style, 2, frame)),
      curveTrace(other ? POSTERIOR_NAMES[scenario.noise_model] : "Posterior", posterior, style, 3, frame),
      ...(truth === undefined ? [] : [truthTrace(truth, styles.truth, frame)]),
      stemTrace(fit, style.colour, frame),
      ...intervalTraces(fit, style.colour, frame),
      { ...marksTrace(fit, [styles.prior, styles.likelihood], frame), cliponaxis: zoom },
      scaleTrace(fit, frame),
    ];
    this.draw(traces, layoutOf(frame));
    if (!dragging) {
      this.plot.ariaLabel = `Densities. Estimate ${probability(value)}; 95% interval ${interval(...fit.interval())}.`;
    }
  }
}

/** @param {Frame} frame */
function layoutOf({ top, ends: [left, right] }) {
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
