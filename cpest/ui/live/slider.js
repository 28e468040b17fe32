/** A slider that reports every move, with a box for exact values and a button that plays through its range. */

import { element, uniqueId } from "./dom.js";
import { countIn, fault, isCount, numberIn, symbol, tidy } from "./parameter.js";

/** @import { Parameter } from "./parameter.js" */

const PLAY_MILLISECONDS = 6000;

export class Slider {
  /** @type {Slider | null} Only one slider plays at a time. */
  static #player = null;

  #moving = false;
  #frame = 0;

  /**
   * @param {Parameter} parameter
   * @param {object} options
   * @param {(value: number) => void} options.onInput Called on every move, and for a typed value.
   * @param {(value: number) => void} options.onRelease Called when a drag, a play or typing ends.
   * @param {(value: number) => string} [options.refusal] Why a value in the range cannot be taken now; "" if it can.
   * @param {boolean} [options.range] Whether it has the slider itself, or only the box.
   */
  constructor(parameter, { onInput, onRelease, refusal = () => "", range = true }) {
    this.parameter = parameter;
    this.value = parameter.default;
    this.onInput = onInput;
    this.onRelease = onRelease;
    this.refusal = refusal;

    const [id, helpId] = [uniqueId(), uniqueId()];
    const release = () => this.#release();
    this.range = element("input", {
      type: "range",
      id: range && id,
      "aria-describedby": helpId,
      oninput: () => this.#dragged(),
      onchange: release,
      // A drag that ends where it began fires no change.
      onpointerup: release,
      ontouchend: release,
      onblur: () => this.playing || release(),
    });
    this.box = element("input", {
      type: "text", // A box of the type "number" drops a decimal comma, so that 2,5 becomes 25.
      role: "spinbutton",
      inputmode: "decimal",
      autocomplete: "off",
      id: !range && id,
      "aria-label": range && `Type ${parameter.label}`,
      onfocus: () => this.stop(),
      onchange: () => this.#typed(),
      onkeydown: (event) => this.#stepBox(/** @type {KeyboardEvent} */ (event)),
    });
    this.playButton = element("button", { type: "button", class: "cp-play", onclick: () => this.#togglePlay() });
    this.label = element("label", { for: id, title: parameter.help }, parameter.label);
    this.message = element("p", { class: "cp-fault", "aria-live": "polite" });

    const row = element("div", { class: "cp-slider-row" }, this.box);
    if (range) {
      row.prepend(this.playButton, this.range);
    }
    const help = element("span", { id: helpId, hidden: true }, parameter.help);
    this.element = element("div", { class: "cp-slider" }, this.label, row, help, this.message);
    this.setRange(...parameter.slider);
    this.set(this.value);
    this.#showPlayState();
  }

  get playing() {
    return Slider.#player === this;
  }

  /**
   * Show a value, without calling back.
   * @param {number} value
   */
  set(value) {
    this.value = value;
    this.range.value = String(value);
    this.range.ariaValueText = String(value);
    this.box.value = String(value);
    this.box.ariaValueNow = String(value);
    this.message.textContent = "";
  }

  /**
   * Change the part of the range that the slider offers.
   * @param {number} low
   * @param {number} high
   */
  setRange(low, high, step = this.parameter.step) {
    const wanted = { min: String(low), max: String(high), step: String(step) };
    if (Object.entries(wanted).some(([name, text]) => this.range.getAttribute(name) !== text)) {
      Object.assign(this.range, wanted);
      this.range.value = String(this.value);
    }
  }

  /** @param {string} label */
  relabel(label) {
    this.parameter = { ...this.parameter, label };
    this.label.textContent = label;
    this.box.ariaLabel = `Type ${label}`;
    this.#showPlayState();
  }

  /** End a play, as the pause button does. */
  stop() {
    if (this.playing) {
      Slider.#player = null;
      cancelAnimationFrame(this.#frame);
      this.#showPlayState();
      this.#release();
    }
  }

  /**
   * Go to a value as if it had been typed.
   * @param {number} value
   * @param {string} [problem] Why it cannot be taken, if the caller already knows.
   */
  jump(value, problem = "") {
    this.#move(value, problem);
    this.#release();
  }

  /**
   * Take a value, or else say what is wrong with it until any control is next used.
   * @param {number} value
   */
  #move(value, problem = "") {
    problem ||= this.refusal(value);
    if (problem) {
      this.set(this.value);
      this.message.textContent = `${problem} The earlier value stays.`;
      addEventListener("input", () => (this.message.textContent = ""), { once: true, capture: true });
      return;
    }
    this.#moving = true;
    this.set(value);
    this.onInput(value);
  }

  #release() {
    if (this.#moving) {
      this.#moving = false;
      this.onRelease(this.value);
    }
  }

  #dragged() {
    const [value, step, high] = [this.range.value, this.range.step, this.range.max].map(Number);
    Slider.#player?.stop();
    // The last step goes to the end, which may not be a whole number of steps away.
    this.#move(tidy(value + step) > high ? high : value);
  }

  #typed() {
    const { high, unit } = this.parameter;
    const value = isCount(this.parameter) ? countIn(this.box.value, high) : numberIn(this.box.value, high, unit);
    this.jump(value, fault(this.parameter, this.box.value, value));
  }

  /** @param {KeyboardEvent} event */
  #stepBox(event) {
    const direction = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    if (direction) {
      event.preventDefault();
      const value = tidy(this.value + direction * this.parameter.step);
      this.jump(value, fault(this.parameter, String(value)));
    }
  }

  /** Play from the present value to the end, or from the start if little is left. */
  #togglePlay() {
    const wasPlaying = this.playing;
    Slider.#player?.stop();
    if (wasPlaying) {
      return;
    }
    Slider.#player = this;
    this.#showPlayState();
    const [low, high, step] = [this.range.min, this.range.max, this.range.step].map(Number);
    const start = this.value < low + 0.8 * (high - low) ? Math.max(this.value, low) : low;
    const began = performance.now();
    const advance = () => {
      if (!this.element.isConnected) {
        Slider.#player = null;
        return;
      }
      const position = start + ((high - low) * (performance.now() - began)) / PLAY_MILLISECONDS;
      const value = position >= high ? high : tidy(low + step * Math.floor(tidy((position - low) / step)));
      if (value !== this.value) {
        this.#move(value);
      }
      if (position >= high) {
        this.stop();
      } else if (this.playing) {
        this.#frame = requestAnimationFrame(advance);
      }
    };
    advance();
  }

  #showPlayState() {
    const name = `${this.playing ? "Pause" : "Play"} ${symbol(this.parameter)}`;
    this.playButton.ariaLabel = name;
    this.playButton.title = name;
    this.playButton.classList.toggle("cp-playing", this.playing);
  }
}
