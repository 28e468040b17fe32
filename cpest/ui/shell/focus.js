/**
 * Keeps the keyboard's place among the tabs.
 *
 * Streamlit draws the tabs anew whenever the server, and not a click, says which is open, and the focus then falls to
 * the top of the page. So does that of a button that leads to another tab. Here the open tab takes it.
 */

const OPEN_TAB = '[role="tab"][aria-selected="true"]';

if (!document.body.dataset.keepsFocus) {
  document.body.dataset.keepsFocus = "yes";
  /** @type {{ control: Element, tab: string | null | undefined } | null} Where the keyboard was last, and under which tab. */
  let place = null;

  const note = () => {
    const control = document.activeElement;
    if (control && control !== document.body) {
      const tab = document.querySelector(OPEN_TAB)?.textContent;
      place = control.matches('[role="tab"], button:focus-visible') ? { control, tab } : null;
    }
  };
  addEventListener("focusin", note, true);
  addEventListener("keydown", note, true);
  addEventListener("pointerdown", () => (place = null), true);

  new MutationObserver(() => {
    if (place && !place.control.isConnected && document.activeElement === document.body) {
      const tab = document.querySelector(OPEN_TAB);
      if (tab instanceof HTMLElement && (place.control.role === "tab" || tab.textContent !== place.tab)) {
        tab.focus();
      }
    }
  }).observe(document.body, { childList: true, subtree: true });
}
