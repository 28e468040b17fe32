/**
 * Report a click on a row of the list. One listener costs the server far less than a button for each row.
 * @param {{setTriggerValue: (name: string, value: string) => void}} component
 */
export default function ({ setTriggerValue }) {
  /** @param {MouseEvent} event */
  function clicked({ target }) {
    if (!(target instanceof Element) || target.closest(".rt-row details")) {
      return;
    }
    const button = target.closest(".rt-row")?.querySelector(".rt-open");
    if (button instanceof HTMLElement && (target === button || !getSelection()?.toString())) {
      setTriggerValue("rule", button.dataset.rule ?? "");
    }
  }
  document.addEventListener("click", clicked);
  return () => document.removeEventListener("click", clicked);
}
