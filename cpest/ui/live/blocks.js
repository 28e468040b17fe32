/** Text and tables as data, and on the screen. They look like the blocks of ui/shell/blocks.py. */

import { element } from "./dom.js";

/**
 * @typedef {{kind: "plain" | "lead" | "small" | "formula" | "heading" | "info" | "warning", text: string}} Text
 *
 * @typedef {object} Table
 * @property {"table"} kind
 * @property {string[]} columns
 * @property {string[][]} rows
 * @property {number[]} wordy The columns that hold words, not numbers.
 * @property {number[][]} [marked] The row and column of each highlighted cell.
 *
 * @typedef {Text | Table} Block
 */

/** @param {Table} table */
function tableElement({ columns, rows, wordy, marked = [] }) {
  /** @param {number} column */
  const attributes = (column) => ({
    class: wordy.includes(column) && "cp-words",
    style: `flex-grow: ${Math.max(6, ...columns[column].split(" ").map((word) => word.length))}`, // On a phone.
  });
  const head = element("tr", {}, ...columns.map((name, column) => element("th", attributes(column), name)));
  const body = rows.map((texts, row) => {
    const cells = texts.map((text, column) => {
      const isMarked = marked.some((cell) => cell[0] === row && cell[1] === column);
      return element("td", attributes(column), isMarked ? element("mark", {}, text) : text);
    });
    return element("tr", {}, ...cells);
  });
  const table = element("table", {}, element("thead", {}, head), element("tbody", {}, ...body));
  return element("div", { class: "cp-table", tabindex: 0 }, table);
}

/** @param {Block} block */
function blockElement(block) {
  switch (block.kind) {
    case "table":
      return tableElement(block);
    case "heading":
      return element("h2", { class: "cp-heading" }, block.text);
    case "info":
    case "warning":
      return element("div", { class: `cp-note cp-${block.kind}`, role: "note" }, block.text);
    default:
      return element("p", { class: `cp-${block.kind}` }, block.text);
  }
}

/** @type {WeakMap<Element, string>} */
const shown = new WeakMap();

/**
 * Fill a container with blocks. Those that have not changed stay as they are.
 * @param {HTMLElement} container
 * @param {Block[]} blocks
 */
export function show(container, blocks) {
  blocks.forEach((block, index) => {
    const present = container.children[index];
    const content = JSON.stringify(block);
    if (shown.get(present) !== content) {
      const node = blockElement(block);
      shown.set(node, content);
      if (present) {
        present.replaceWith(node);
      } else {
        container.append(node);
      }
    }
  });
  while (container.children.length > blocks.length) {
    container.lastElementChild?.remove();
  }
}
