/** The two tabs under the chart: the numbers, and the examples needed. */

import { show } from "../live/blocks.js";
import { Chart } from "../live/chart.js";
import { element } from "../live/dom.js";
import { growthFigure, growthOf, neededText } from "./needed.js";
import { estimators, workings } from "./numbers.js";
import { isOpen, settlingFigure, settlingText } from "./settling.js";

/** @import { Fit } from "../live/rule.js" */
/** @import { Comparison } from "./comparison.js" */
/** @import { Controls } from "./controls.js" */
/** @import { Spec, State } from "./settings.js" */

export class Details {
  /** Off the screen, the tabs sit out a drag, which leaves more time for the chart. */
  isOnScreen = false;

  /**
   * @param {Spec} spec
   * @param {Controls} controls
   * @param {{onView: (view: string) => void, onReveal: () => void}} listeners
   */
  constructor(spec, { sliders }, { onView, onReveal }) {
    this.tabs = Object.entries(spec.options.view).map(([view, label]) =>
      element("button", { type: "button", value: view, onclick: () => onView(view) }, label),
    );

    this.usual = element("div");
    this.rare = element("div");
    this.rareFold = element("details", { ontoggle: onReveal }, element("summary", {}, "Rarer estimators"), this.rare);
    this.workings = element("div");
    this.numbers = element("div", {}, this.usual, this.rareFold, this.workings, sliders.threshold.element);

    this.answer = element("div");
    this.chart = new Chart({ name: "What more examples would bring", height: 300 });
    this.goals = element("div", {}, sliders.truth.element, sliders.goal.element, sliders.chance.element);
    const growth = element("div", {}, this.answer, this.chart.element);
    this.needed = element("div", { class: "cp-columns" }, element("div", {}, this.goals), growth);

    const tabs = element("div", { class: "cp-explorer-tabs" }, ...this.tabs);
    const panels = element("div", {}, this.numbers, this.needed);
    this.element = element("div", { class: "cp-explorer-details" }, tabs, panels);
    const observer = new IntersectionObserver((entries) => {
      this.isOnScreen = entries[entries.length - 1].isIntersecting;
      if (this.isOnScreen) {
        onReveal();
      }
    });
    observer.observe(panels);
  }

  /**
   * @param {Spec} spec
   * @param {State} state
   * @param {Fit} fit
   * @param {Comparison | null} comparison
   */
  show(spec, state, fit, comparison) {
    for (const tab of this.tabs) {
      tab.ariaPressed = String(tab.value === state.view);
      tab.textContent = comparison && tab.value === "details" ? "B on its own" : spec.options.view[tab.value];
    }
    this.numbers.hidden = state.view === "needed";
    this.needed.hidden = state.view !== "needed";
    if (state.view === "needed" && comparison) {
      this.#showSettling(spec, state, comparison);
      return;
    }
    if (state.view === "needed") {
      this.#showNeeded(spec, state);
      return;
    }
    show(this.usual, estimators(spec, state.scenario, false));
    if (this.rareFold.open) {
      show(this.rare, estimators(spec, state.scenario, true));
    }
    show(this.workings, workings(spec, fit, state.threshold));
  }

  /**
   * @param {Spec} spec
   * @param {State} state
   * @param {Comparison} comparison
   */
  #showSettling(spec, state, comparison) {
    this.goals.hidden = !isOpen(comparison);
    this.chart.element.hidden = !isOpen(comparison);
    show(this.answer, settlingText(state, comparison));
    if (isOpen(comparison)) {
      const { traces, layout } = settlingFigure(spec, state, comparison);
      this.chart.draw(traces, layout);
    }
  }

  /**
   * @param {Spec} spec
   * @param {State} state
   */
  #showNeeded(spec, state) {
    const { hasPosterior } = spec.rule.methods[state.scenario.method];
    this.goals.hidden = !hasPosterior;
    this.chart.element.hidden = !hasPosterior;
    if (!hasPosterior) {
      show(this.answer, [{ kind: "info", text: "This needs an estimator with a posterior." }]);
      return;
    }
    const growth = growthOf(state);
    show(this.answer, neededText(state, growth));
    const { traces, layout } = growthFigure(spec, state, growth);
    this.chart.draw(traces, layout);
  }
}
