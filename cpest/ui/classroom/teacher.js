/** The form with which a teacher makes the classroom file. The choices stay in the browser, and so survive a reload. */

import { element } from "../live/dom.js";
import { ask, download } from "../live/handout.js";

/** @import { Mount } from "../live/entry.js" */

/**
 * @typedef {object} Spec
 * @property {[string, string][]} lessons Each one's address and title.
 * @property {string} explorer The settings at which the teacher left the Explorer.
 * @property {Record<"classroom" | "answer-key" | "check", string>} files Their addresses.
 *
 * @typedef {{leftOut: string[], scenarios: [string, string][]}} Plan Each scenario has a title and a link.
 */

const STORE = "cpest-classroom";
const INTRODUCTION =
  "The classroom file has the live Explorer, the ML gap and the lessons that you choose. Students open it from disk " +
  "or from any web host, with no Python and no network. Your choices stay in this browser.";
const ABOUT_SCENARIOS =
  "They join the Explorer's stories. Set the Explorer up, pin a rule to compare with if you like, and come back to " +
  "give it a title.";

/** @returns {Plan} */
function storedPlan() {
  return { leftOut: [], scenarios: [], ...JSON.parse(localStorage.getItem(STORE) ?? "{}") };
}

/** @param {Plan["scenarios"]} scenarios */
function asQuery(scenarios) {
  return scenarios.flatMap(([title, link]) => Object.entries({ title, link }));
}

/** @type {Mount} */
export function mount(root, given) {
  let spec = /** @type {Spec} */ (given.spec);
  /** @type {HTMLInputElement[]} */
  const boxes = spec.lessons.map(([value]) => {
    const onchange = () => change({ leftOut: boxes.filter((box) => !box.checked).map((box) => box.value) });
    return element("input", { type: "checkbox", value, onchange });
  });
  const title = element("input", { type: "text", placeholder: "Week 2" });
  const link = element("input", { type: "text", placeholder: "Leave empty for the Explorer as you left it" });
  const [refusal, failure] = [0, 1].map(() => element("p", { class: "cp-fault", "aria-live": "polite" }));
  const list = element("div");

  /** @param {Partial<Plan>} changes */
  function change(changes) {
    localStorage.setItem(STORE, JSON.stringify({ ...storedPlan(), ...changes }));
    failure.textContent = "";
    show();
  }

  function show() {
    const { leftOut, scenarios } = storedPlan();
    boxes.forEach((box) => (box.checked = !leftOut.includes(box.value)));
    const rows = scenarios.map(([name, address]) => {
      const onclick = () => change({ scenarios: storedPlan().scenarios.filter(([other]) => other !== name) });
      const remove = element("button", { type: "button", class: "cp-link", onclick }, "Remove");
      return element("p", { class: "cp-plain" }, `${name}: ${address} `, remove);
    });
    list.replaceChildren(...rows);
  }

  /** @param {Event} event */
  async function add(event) {
    event.preventDefault();
    const { scenarios } = storedPlan();
    scenarios.push([title.value.trim(), link.value.trim() || spec.explorer]);
    refusal.textContent = (await ask(spec.files.check, asQuery(scenarios))).refusal;
    if (refusal.textContent === "") {
      form.reset();
      change({ scenarios });
    }
  }

  /** @type {(label: string, file: keyof Spec["files"]) => HTMLElement} */
  function button(label, file) {
    async function onclick() {
      const lessons = boxes.filter((box) => box.checked).map((box) => ["lesson", box.value]);
      const query = [...lessons, ...asQuery(storedPlan().scenarios)];
      failure.textContent =
        lessons.length > 0 ? await download(node, spec.files[file], query) : "Choose a lesson first.";
    }
    const node = element("button", { type: "button", class: "cp-button", onclick }, label);
    return node;
  }

  const labels = spec.lessons.map(([, name], place) => element("label", {}, boxes[place], ` ${name}`));
  const form = element(
    "form",
    { onsubmit: add },
    element("h2", { class: "cp-heading" }, "Your own scenarios"),
    element("p", { class: "cp-small" }, ABOUT_SCENARIOS),
    list,
    element("label", {}, "Scenario's title", title),
    element("label", {}, "Its address", link),
    element("div", { class: "cp-row" }, element("button", { class: "cp-button" }, "Add scenario")),
    refusal,
  );
  const lessons = element("div", {}, element("h2", { class: "cp-heading" }, "Lessons"), ...labels);
  const buttons = [button("Download the classroom file", "classroom"), button("Download the answer key", "answer-key")];
  root.append(
    element("p", { class: "cp-plain" }, INTRODUCTION),
    element("div", { class: "cp-teacher" }, lessons, form),
    element("div", { class: "cp-row" }, ...buttons),
    failure,
  );
  show();
  addEventListener("storage", show);
  return { update: (sent) => (spec = sent.spec), destroy: () => removeEventListener("storage", show) };
}
