/** The ML gap on one data set, with every count live. See live/entry.js for how it is run. */

import { show } from "../live/blocks.js";
import { Chart, lineTrace } from "../live/chart.js";
import { dropDown, element, shape } from "../live/dom.js";
import { handoutButton, pythonFold } from "../live/handout.js";
import { LikelihoodChart } from "../live/likelihood.js";
import { fault, symbol } from "../live/parameter.js";
import { Slider } from "../live/slider.js";
import { emPath, threeVariables } from "../live/three_variables.js";
import * as words from "./words.js";

/** @import { Style } from "../live/chart.js" */
/** @import { Given, Mount, Settings } from "../live/entry.js" */
/** @import { Parameter } from "../live/parameter.js" */
/** @import { Counts } from "../live/three_variables.js" */

/**
 * @typedef {object} Spec What `one_data_set_spec` in Python gives.
 * @property {Parameter[]} parameters The six counts, and then Bayes' prior count.
 * @property {[string, number[]][]} examples Each has the six counts.
 * @property {Record<string, Style>} styles
 * @property {string} handout
 */

const MOST_EM_STEPS = 300;
/** @type {Record<number, number>} For the place of each count of positive tests, that of its patients. */
const PATIENTS = { 1: 0, 2: 0, 4: 3, 5: 3 };

function networkPicture() {
  /** @type {(name: string, x: number, y: number) => SVGElement[]} */
  const node = (name, x, y) => [
    shape("rect", { x: x - 44, y, width: 88, height: 26, rx: 6 }),
    shape("text", { x, y: y + 18 }, name),
  ];
  const label = "The network: the disease Y has an arrow to each test, X1 and X2";
  return shape(
    "svg",
    { class: "cp-gap-network", viewBox: "0 0 200 90", role: "img", "aria-label": label },
    ...[...node("Y: disease", 100, 1), ...node("X1: test 1", 46, 63), ...node("X2: test 2", 154, 63)],
    shape("path", { d: "M88 29 58 60m2-9-2 9 9-2M112 29l30 31m-2-9 2 9-9-2" }),
  );
}

/**
 * EM's paths from several starts, until a little after the last of them has come to rest.
 * @param {Counts} counts
 * @param {number} wrongMl
 * @param {Spec["styles"]} styles
 */
function emTraces(counts, wrongMl, { right_ml: right, wrong_ml: wrong }) {
  const starts = [
    { name: "From w = ½", w: 0.5, style: right },
    { name: "From 0.02", w: 0.02, style: { ...right, dash: "dash" } },
    { name: "From 0.98", w: 0.98, style: { ...right, dash: "dashdot" } },
    { name: "From wrong ML", w: wrongMl, style: wrong },
  ].filter(({ w }) => !Number.isNaN(w));
  const paths = starts.map(({ w }) => emPath(counts, w, MOST_EM_STEPS));
  const moving = paths.map((path) => path.findLastIndex((w, step) => Math.abs(w - path[step - 1]) > 1e-3));
  const x = [...paths[0].keys()].slice(0, Math.max(...moving) + 9);
  return starts.map(({ name, style }, place) => lineTrace(name, style, x, paths[place].slice(0, x.length), 2));
}

class OneDataSet {
  /** @type {number[]} As the visitor set them. A count of tests may be above its patients, to come back as they rise. */
  #wanted = [];
  /** @type {Settings} Those of "Many data sets" pass through. */
  #settings = {};
  /** @type {string[]} */
  #faults = [];

  /**
   * @param {HTMLElement} root
   * @param {Given} given
   */
  constructor(root, { spec, settings, onRelease }) {
    this.spec = /** @type {Spec} */ (spec);
    this.onRelease = onRelease;
    this.sliders = this.spec.parameters.map((parameter, place) => {
      /** @param {number} value */
      const onInput = (value) => {
        this.#wanted[place] = value;
        this.#faults = [];
        this.#draw(true);
      };
      return new Slider(parameter, { onInput, onRelease: () => this.#release() });
    });
    const options = this.spec.examples.map(([name], value) => element("option", { value }, name));
    const own = element("option", { value: -1, hidden: true }, "Your own numbers");
    this.example = dropDown("Worked example", [...options, own], (place) => {
      this.sliders.forEach((slider) => slider.stop());
      this.#wanted = [...this.spec.examples[Number(place)][1], this.#wanted[6]];
      this.#faults = [];
      this.#release();
    });
    this.story = element("p", { class: "cp-lead" });
    this.estimates = Object.keys(words.NAMES).map(() => element("b"));
    this.chart = new LikelihoodChart(this.spec.styles, 300);
    this.explanation = element("div");
    this.tables = element("div");
    this.steps = new Chart({ name: "EM's steps from several starts", height: 300 });
    this.python = pythonFold(!this.spec.handout);
    root.append(this.#layOut());
    this.update({ settings });
  }

  #layOut() {
    const cards = Object.entries(words.NAMES).map(([key, name], place) =>
      element("div", { style: `border-color: ${this.spec.styles[key].colour}` }, name, this.estimates[place]),
    );
    const headline = element("div", { class: "cp-headline", role: "status" }, ...cards);
    const top = element("div", { class: "cp-gap-top" }, element("div", {}, this.story, headline), networkPicture());
    const hint = element("p", { class: "cp-small" }, words.HINT);
    const workings = [
      this.tables,
      element("h2", { class: "cp-heading" }, "EM's steps"),
      element("p", { class: "cp-plain" }, words.ABOUT_EM),
      this.steps.element,
      element("h2", { class: "cp-heading" }, "Why Bayes needs no repair"),
      element("p", { class: "cp-plain" }, words.ABOUT_BAYES),
      handoutButton(this.spec.handout, () => this.#settings),
      this.python.element,
    ];
    return element(
      "div",
      { class: "cp-columns cp-gap" },
      element("div", {}, top, this.chart.element),
      element("div", {}, this.example.element, ...this.sliders.map((slider) => slider.element), hint),
      this.explanation,
      element("div", {}, ...workings),
    );
  }

  /** @param {{settings: Settings}} given */
  update({ settings }) {
    this.#settings = { ...settings };
    this.#faults = [];
    this.#wanted = this.spec.parameters.map((parameter) => {
      const text = settings[parameter.name] ?? String(parameter.default);
      const problem = fault(parameter, text);
      if (problem) {
        this.#faults.push(`${problem} The default is used instead.`);
      }
      return problem ? parameter.default : Number(text);
    });
    this.#draw(false);
  }

  #values() {
    return this.#wanted.map((value, place) => Math.min(value, this.#wanted[PATIENTS[place] ?? place]));
  }

  #release() {
    this.#values().forEach((value, place) => {
      const parameter = this.spec.parameters[place];
      this.#settings[parameter.name] = String(value);
      if (value === parameter.default) {
        delete this.#settings[parameter.name];
      }
    });
    this.#draw(false);
    this.onRelease({ ...this.#settings });
  }

  /** @param {boolean} dragging */
  #draw(dragging) {
    const { parameters, examples, styles } = this.spec;
    const values = this.#values();
    const [counts, priorCount] = [values.slice(0, 6), values[6]];
    const messages = [...this.#faults];
    values.forEach((value, place) => {
      const slider = this.sliders[place];
      if (place in PATIENTS) {
        slider.setRange(0, values[PATIENTS[place]]);
      } else if (place < 6 && !dragging) {
        slider.setRange(0, 10 ** Math.max(2, Math.ceil(Math.log10(value))));
      }
      slider.set(value);
      if (value < this.#wanted[place]) {
        const [name, limit] = [parameters[place], parameters[PATIENTS[place]]].map(symbol);
        messages.push(
          `${name} is held down to ${limit} = ${value}. It goes back to ${this.#wanted[place]} as that rises.`,
        );
      }
    });
    this.example.select.value = String(examples.findIndex(([, numbers]) => String(numbers) === String(counts)));

    const estimates = threeVariables(counts, priorCount);
    this.story.textContent = words.story(counts);
    words.headline(estimates).forEach((text, place) => this.estimates[place].replaceChildren(text));
    this.chart.show({ estimates });
    const warnings = messages.map((text) => ({ kind: /** @type {const} */ ("warning"), text }));
    show(this.explanation, [...warnings, ...words.explanation(counts, estimates)]);
    show(this.tables, words.tables(counts, priorCount, estimates));
    if (!dragging) {
      const traces = emTraces(counts, estimates.wrongMl, styles);
      const xaxis = { title: { text: "EM step" }, range: [0, traces[0].x.length - 1] };
      this.steps.draw(traces, { xaxis, yaxis: { title: { text: "w" }, range: [-0.03, 1.03] }, hovermode: "x" });
      this.python.code.textContent = words.python(counts, priorCount);
    }
  }
}

/** @type {Mount} */
export function mount(root, given) {
  return new OneDataSet(root, given);
}
