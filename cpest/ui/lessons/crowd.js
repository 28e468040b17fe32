/** People as dots, parted into those who test positive and those who test negative. */

import { element, shape } from "../live/dom.js";
import { number } from "../live/wording.js";

/** @import { Style } from "../live/chart.js" */
/** @import { Crowd } from "./spec.js" */

const [COLUMNS, ROWS] = [50, 20]; // Room for 1,000 people.

/**
 * Round dots in reading order, as one path: a stroke of no length shows only its caps.
 * @param {number} first
 * @param {number} count
 * @param {string} colour
 * @param {number} size
 */
function dots(first, count, colour, size) {
  const places = Array.from({ length: count }, (_, index) => first + index);
  const d = places.map((place) => `M${(place % COLUMNS) + 0.5} ${Math.floor(place / COLUMNS) + 0.5}h0`).join("");
  return shape("path", { d, stroke: colour, "stroke-width": size, "stroke-linecap": "round" });
}

/** @param {Record<string, Style>} styles */
export function crowdChart({ wrong_ml: { colour: red }, guide: { colour: grey } }) {
  const figure = element("figure", { class: "cp-crowd", "aria-label": "People, by the result of their test" });

  /** @type {(title: string, ill: number, healthy: number, rows: number) => HTMLElement} */
  function group(title, ill, healthy, rows) {
    const counts = `: ${number(ill)} ill (large dots), ${number(healthy)} healthy`;
    const picture = shape("svg", { viewBox: `0 0 ${COLUMNS} ${rows}`, "aria-hidden": "true" });
    picture.append(dots(0, ill, red, 0.92), dots(ill, healthy, grey, 0.5));
    return element("div", {}, element("p", {}, element("b", {}, title), counts), picture);
  }

  return {
    element: figure,
    show: (/** @type {Crowd} */ { hits, misses, false_alarms: falseAlarms, cleared }) =>
      figure.replaceChildren(
        group("Positive", hits, falseAlarms, Math.ceil((hits + falseAlarms) / COLUMNS)),
        group("Negative", misses, cleared, ROWS),
      ),
  };
}
