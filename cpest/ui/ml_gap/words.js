/** What the ML gap says about one table of counts, told as a disease (Y) and two tests for it (X1, X2). */

import { tablesAt, tablesOf } from "../live/three_variables.js";
import { number } from "../live/wording.js";

/** @import { Block } from "../live/blocks.js" */
/** @import { Counts, Estimates } from "../live/three_variables.js" */

export const NAMES = { wrong_ml: "Wrong ML", right_ml: "Right ML", bayes: "Bayes" };
const CELLS = ["P(y)", "P(x1 | y)", "P(x2 | y)", "P(x1 | ¬y)", "P(x2 | ¬y)"];
const VISIBLE = 5e-5; // Estimates that are closer than this look the same on the page.

/**
 * A probability without the rounding error of the root finder.
 * @param {number} value
 */
function shown(value) {
  return number(Number(value.toFixed(12)));
}

/** @param {Counts} counts */
export function story(counts) {
  const patients = counts[0] + counts[3];
  return (
    `A clinic has records of ${number(patients)} patient${patients === 1 ? "" : "s"}, the data D: who was ill (y), ` +
    "and who was positive on test 1 (x1) and on test 2 (x2). A new patient is positive on both: that is the " +
    "evidence E. How probable is the disease?"
  );
}

/**
 * The three estimates, in the order of `NAMES`. Right ML's need not be one number.
 * @param {Estimates} estimates
 */
export function headline({ wrongMl, best, bayes }) {
  return [
    Number.isNaN(wrongMl) ? "undefined" : number(wrongMl),
    best.map(shown).join(" or ") || "any value",
    number(bayes),
  ];
}

/**
 * The zero count that rules out two positive tests for the ill, or for the healthy; "" if there is none.
 * @param {string} state
 * @param {number[]} counts
 */
function zeros(state, [patients, test1, test2]) {
  if (patients === 0) {
    return `no patient was ${state}`;
  }
  if (test1 > 0 && test2 > 0) {
    return "";
  }
  const test = test1 === 0 ? "test 1" : "test 2";
  return `no ${state} patient was positive on ${test1 + test2 === 0 ? "either test" : test}`;
}

/**
 * How wrong ML's answer stands to right ML's. A zero count is blamed only where it parts them.
 * @param {Counts} counts
 * @param {Estimates} estimates
 */
function comparison(counts, { wrongMl, best, likelihood }) {
  const [ill, healthy] = [zeros("ill", counts.slice(0, 3)), zeros("healthy", counts.slice(3))];
  if (Number.isNaN(wrongMl)) {
    return (
      `Wrong ML is undefined: in the records ${ill}, and ${healthy}. So its tables call two positive tests ` +
      "impossible, yet they have just been seen."
    );
  }
  if (best.length === 0) {
    return `Wrong ML's ${number(wrongMl)} is one of the values that right ML allows.`;
  }
  if (best.some((w) => Math.abs(wrongMl - w) < VISIBLE)) {
    return `Here that changes nothing: ${number(wrongMl)} is a best answer either way.`;
  }
  const factor = 1 / likelihood();
  let sentence = `Its tables make all that was seen ${number(factor, 3)} times as probable as wrong ML's do.`;
  if (factor < 1.01) {
    sentence = "The two sets of tables explain all that was seen almost equally well.";
  }
  if (ill || healthy) {
    sentence += ` Wrong ML is misled by a zero: ${ill || healthy}, which it takes for impossible.`;
  }
  return sentence;
}

/**
 * Why the two ML estimates differ or agree.
 * @param {Counts} counts
 * @param {Estimates} estimates
 * @returns {Block[]}
 */
export function explanation(counts, estimates) {
  const { best, lower } = estimates;
  const text =
    "Wrong ML fits the network to the records alone: it maximises their probability, P(D). Right ML also uses the " +
    `new patient, whose two positive tests are data too: it maximises P(D)·P(E). ${comparison(counts, estimates)}`;
  /** @type {Block[]} */
  const blocks = [{ kind: "plain", text }];
  if (best.length !== 1) {
    const flat = "the likelihood is flat, so every value from 0 to 1 is";
    const tied = best.length === 0 ? flat : `${best.map(shown).join(" and ")} are`;
    blocks.push({ kind: "warning", text: `Right ML is not unique: ${tied} equally likely.` });
  } else if (lower.length > 0) {
    const note = "The likelihood has a second, lower maximum. EM can end there, so it needs several starts.";
    blocks.push({ kind: "info", text: note });
  }
  return blocks;
}

/**
 * Each estimate's tables.
 * @param {Counts} counts
 * @param {number} priorCount
 * @param {Estimates} estimates
 * @returns {Block[]}
 */
export function tables(counts, priorCount, { best }) {
  const w = best[0] ?? 0.5;
  const fits = [tablesOf(counts), tablesAt(counts, w), tablesOf(counts, priorCount)];
  const rows = Object.values(NAMES).map((name, row) => [name, ...fits[row].map(shown)]);
  const marked = fits.flatMap((fit, row) =>
    fit.flatMap((cell, column) => (Math.abs(cell - fits[0][column]) > VISIBLE ? [[row, column + 1]] : [])),
  );
  const which = best.length === 1 ? "Right ML" : "This one of right ML's equally likely fits";
  let text = `Marked cells differ from wrong ML's. ${which} adds ${shown(w)} of the new patient to the ill, `;
  text += `and ${shown(1 - w)} to the healthy.`;
  if (counts[0] === 0 || counts[3] === 0) {
    text += " A cell that no patient fills is shown as 0.5.";
  }
  return [
    { kind: "heading", text: "Each estimate's tables" },
    { kind: "table", columns: ["Tables", ...CELLS], rows, wordy: [0], marked },
    { kind: "small", text },
  ];
}

export const HINT = "Drag n(x2, y) up and back to 0, and watch the cross and the dot.";

export const ABOUT_EM =
  "Nobody knows whether the new patient is ill, so EM starts from a guess w and splits the patient: at w = 0.8, it " +
  "adds 0.8 to the counts of the ill and 0.2 to those of the healthy. It refits the tables, asks them for a new w, " +
  "and repeats. It must not start where a table has a zero, which it can never leave.";

export const ABOUT_BAYES =
  "Bayes averages over all tables. The average of P(y, x1, x2) is its value at the average tables, and so is that of " +
  "P(x1, x2); their ratio is the posterior given data and evidence together. So fitting first and conditioning " +
  "afterwards is right for Bayes. A maximum has no such property: it moves when the evidence joins the data.";

/**
 * The Python that gives the same three estimates from the general engine.
 * @param {Counts} counts
 * @param {number} priorCount
 */
export function python(counts, priorCount) {
  return `import pandas as pd
from cpest import networks

net = networks.Network({v: ["yes", "no"] for v in ("y", "x1", "x2")}, {"x1": ["y"], "x2": ["y"]})
rows = [
    (y, "yes" if i < x1 else "no", "yes" if i < x2 else "no")
    for y, n, x1, x2 in [("yes", ${counts.slice(0, 3).join(", ")}), ("no", ${counts.slice(3).join(", ")})]
    for i in range(n)
]
data = pd.DataFrame(rows, columns=["y", "x1", "x2"])
a = networks.estimate(net, data, {"y": "yes"}, {"x1": "yes", "x2": "yes"}, alpha=${priorCount})
print(a.wrong_ml, a.right_ml, a.bayes)`;
}
