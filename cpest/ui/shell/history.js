/**
 * Makes each action of the visitor one step of the Back button.
 *
 * Streamlit adds a step whenever the address changes, and has no option against that. A page switch then makes two, of
 * which the first has the new page with the old page's settings, and every arrow key on a slider makes one. Here an
 * address that follows no new action replaces the last one, and a run of arrow keys on one control is one action.
 */

if (!Object.hasOwn(history, "pushState")) {
  const addStep = history.pushState.bind(history);
  let acted = false;
  /** @type {EventTarget | null} The control that the arrow keys are moving. */
  let stepping = null;

  /** @param {Event} event */
  const notice = (event) => {
    const isArrow = event instanceof KeyboardEvent && /^(Arrow|Page)/.test(event.key);
    if (event.target !== stepping || !(isArrow || event.type === "input")) {
      acted = true;
      stepping = isArrow ? event.target : null;
    }
  };
  for (const type of ["pointerdown", "keydown", "input", "drop"]) {
    addEventListener(type, notice, true);
  }
  addEventListener("popstate", () => {
    acted = false;
    stepping = null;
  });

  history.pushState = (...step) => {
    if (acted) {
      addStep(...step);
    } else {
      history.replaceState(...step);
    }
    acted = false;
  };
}
