/** A Plotly chart that keeps up with a drag, follows the page's theme, lets a swipe scroll, and can be downloaded. */

import { element, shape } from "./dom.js";

/**
 * @typedef {Record<string, any>} Trace A trace, as Plotly's JSON.
 * @typedef {Record<string, any>} Layout A layout, as Plotly's JSON.
 * @typedef {{colour: string, dash: string, symbol: string}} Style
 */

const CONFIG = { displayModeBar: false, showTips: false, doubleClick: false };
const NO_REDRAW = { mode: "immediate", frame: { duration: 0, redraw: false }, transition: { duration: 0 } };
const FONT = '"Source Sans", system-ui, sans-serif';
const AXIS = { gridcolor: "rgba(138, 143, 152, 0.25)", zeroline: false, fixedrange: true };
const MARGIN = { l: 52, r: 24, t: 6, b: 44 };
const SLIDE = { width: 960, height: 540 }; // A PNG has twice as many pixels each way: 1920 × 1080.
/** @type {Record<string, string>} */
const DASHES = { dot: "2 3", dash: "7 4", longdash: "11 4", dashdot: "8 3 2 3", longdashdot: "11 3 2 3" };

/** @type {any} Plotly, once it has come. Streamlit's own copy may replace the global later. */
let Plotly;
/** @type {Promise<void> | undefined} */
let loading;

/** Fetch Plotly for the first chart, unless the document has it already. It is by far the largest thing to fetch. */
async function loadPlotly() {
  if (!("Plotly" in globalThis)) {
    await new Promise((onload, onerror) => {
      document.head.append(element("script", { src: new URL("../plotly.js", import.meta.url).href, onload, onerror }));
    });
  }
  Plotly = /** @type {any} */ (globalThis).Plotly;
}

/**
 * A figure's lines without its axes, to stand in while Plotly is on its way.
 * @param {Trace[]} traces
 * @param {Layout} layout
 */
function sketch(traces, { xaxis, yaxis, margin, width, height }) {
  /** @type {(value: number, range: number[]) => number} */
  const share = (value, [low, high]) => (value - low) / (high - low);
  const [across, up] = [width - margin.l - margin.r, height - margin.t - margin.b];
  const lines = traces.filter((trace) => trace.x && trace.line?.width && xaxis.type !== "log");
  const paths = lines.map(({ x, y, line }) => {
    const points = [...x.keys()].map((at) => [across * share(x[at], xaxis.range), up - up * share(y[at], yaxis.range)]);
    return shape("path", { d: `M${points.join(" ")}`, fill: "none", ...strokeOf(line) });
  });
  return shape("svg", { width: across, height: up, style: `margin: ${margin.t}px 0 0 ${margin.l}px` }, ...paths);
}

/** @param {{color?: string, width?: number, dash?: string}} line */
function strokeOf({ color = "currentColor", width = 2, dash = "" }) {
  return { stroke: color, "stroke-width": width, "stroke-dasharray": DASHES[dash] ?? "none" };
}

/**
 * All that `Plotly.animate` cannot change without a redraw.
 * @param {Trace[]} traces
 * @param {Layout} layout
 */
function structureOf(traces, layout) {
  const looks = traces.map((trace) => {
    if (trace.type && trace.type !== "scatter") {
      return trace;
    }
    return { ...trace, x: trace.x?.length > 0, y: null, text: null, textposition: null };
  });
  return JSON.stringify([looks, layout]);
}

/**
 * Whether two values, or lists or records of them, are equal.
 * @param {any} one
 * @param {any} other
 * @returns {boolean}
 */
function isSame(one, other) {
  if (!(one instanceof Object && other instanceof Object)) {
    return Object.is(one, other);
  }
  if (Array.isArray(one)) {
    return one.length === other.length && one.every((value, index) => isSame(value, other[index]));
  }
  return Object.keys(one).every((key) => isSame(one[key], other[key]));
}

/**
 * A small picture of a trace's line, fill or marker.
 * @param {Trace} trace
 */
function swatch(trace) {
  const isLine = !trace.fillcolor && (trace.mode ?? "lines").includes("lines");
  const patch = { color: trace.fillcolor ?? trace.marker?.color, width: 12 };
  const stroke = shape("path", { d: isLine ? "M0 6H24" : "M6 6H18", ...strokeOf(isLine ? trace.line : patch) });
  return shape("svg", { viewBox: "0 0 24 12", "aria-hidden": "true" }, stroke);
}

/**
 * A line through some points.
 * @param {string} name
 * @param {Omit<Style, "symbol">} style
 * @param {number[]} x
 * @param {number[]} y
 * @returns {Trace}
 */
export function lineTrace(name, { colour, dash }, x, y, width = 2.5) {
  return { type: "scatter", mode: "lines", name, x, y, line: { color: colour, dash, width } };
}

export class Chart {
  /** @type {{traces: Trace[], layout: Layout}} */
  #figure = { traces: [], layout: {} };
  /** @type {Trace[]} The part of each trace that can be animated, as it was last drawn. */
  #points = [];
  #structure = "";
  #legendText = "";
  #size = { width: 0, height: 0 }; // Measuring it in each frame would force a layout.
  #drawing = false;
  #outdated = false;

  /** @param {{name: string, height: number}} options The name says what it shows, for screen readers and files. */
  constructor({ name, height }) {
    this.name = name;
    this.legend = element("ul", { class: "cp-legend" });
    this.plot = element("div", { class: "cp-plot", role: "img", "aria-label": name, style: `--height: ${height}px` });
    const downloads = element("div", { class: "cp-downloads" }, this.#button("svg"), this.#button("png"));
    this.element = element("figure", { class: "cp-chart", "aria-label": name }, this.legend, this.plot, downloads);
    new ResizeObserver(() => this.#resize()).observe(this.plot);
    loading ??= loadPlotly();
    loading.then(
      () => this.#render(),
      () => this.legend.after(element("p", { class: "cp-fault" }, "The chart did not load. Reload the page.")),
    );
  }

  /**
   * Show a figure. It is quickest when only the points and texts of scatter traces have changed.
   * @param {Trace[]} traces
   * @param {Layout} layout
   */
  draw(traces, layout) {
    this.#figure = { traces, layout };
    this.#drawLegend(traces.filter((trace) => trace.name && trace.showlegend !== false));
    this.#render();
  }

  /** Leaving the page counts as a change of size, so a chart frees Plotly's state by itself. */
  #resize() {
    this.#size = { width: this.plot.clientWidth, height: this.plot.clientHeight };
    if (!this.plot.isConnected) {
      Plotly?.purge(this.plot);
      this.#structure = "";
    }
    this.#render();
  }

  /** @param {Trace[]} traces */
  #drawLegend(traces) {
    const text = traces.map((trace) => trace.name).join();
    if (text !== this.#legendText) {
      this.#legendText = text;
      const ranked = traces.toSorted((one, other) => (one.legendrank ?? 1000) - (other.legendrank ?? 1000));
      this.legend.replaceChildren(...ranked.map((trace) => element("li", {}, swatch(trace), trace.name)));
    }
  }

  /** Draw the latest figure. One that arrives meanwhile waits its turn, and replaces any other that waits. */
  async #render() {
    this.#outdated = true;
    if (this.#drawing) {
      return;
    }
    this.#drawing = true;
    try {
      await Promise.resolve(); // The caller may be about to attach the chart, or to draw again.
      while (this.#outdated && this.#figure.traces.length > 0 && this.#size.width > 0) {
        this.#outdated = false;
        await this.#paint();
      }
    } finally {
      this.#drawing = false;
    }
  }

  async #paint() {
    const { traces } = this.#figure;
    const { width, height } = this.#size;
    // A large chart is on a projector, so its labels grow with it.
    const layout = { ...this.#layout(Math.max(1, Math.min(width / 850, height / 400))), width, height };
    if (!Plotly) {
      this.plot.replaceChildren(sketch(traces, layout));
      return;
    }
    const structure = structureOf(traces, layout);
    const points = traces.map(({ x, y, text, textposition }) => ({ x: x?.slice(), y: y?.slice(), text, textposition }));
    const before = this.#points;
    this.#points = points;
    if (structure === this.#structure) {
      const changed = [...points.keys()].filter((index) => !isSame(points[index], before[index]));
      const frame = { data: changed.map((index) => points[index]), traces: changed };
      if (changed.length > 0) {
        await Plotly.animate(this.plot, frame, NO_REDRAW);
      }
      return;
    }
    this.#structure = structure;
    this.plot.querySelector(":scope > svg")?.remove();
    await Plotly.react(this.plot, structuredClone(traces), structuredClone(layout), CONFIG);

    // Nothing is redrawn for paper, so the style sheet must be able to scale the chart.
    this.plot.style.setProperty("--aspect", `${width} / ${height}`);
    for (const layer of this.plot.querySelectorAll(".main-svg")) {
      layer.setAttribute("viewBox", `0 0 ${width} ${height}`);
    }
  }

  /**
   * @param {number} scale Of the labels, and of the margins that hold them.
   * @returns {Layout}
   */
  #layout(scale) {
    const { layout } = this.#figure;
    return {
      margin: Object.fromEntries(Object.entries(MARGIN).map(([side, size]) => [side, Math.round(scale * size)])),
      font: { family: FONT, size: Math.round(scale * 13) },
      hoverlabel: { namelength: -1 },
      ...layout,
      xaxis: { ...AXIS, ...layout.xaxis },
      yaxis: { ...AXIS, ...layout.yaxis },
      paper_bgcolor: "rgba(0, 0, 0, 0)",
      plot_bgcolor: "rgba(0, 0, 0, 0)",
      showlegend: false,
      dragmode: false, // Otherwise Plotly takes a swipe for a zoom.
    };
  }

  /** @param {"svg" | "png"} format */
  #button(format) {
    const label = format.toUpperCase();
    const name = `Download the chart as ${label}`;
    const onclick = () => this.#download(format);
    return element("button", { type: "button", "aria-label": name, title: name, onclick }, label);
  }

  /**
   * Save the chart at the size of a slide, dark on white, with its legend.
   * @param {"svg" | "png"} format
   */
  async #download(format) {
    await loading;
    const layout = {
      ...this.#layout(1),
      font: { family: "Arial, sans-serif", size: 16, color: "#22252b" },
      margin: { l: 80, r: 30, t: 70, b: 70 },
      paper_bgcolor: "white",
      showlegend: true,
      legend: { orientation: "h", x: 0, y: 1.02, yanchor: "bottom", traceorder: "normal" },
    };
    const figure = structuredClone({ data: this.#figure.traces, layout });
    const scale = format === "png" ? 2 : 1;
    const filename = `cpest-${this.name.toLowerCase().replace(/\W+/g, "-")}`;
    await Plotly.downloadImage(figure, { format, ...SLIDE, scale, filename });
  }
}
