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
 * @property {(isFrozen: boolean) => void} freeze Let A keep its own settings, or share B's.
 */

const BOX_ONLY = ["total", "domain_size", "threshold"];
/** @type {Record<string, string>} For each slider of an n, that of its r. */
const RIGHT_OF = { n: "r", n_a: "r_a" };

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
    this.frozen = element("input", { type: "checkbox" });
    this.frozen.addEventListener("change", () => editor.freeze(this.frozen.checked));
    this.freezing = element("label", { class: "cp-freezing" }, this.frozen, " What follows changes only B");
    this.ofA = element("div", { class: "cp-side-a" }, ...sliders("r_a", "n_a"));
    this.ofB = element("div", {}, ...sliders("r", "n"));
    this.element = element(
      "div",
      { class: "cp-explorer-controls" },
      this.ofA,
      this.ofB,
      this.freezing,
      ...sliders("prior", "noise", "redrawn", "phi", "psi", "t"),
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
    const { scenario, convention, threshold, goal, chance, truth } = state;
    const { phi, psi } = scenario;
    const { r: r_a, n: n_a } = state.pinned ?? scenario;
    const noise = Number(noiseSettings(scenario, convention).noise ?? 0);
    /** @type {Record<string, unknown>} */
    const values = {
      ...scenario,
      r_a,
      n_a,
      noise,
      redrawn: noise,
      threshold,
      goal,
      chance,
      truth: truth.toPrecision(6),
    };
    for (const [key, slider] of Object.entries(this.sliders)) {
      if (slider.value !== Number(values[key])) {
        slider.set(Number(values[key]));
      }
    }

    for (const [covered, right] of Object.entries(RIGHT_OF)) {
      // The slider for n ends at a power of ten, so that it seldom changes.
      const n = this.sliders[covered].value;
      const top = 10 ** Math.max(2, Math.ceil(Math.log10(n)));
      this.sliders[right].setRange(0, n, Math.max(1, top / 1000));
      if (!dragging) {
        this.sliders[covered].setRange(0, top, Math.max(1, top / 1000));
      }
    }
    if (dragging) {
      return;
    }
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
  #showChoices({ scenario, convention, story, pinned, isFrozen }) {
    this.ofA.hidden = !pinned;
    this.freezing.hidden = !pinned;
    this.frozen.checked = isFrozen;
    this.ofB.classList.toggle("cp-side-b", pinned !== null);
    const { counts } = this.spec.stories[story];
    ["r", "n"].forEach((key, place) => {
      this.sliders[`${key}_a`].relabel(`A's ${counts[place]}`);
      this.sliders[key].relabel(pinned ? `B's ${counts[place]}` : counts[place]);
    });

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
      truth: !pinned,
      goal: !pinned,
      chance: pinned,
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
    const { scenario, pinned } = this.editor.state;
    const { r, n, prior } = (key === "n_a" && pinned) || scenario;
    const changes = { [slider.parameter.name]: String(value) };
    if (key in RIGHT_OF && slider.playing) {
      if (Number.isNaN(this.#shareRight)) {
        this.#shareRight = n > 0 ? r / n : prior;
      }
      changes[RIGHT_OF[key]] = String(Math.round(this.#shareRight * value));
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
