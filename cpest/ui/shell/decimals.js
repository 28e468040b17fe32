/**
 * Lets Streamlit's boxes for numbers take 2,5 and 55% and 11/20. A browser would drop those signs, and read 25, 55 and
 * 1120. Such a box lets no script see its caret, so text goes in by `execCommand`. In a box whose steps are whole,
 * 1.000 and 1,000 are a thousand.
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
function finish(event) {
  const box = event.target;
  const isDone = !(event instanceof KeyboardEvent) || event.key === "Enter";
  if (!isDone || !(box instanceof HTMLInputElement)) {
    return;
  }
  if (box.dataset.numerator) {
    showQuotient(box, box.dataset.numerator, box.value);
    delete box.dataset.numerator;
  } else if (Number.isInteger(Number(box.step)) && /^[1-9]\d{0,2}\.(\d{3})+$/.test(box.value)) {
    showQuotient(box, box.value.replace(".", ""), "1");
  }
}

/** @param {InputEvent} event */
document.body.onbeforeinput = (event) => {
  const box = event.target;
  if (!(box instanceof HTMLInputElement && box.type === "number") || !event.data || !/[.,%/]/.test(event.data)) {
    return;
  }
  box.addEventListener("keydown", finish);
  box.addEventListener("blur", finish);
  if (!/[,%/]/.test(event.data)) {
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
  }
};
