/** A lesson's controls on the screen, and their values in the address. */

import { element, uniqueId } from "../live/dom.js";
import { fault, symbol } from "../live/parameter.js";
import { Slider } from "../live/slider.js";

/** @import { ChoiceControl, Control, SliderControl } from "./spec.js" */

/**
 * @typedef {object} Input
 * @property {HTMLElement} element
 * @property {HTMLElement[]} buttons They move it by a fixed amount.
 * @property {(text: string) => string} fault Why a text from the address is no value for it; "" if it is one.
 * @property {(value: string | number) => string | number} set Shows a value, and returns it in the control's type.
 *
 * @typedef {(value: string | number, released: boolean) => void} Listener
 */

/**
 * @param {SliderControl} control
 * @param {number[] | undefined} steps The only values that it may take, if the lesson is computed ahead.
 * @param {Listener} onChange
 * @returns {Input}
 */
function sliderInput(control, steps, onChange) {
  /** @param {number} value */
  function offStep(value) {
    if (steps && !steps.includes(value)) {
      return `${symbol(control)} = ${value} must be one of ${steps.join(", ")}.`;
    }
    return "";
  }

  let accepted = control.default;
  /** @type {(value: number, released: boolean) => void} */
  const move = (value, released) => {
    if (offStep(value)) {
      slider.set(accepted);
      slider.complain(`${offStep(value)} The earlier value stays.`);
    } else {
      accepted = value;
      onChange(value, released);
    }
  };
  const slider = new Slider(control, {
    onInput: (value) => move(value, false),
    onRelease: (value) => move(value, true),
  });
  const buttons = Object.entries(control.buttons).map(([label, amount]) => {
    const onclick = () => {
      slider.stop();
      slider.set(Math.min(accepted + amount, control.high));
      move(slider.value, true);
    };
    return element("button", { type: "button", class: "cp-button", onclick }, label);
  });
  return {
    element: slider.element,
    buttons,
    fault: (text) => fault(control, text) || offStep(Number(text)),
    set: (value) => {
      accepted = Number(value);
      slider.set(accepted);
      return accepted;
    },
  };
}

/**
 * @param {ChoiceControl} control
 * @param {Listener} onChange
 * @returns {Input}
 */
function choiceInput({ name, label, options }, onChange) {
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
    set: (value) => {
      radios[names.indexOf(String(value))].checked = true;
      return value;
    },
  };
}

/**
 * @param {Control} control
 * @param {(number | string)[] | undefined} steps
 * @param {Listener} onChange
 */
export function inputFor(control, steps, onChange) {
  if (control.kind === "Choice") {
    return choiceInput(control, onChange);
  }
  return sliderInput(control, steps?.map(Number), onChange);
}
