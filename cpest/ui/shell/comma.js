/** A browser drops a comma from Streamlit's number boxes, so that 2,5 is 25. Where a box takes decimals it is a point. */

/** @param {InputEvent} event */
document.body.onbeforeinput = (event) => {
  const box = event.target;
  const takesDecimals = box instanceof HTMLInputElement && box.type === "number" && !Number.isInteger(Number(box.step));
  if (takesDecimals && event.data?.includes(",") && !event.data.includes(".")) {
    event.preventDefault();
    document.execCommand("insertText", false, event.data.replace(",", ".")); // Such a box lets no script see its caret.
  }
};
