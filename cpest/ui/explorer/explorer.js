/** The Explorer: one rate or two, with every slider live. See live/entry.js for how it is run. */

import { show } from "../live/blocks.js";
import { DensityChart } from "../live/density.js";
import { element } from "../live/dom.js";
import { handoutButton, pythonFold } from "../live/handout.js";
import { estimate } from "../live/rule.js";
import { number } from "../live/wording.js";
import { compare, comparisonNotes, comparisonSentence } from "./comparison.js";
import { ComparisonCharts } from "./comparison_charts.js";
import { Controls } from "./controls.js";
import { Details } from "./details.js";
import { python } from "./numbers.js";
import { notes, remarks, sentence, underOtherModel } from "./reading.js";
import {
  adjustments,
  check,
  forAddress,
  hasPin,
  NOISE_SETTINGS,
  noiseSettings,
  pinSettings,
  read,
  withLiveMethods,
  withoutPin,
} from "./settings.js";

/** @import { Block } from "../live/blocks.js" */
/** @import { Given, Mount, Settings } from "../live/entry.js" */

class Explorer {
  /** @type {Settings} As the visitor set them. Here r may be above n, so that it comes back when n rises. */
  #settings = {};
  /** @type {string[]} What to tell the visitor about their last action, or their link. */
  #messages = [];
  #dragging = false;

  /**
   * @param {HTMLElement} root
   * @param {Given} given
   */
  constructor(root, { spec: given, settings, onRelease }) {
    const spec = withLiveMethods(given);
    this.spec = spec;
    this.onRelease = onRelease;
    this.state = read(spec, {});
    this.controls = new Controls(spec, this);
    this.chart = new DensityChart(spec.rule.styles, 380);
    this.comparisonCharts = new ComparisonCharts(spec.rule.styles);
    this.details = new Details(spec, this.controls, {
      onView: (view) => this.release({ view }),
      onReveal: () => this.#draw(this.#dragging),
    });

    this.context = element("p", { class: "cp-small" });
    this.sentence = element("p", { class: "cp-lead" });
    this.spoken = element("p", { class: "cp-unseen", role: "status" });
    this.notes = element("div");
    this.pin = element("button", { type: "button", class: "cp-button", onclick: () => this.#togglePin() });
    this.zoom = element("input", { type: "checkbox" });
    this.zoom.addEventListener("change", () => this.release({ zoom: this.zoom.checked ? "1" : "0" }));
    this.zooming = element("label", {}, this.zoom, " Zoom to the posterior");
    this.python = pythonFold(!spec.handout);
    root.append(this.#layOut());
    this.update({ settings });
  }

  #layOut() {
    const handout = handoutButton(this.spec.handout, () => forAddress(this.spec, this.#settings));
    const charts = [this.chart.element, this.comparisonCharts.element];
    const actions = element("div", { class: "cp-row" }, this.pin, handout, this.zooming);
    return element(
      "div",
      { class: "cp-explorer" },
      element("div", { class: "cp-explorer-story" }, this.controls.story.element, this.context),
      element("div", { class: "cp-explorer-picture" }, this.sentence, this.spoken, ...charts),
      this.controls.element,
      element("div", { class: "cp-explorer-notes" }, actions, this.notes),
      this.details.element,
      element("div", { class: "cp-explorer-python" }, this.python.element),
    );
  }

  /** @param {{settings: Settings}} given */
  update({ settings }) {
    const checked = check(this.spec, settings);
    this.#messages = checked.faults;
    this.#adopt(checked.settings);
    this.#draw(false);
    this.controls.pointAtPlayButton(this.state);
  }

  /** @param {Settings} changes */
  move(changes) {
    Object.assign(this.#settings, changes);
    this.#messages = [];
    this.#draw(true);
  }

  /**
   * @param {Settings} changes
   * @param {string[]} messages
   */
  release(changes = {}, messages = []) {
    this.controls.stop();
    Object.assign(this.#settings, changes);
    delete this.#settings.sweep; // It only says where a link opens.
    this.#messages = messages;
    this.#draw(false);
    this.spoken.textContent = this.sentence.textContent;
    this.onRelease(forAddress(this.spec, this.#settings));
  }

  /** @param {string} story */
  tell(story) {
    this.controls.stop();
    const { settings } = this.spec.stories[story];
    if (story === "any") {
      this.release({ story });
      return;
    }
    const checked = check(this.spec, { ...this.#visitorsOwn(settings), ...settings, story });
    this.#adopt(checked.settings);
    this.release({}, checked.faults);
  }

  /** @param {string} convention */
  convert(convention) {
    this.controls.stop();
    const { scenario } = this.state;
    const messages = [];
    if (scenario.phi !== scenario.psi) {
      const mean = number((scenario.phi + scenario.psi) / 2);
      messages.push(`One η cannot give a φ and ψ that differ, so both are now their mean, ${mean}.`);
    }
    for (const name of NOISE_SETTINGS) {
      delete this.#settings[name];
    }
    this.release({ convention, ...noiseSettings(scenario, convention) }, messages);
  }

  /** @param {boolean} isFrozen */
  freeze(isFrozen) {
    this.controls.stop();
    const { pinned, scenario } = this.state;
    this.#settings = withoutPin(this.#settings);
    this.release(pinSettings(this.spec, pinned ?? scenario, isFrozen));
  }

  /**
   * Take new settings. The story and estimator that they imply stay while the sliders move.
   * @param {Settings} settings
   */
  #adopt(settings) {
    const { story, scenario } = read(this.spec, settings);
    this.#settings = { ...settings, story, method: scenario.method };
  }

  /**
   * The pin and the tab, unless they came with the present story. A pin keeps its settings in the next one.
   * @param {Settings} next The settings of that story.
   */
  #visitorsOwn(next) {
    const { story, pinned, view } = this.state;
    const brought = this.spec.stories[story].settings;
    const pin = pinned && !hasPin(brought) && !hasPin(next) ? pinSettings(this.spec, pinned, true) : {};
    return view === brought.view ? pin : { ...pin, view };
  }

  #togglePin() {
    const { pinned, story } = this.state;
    if (pinned) {
      this.controls.stop();
      this.#settings = withoutPin(this.#settings);
      this.release({ story: this.spec.stories[story].settings.n_a ? "any" : story });
    } else {
      this.freeze(false);
    }
  }

  /** @param {boolean} dragging */
  #draw(dragging) {
    const { spec } = this;
    const state = read(spec, this.#settings);
    this.state = state;
    this.#dragging = dragging;
    this.controls.show(state, dragging);
    if (!dragging) {
      this.context.textContent = spec.stories[state.story].context;
      this.pin.textContent = state.pinned ? "Unpin" : "Pin to compare";
      this.zoom.checked = state.zoom;
      this.zooming.hidden = state.pinned !== null;
      this.chart.element.hidden = state.pinned !== null;
      this.comparisonCharts.element.hidden = state.pinned === null;
      this.python.code.textContent = python(spec, state);
    }

    const messages = [...this.#messages, ...adjustments(spec, this.#settings, state)];
    /** @type {Block[]} */
    const blocks = messages.map((text) => ({ kind: "warning", text }));
    const fit = estimate(state.scenario);
    const comparison = state.pinned && compare(fit, state.pinned);
    if (comparison) {
      this.sentence.textContent = comparisonSentence(spec, state, comparison);
      this.comparisonCharts.show(comparison, dragging);
      blocks.push(...comparisonNotes(spec, state, comparison));
    } else {
      const other = underOtherModel(spec, state.scenario);
      this.sentence.textContent = sentence(spec, state, fit);
      this.chart.show({ fit, ghosts: [], other, zoom: state.zoom }, dragging);
      blocks.push(...notes(spec, fit, other), ...remarks(fit, state.zoom));
    }
    show(this.notes, blocks);
    if (!dragging || this.details.isOnScreen) {
      this.details.show(spec, state, fit, comparison);
    }
  }
}

/** @type {Mount} */
export function mount(root, given) {
  return new Explorer(root, given);
}
