/** The Explorer's sliders and choices. They change the settings through an `Editor`, and show a `State`. */

import { dropDown, element } from "../live/dom.js";
import { tidy } from "../live/parameter.js";
import { Slider } from "../live/slider.js";
import { noiseSettings } from "./settings.js";

/** @import { Settings } from "../live/entry.js" */
/** @import { Spec, State } from "./settings.js" */

/**
 * @typedef {object} Editor
 * @property {State} state
 * @property {(changes: Settings) => void} move Change settings in the middle of a drag.
 * @property {(changes?: Settings) => void} release Change settings, and put them all in the address.
 * @property {(story: string) => void} tell Start afresh from a story.
 * @property {(convention: string) => void} convert Change the noise convention.
 */

const BOX_ONLY = ["total", "domain_size", "threshold"];

/** @param {[string, string][]} labels */
function optionsOf(labels) {
  return labels.map(([value, label]) => element("option", { value }, label));
}

export class Controls {
  /** r/n when n began to play, which playing keeps. */
  #shareRight = NaN;

  /**
   * @param {Spec} spec
   * @param {Editor} editor
   */
  constructor(spec, editor) {
    this.spec = spec;
    this.editor = editor;
    /** @type {Record<string, Slider>} */
    this.sliders = {};
    for (const [key, parameter] of Object.entries(spec.parameters)) {
      this.sliders[key] = new Slider(parameter, {
        onInput: (value) => this.#moved(key, value),
        onRelease: () => this.#released(key),
        refusal: (value) => this.#refusal(key, value),
        range: !BOX_ONLY.includes(key),
      });
    }

    const { methods } = spec.rule;
    const labels = Object.entries(spec.options.method);
    const usual = optionsOf(labels.filter(([name]) => !methods[name].rare));
    const rare = element("optgroup", { label: "Rarer" }, ...optionsOf(labels.filter(([name]) => methods[name].rare)));
    /** @param {string} name */
    const allOptions = (name) => optionsOf(Object.entries(spec.options[name]));
    this.story = dropDown("Story", allOptions("story"), (story) => editor.tell(story));
    this.method = dropDown("Estimator", [...usual, rare], (method) => editor.release({ method }));
    this.model = dropDown("Noise model", allOptions("noise_model"), (name) => editor.release({ noise_model: name }));
    this.convention = dropDown("Noise convention", allOptions("convention"), (name) => editor.convert(name));

    /** @param {string[]} keys */
    const sliders = (...keys) => keys.map((key) => this.sliders[key].element);
    this.moreOnNoise = element("summary");
    this.element = element(
      "div",
      { class: "cp-explorer-controls" },
      ...sliders("r", "n", "prior", "noise", "redrawn", "phi", "psi", "t"),
      this.method.element,
      ...sliders("m", "total", "domain_size"),
      element("details", {}, this.moreOnNoise, this.model.element, this.convention.element),
    );
  }

  /**
   * Show the state. The ends of the sliders follow it too, but for that of n during a drag.
   * @param {State} state
   * @param {boolean} dragging
   */
  show(state, dragging) {
    const { scenario, convention, threshold, goal, truth } = state;
    const { n, phi, psi } = scenario;
    const noise = Number(noiseSettings(scenario, convention).noise ?? 0);
    /** @type {Record<string, unknown>} */
    const values = { ...scenario, noise, redrawn: noise, threshold, goal, truth: truth.toPrecision(6) };
    for (const [key, slider] of Object.entries(this.sliders)) {
      if (slider.value !== Number(values[key])) {
        slider.set(Number(values[key]));
      }
    }

    // The slider for n ends at a power of ten, so that it seldom changes.
    const top = 10 ** Math.max(2, Math.ceil(Math.log10(n)));
    this.sliders.r.setRange(0, n, Math.max(1, top / 1000));
    if (dragging) {
      return;
    }
    this.sliders.n.setRange(0, top, Math.max(1, top / 1000));
    const most = this.spec.parameters.phi.slider[1];
    this.sliders.phi.setRange(0, Math.min(most, Math.floor(tidy(99 - 100 * psi)) / 100));
    this.sliders.psi.setRange(0, Math.min(most, Math.floor(tidy(99 - 100 * phi)) / 100));
    this.#showChoices(state);
  }

  /**
   * Draw the eye and the keyboard to the play button that a link asks for.
   * @param {State} state
   */
  pointAtPlayButton({ sweep, convention }) {
    const noiseSlider = { flip: "noise", quinlan: "redrawn", apart: "phi" }[convention];
    const wanted = sweep === "noise" ? noiseSlider : sweep;
    for (const [key, slider] of Object.entries(this.sliders)) {
      slider.playButton.classList.toggle("cp-asked-for", key === wanted);
      if (key === wanted) {
        slider.playButton.focus({ preventScroll: true });
      }
    }
  }

  stop() {
    Object.values(this.sliders).forEach((slider) => slider.stop());
  }

  /** @param {State} state */
  #showChoices({ scenario, convention, story }) {
    this.story.select.value = story;
    this.method.select.value = scenario.method;
    this.model.select.value = scenario.noise_model;
    this.convention.select.value = convention;
    const changed = [this.model, this.convention].filter(({ select }) => select.selectedIndex > 0);
    const labels = changed.map(({ select }) => select.selectedOptions[0].text).join("; ");
    this.moreOnNoise.textContent = labels ? `More on noise: ${labels}` : "More on noise";

    const { parameters, hasPosterior } = this.spec.rule.methods[scenario.method];
    const hasEffect = {
      noise: convention === "flip",
      redrawn: convention === "quinlan",
      phi: convention === "apart",
      psi: convention === "apart",
      t: hasPosterior,
      threshold: hasPosterior,
      m: parameters.includes("m"),
      total: parameters.includes("total"),
      domain_size: parameters.includes("domain_size"),
    };
    for (const [key, shown] of Object.entries(hasEffect)) {
      this.sliders[key].element.hidden = !shown;
    }
  }

  /**
   * @param {string} key
   * @param {number} value
   */
  #refusal(key, value) {
    const { phi, psi } = this.editor.state.scenario;
    return (key === "phi" && value + psi >= 1) || (key === "psi" && value + phi >= 1) ? "φ + ψ must be below 1." : "";
  }

  /**
   * @param {string} key
   * @param {number} value
   */
  #moved(key, value) {
    const slider = this.sliders[key];
    const { r, n, prior } = this.editor.state.scenario;
    const changes = { [slider.parameter.name]: String(value) };
    if (key === "n" && slider.playing) {
      if (Number.isNaN(this.#shareRight)) {
        this.#shareRight = n > 0 ? r / n : prior;
      }
      changes.r = String(Math.round(this.#shareRight * value));
    }
    this.editor.move(changes);
  }

  /** @param {string} key */
  #released(key) {
    this.#shareRight = NaN;
    this.sliders[key].playButton.classList.remove("cp-asked-for");
    this.editor.release();
  }
}
