/** A Plotly chart that keeps up with a drag, follows the page's theme, lets a swipe scroll, and can be downloaded. */

import { element, saveFile } from "./dom.js";

/**
 * @typedef {Record<string, any>} Trace A trace, as Plotly's JSON.
 * @typedef {Record<string, any>} Layout A layout, as Plotly's JSON.
 */

// Streamlit's own copy may replace the global later.
const { Plotly } = /** @type {any} */ (globalThis);

const CONFIG = { displayModeBar: false, showTips: false, doubleClick: false };
const NO_REDRAW = { mode: "immediate", frame: { duration: 0, redraw: false }, transition: { duration: 0 } };
const FONT = '"Source Sans", system-ui, sans-serif';
const GRID = "rgba(138, 143, 152, 0.25)";
const SLIDE = { width: 960, height: 540 }; // A PNG has twice as many pixels each way: 1920 × 1080.
/** @type {Record<string, string>} */
const DASHES = { dot: "2 3", dash: "7 4", longdash: "11 4", dashdot: "8 3 2 3", longdashdot: "11 3 2 3" };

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
  const namespace = "http://www.w3.org/2000/svg";
  const picture = document.createElementNS(namespace, "svg");
  const stroke = document.createElementNS(namespace, "path");
  const isLine = !trace.fillcolor && (trace.mode ?? "lines").includes("lines") && trace.type !== "bar";
  picture.setAttribute("viewBox", "0 0 24 12");
  picture.setAttribute("aria-hidden", "true");
  stroke.setAttribute("d", isLine ? "M0 6H24" : "M6 6H18");
  stroke.style.stroke = trace.fillcolor ?? trace.line?.color ?? trace.marker?.color ?? "currentColor";
  stroke.style.strokeWidth = isLine ? (trace.line?.width ?? 2) : "12";
  stroke.style.strokeDasharray = DASHES[trace.line?.dash] ?? "";
  picture.append(stroke);
  return picture;
}

/**
 * @param {Layout | undefined} axis
 * @returns {Layout}
 */
function styledAxis(axis) {
  return { gridcolor: GRID, zeroline: false, ...axis, fixedrange: true };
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

  /** @param {{name: string, height?: number}} options The name says what it shows, for screen readers and files. */
  constructor({ name, height = 380 }) {
    this.name = name;
    this.legend = element("ul", { class: "cp-legend" });
    this.plot = element("div", { class: "cp-plot", role: "img", "aria-label": name, style: `--height: ${height}px` });
    const downloads = element("div", { class: "cp-downloads" }, this.#button("svg"), this.#button("png"));
    this.element = element("figure", { class: "cp-chart", "aria-label": name }, this.legend, this.plot, downloads);
    this.observer = new ResizeObserver(() => {
      this.#size = { width: this.plot.clientWidth, height: this.plot.clientHeight };
      this.#render();
    });
    this.observer.observe(this.plot);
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

  /**
   * Say in words what the chart shows now, for screen readers.
   * @param {string} description
   */
  describe(description) {
    this.plot.ariaLabel = description;
  }

  destroy() {
    this.observer.disconnect();
    this.#figure = { traces: [], layout: {} };
    Plotly.purge(this.plot);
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

  #paint() {
    const { traces } = this.#figure;
    const layout = { ...this.#layout(), ...this.#size };
    const structure = structureOf(traces, layout);
    const points = traces.map(({ x, y, text, textposition }) => ({ x: x?.slice(), y: y?.slice(), text, textposition }));
    const before = this.#points;
    this.#points = points;
    if (structure === this.#structure) {
      const changed = [...points.keys()].filter((index) => !isSame(points[index], before[index]));
      const frame = { data: changed.map((index) => points[index]), traces: changed };
      return changed.length > 0 ? Plotly.animate(this.plot, frame, NO_REDRAW) : null;
    }
    this.#structure = structure;
    return Plotly.react(this.plot, structuredClone(traces), structuredClone(layout), CONFIG);
  }

  /** @returns {Layout} */
  #layout() {
    const { layout } = this.#figure;
    return {
      margin: { l: 52, r: 10, t: 6, b: 44 },
      font: { family: FONT, size: 13 },
      hoverlabel: { namelength: -1 },
      ...layout,
      xaxis: styledAxis(layout.xaxis),
      yaxis: styledAxis(layout.yaxis),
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
    const layout = {
      ...this.#layout(),
      font: { family: "Arial, sans-serif", size: 16, color: "#22252b" },
      margin: { l: 80, r: 30, t: 70, b: 70 },
      paper_bgcolor: "white",
      showlegend: true,
      legend: { orientation: "h", x: 0, y: 1.02, yanchor: "bottom", traceorder: "normal" },
    };
    const figure = structuredClone({ data: this.#figure.traces, layout });
    const scale = format === "png" ? 2 : 1;
    const image = await Plotly.toImage(figure, { format, ...SLIDE, scale, imageDataOnly: true });
    const fileName = `cpest-${this.name.toLowerCase().replace(/\W+/g, "-")}.${format}`;
    if (format === "svg") {
      saveFile(fileName, image);
    } else {
      saveFile(fileName, new Blob([Uint8Array.from(atob(image), (character) => character.charCodeAt(0))]));
    }
  }
}
