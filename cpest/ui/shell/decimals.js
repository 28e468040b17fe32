/**
 * Lets Streamlit's boxes for decimals take 2,5 and 55% and 11/20. A browser would drop those signs, and read 25, 55 and
 * 1120. Such a box lets no script see its caret, so text goes in by `execCommand`.
 */

/**
 * Put a quotient in a box, in the way that React notices.
 * @param {HTMLInputElement} box
 * @param {string} numerator
 * @param {string} denominator
 */
function showQuotient(box, numerator, denominator) {
  const quotient = Number((Number(numerator) / Number(denominator || 1)).toPrecision(12));
  Reflect.set(HTMLInputElement.prototype, "value", String(quotient), box);
  box.dispatchEvent(new Event("input", { bubbles: true }));
}

/** @param {Event} event */
function finishFraction(event) {
  const box = event.target;
  const isDone = !(event instanceof KeyboardEvent) || event.key === "Enter";
  if (isDone && box instanceof HTMLInputElement && box.dataset.numerator) {
    showQuotient(box, box.dataset.numerator, box.value);
    delete box.dataset.numerator;
  }
}

/** @param {InputEvent} event */
document.body.onbeforeinput = (event) => {
  const box = event.target;
  const takesDecimals = box instanceof HTMLInputElement && box.type === "number" && !Number.isInteger(Number(box.step));
  if (!takesDecimals || !event.data || !/[,%/]/.test(event.data)) {
    return;
  }
  event.preventDefault();
  const text = event.data.includes(".") ? event.data : event.data.replace(",", ".");
  const [digits, sign, rest] = text.split(/([%/])/).map((part) => part.trim());
  if (digits) {
    document.execCommand("insertText", false, digits);
  }
  if (sign === "%" && box.value) {
    showQuotient(box, box.value, "100");
  } else if (sign === "/" && box.value) {
    box.dataset.numerator = box.value; // The box then shows the denominator, until it is left.
    box.select();
    document.execCommand("insertText", false, rest);
    box.addEventListener("keydown", finishFraction);
    box.addEventListener("blur", finishFraction);
  }
};
