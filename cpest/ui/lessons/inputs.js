/** A lesson's controls on the screen, and their values in the address. */

import { element, uniqueId } from "../live/dom.js";
import { fault, symbol } from "../live/parameter.js";
import { Slider } from "../live/slider.js";

/** @import { ChoiceControl, SliderControl } from "./spec.js" */

/**
 * @typedef {object} Input
 * @property {HTMLElement} element
 * @property {HTMLElement[]} buttons They move it by a fixed amount.
 * @property {(text: string) => string} fault Why a text from the address is no value for it; "" if it is one.
 * @property {(value: string | number) => void} set Shows a value.
 *
 * @typedef {(value: string | number, released: boolean) => void} Listener
 */

/**
 * @param {SliderControl} control
 * @param {(number | string)[] | undefined} steps The only values that it may take, if the lesson is computed ahead.
 * @param {Listener} onChange
 * @returns {Input}
 */
export function sliderInput(control, steps, onChange) {
  /** @param {number} value */
  function offStep(value) {
    if (steps && !steps.includes(value)) {
      return `${symbol(control)} = ${value} must be one of ${steps.join(", ")}.`;
    }
    return "";
  }

  const slider = new Slider(control, {
    onInput: (value) => onChange(value, false),
    onRelease: (value) => onChange(value, true),
    refusal: offStep,
  });
  const buttons = Object.entries(control.buttons).map(([label, amount]) => {
    const onclick = () => {
      slider.stop();
      slider.jump(Math.min(slider.value + amount, control.high));
    };
    return element("button", { type: "button", class: "cp-button", onclick }, label);
  });
  return {
    element: slider.element,
    buttons,
    fault: (text) => fault(control, text) || offStep(Number(text)),
    set: (value) => slider.set(Number(value)),
  };
}

/**
 * @param {ChoiceControl} control
 * @param {Listener} onChange
 * @returns {Input}
 */
export function choiceInput({ name, label, options }, onChange) {
  const group = uniqueId();
  const names = options.map(([option]) => option);
  const radios = names.map((value) =>
    element("input", { type: "radio", name: group, value, onchange: () => onChange(value, true) }),
  );
  const labels = options.map(([, text], place) => element("label", {}, radios[place], text));
  return {
    element: element("fieldset", { class: "cp-lesson-choice" }, element("legend", {}, label), ...labels),
    buttons: [],
    fault: (text) => (names.includes(text) ? "" : `${name} = '${text}' must be one of ${names.join(", ")}.`),
    set: (value) => (radios[names.indexOf(String(value))].checked = true),
  };
}
