/** The part of a lesson that the student plays with: its controls, chart and sentences. */

import { show } from "../live/blocks.js";
import { Chart } from "../live/chart.js";
import { DensityChart } from "../live/density.js";
import { element } from "../live/dom.js";
import { LikelihoodChart } from "../live/likelihood.js";
import { crowdChart } from "./crowd.js";
import { viewOf } from "./formula.js";
import { choiceInput, sliderInput } from "./inputs.js";

/** @import { Block } from "../live/blocks.js" */
/** @import { Settings } from "../live/entry.js" */
/** @import { Course, Lesson, Values, View } from "./spec.js" */

const HEIGHT = 300;
const EXAMPLES_SHOWN = 15;
/** @type {Record<string, {sign: string, name: string, style: string}>} */
const EXAMPLES = {
  r: { sign: "✓", name: "right", style: "cp-hit" },
  w: { sign: "✗", name: "wrong", style: "cp-miss" },
  R: { sign: "✓", name: "flipped to right", style: "cp-hit cp-flipped" },
  W: { sign: "✗", name: "flipped to wrong", style: "cp-miss cp-flipped" },
};

/**
 * Make the chart for a lesson's views. Its `show` takes the chart of any view of that kind.
 * @param {View["chart"]} first The first view's chart.
 * @param {Course["rule"]} rule
 * @returns {{element: HTMLElement, show: (chart: any, dragging: boolean) => void}}
 */
function chartFor(first, { styles }) {
  if (first.kind === "Density") {
    return new DensityChart(styles, HEIGHT);
  }
  if (first.kind === "Likelihood") {
    return new LikelihoodChart(styles, HEIGHT);
  }
  if (first.kind === "Crowd") {
    return crowdChart(styles);
  }
  const chart = new Chart({ name: first.name, height: HEIGHT });
  return { element: chart.element, show: ({ traces, xaxis, yaxis }) => chart.draw(traces, { xaxis, yaxis }) };
}

/** @param {string} letters */
function examplesRow(letters) {
  const latest = [...letters.slice(-EXAMPLES_SHOWN)];
  const marks = latest.map((letter) => {
    const { sign, name, style } = EXAMPLES[letter];
    return element("span", { class: style, role: "img", "aria-label": name, title: name }, sign);
  });
  return element("div", { class: "cp-examples" }, "Latest examples (ringed if flipped):", ...marks);
}

/**
 * A link to the page that shows the same thing, if that page is at hand.
 * @param {View["link"]} link
 * @param {Course["pages"]} pages
 */
function linksTo(link, pages) {
  if (!link || !(link.page in pages)) {
    return [];
  }
  const { title, address } = pages[link.page];
  const query = new URLSearchParams(Object.entries(link.settings).map(([name, value]) => [name, String(value)]));
  // Loading another page of the dashboard in this tab would end the session, and drop the visitor's files.
  const target = !address.startsWith("#") && "_blank";
  return [element("p", {}, element("a", { href: `${address}?${query}`, target }, `Open this in: ${title}`))];
}

export class Stage {
  /** @type {Values} */
  #values = {};
  /** @type {ReturnType<typeof chartFor> | null} */
  #chart = null;

  /**
   * @param {Lesson} lesson
   * @param {Course} course
   * @param {(settings: Settings) => void} onRelease Takes the controls' values that are not the defaults.
   */
  constructor(lesson, course, onRelease) {
    this.lesson = lesson;
    this.course = course;
    const steps = new Map(lesson.ahead?.steps);
    this.inputs = lesson.controls.map((control) => {
      /** @type {(value: string | number, released: boolean) => void} */
      const onChange = (value, released) => {
        this.#values[control.name] = value;
        this.#draw(!released);
        if (released) {
          show(this.notes, []);
          onRelease(this.#settings());
        }
      };
      const isChoice = control.kind === "Choice";
      return isChoice ? choiceInput(control, onChange) : sliderInput(control, steps.get(control.name), onChange);
    });
    this.notes = element("div");
    this.examples = element("div");
    this.picture = element("div");
    this.sentences = element("div", { class: "cp-sentences", "aria-live": "polite" });
    this.table = element("div");
    this.link = element("div");
    const controls = element("div", { class: "cp-lesson-controls" }, ...this.inputs.map((input) => input.element));
    const actions = element(
      "div",
      { class: "cp-actions" },
      ...this.inputs.flatMap((input) => input.buttons),
      this.examples,
    );
    const task = element("p", { class: "cp-plain" }, element("b", {}, "Try it. "), lesson.task);
    const play = element("div", { class: "cp-stage" }, element("div", {}, controls, actions), this.picture);
    this.element = element("div", {}, this.notes, task, play, this.table, this.sentences, this.link);
  }

  /**
   * Take the controls' values from the address.
   * @param {Settings} settings
   */
  set(settings) {
    /** @type {Block[]} */
    const notes = [];
    this.lesson.controls.forEach((control, place) => {
      const input = this.inputs[place];
      const text = settings[control.name] ?? String(control.default);
      const fault = input.fault(text);
      if (fault) {
        notes.push({ kind: "warning", text: `${fault} The default is used instead.` });
      }
      const given = control.kind === "Choice" ? text : Number(text);
      this.#values[control.name] = fault ? control.default : given;
      input.set(this.#values[control.name]);
    });
    show(this.notes, notes);
    this.#draw(false);
  }

  #settings() {
    const changed = this.lesson.controls.filter((control) => this.#values[control.name] !== control.default);
    return Object.fromEntries(changed.map(({ name }) => [name, String(this.#values[name])]));
  }

  /** @param {boolean} dragging */
  #draw(dragging) {
    const view = viewOf(this.lesson, this.#values);
    if (!this.#chart) {
      this.#chart = chartFor(view.chart, this.course.rule);
      this.picture.append(this.#chart.element);
    }
    this.#chart.show(view.chart, dragging);
    if (view.examples !== null) {
      this.examples.replaceChildren(examplesRow(view.examples));
    }
    this.sentences.ariaBusy = String(dragging); // A screen reader waits for the release.
    const sentences = view.sentences.filter((text) => text !== "");
    show(
      this.sentences,
      sentences.map((text) => ({ kind: "plain", text })),
    );
    if (view.table) {
      show(this.table, [{ kind: "table", columns: view.table.columns, rows: view.table.rows, wordy: [0] }]);
    }
    this.link.replaceChildren(...linksTo(view.link, this.course.pages));
  }
}
