/** How many more examples would probably settle which of two rates is higher. */

import { lineTrace } from "../live/chart.js";
import { evenlySpaced } from "../live/curves.js";
import { bisect, Density } from "../live/distributions.js";
import { erfc, recordedRate } from "../live/rule.js";
import { number, percent } from "../live/wording.js";

/** @import { Block } from "../live/blocks.js" */
/** @import { Fit } from "../live/rule.js" */
/** @import { Comparison } from "./comparison.js" */
/** @import { Spec, State } from "./settings.js" */

const Z = 1.959964; // Half of a 95% interval, in standard deviations.
const MOST_POWER = 12;

/** @param {number} z */
function normalCdf(z) {
  const tail = erfc(Math.abs(z) / Math.SQRT2) / 2;
  return z > 0 ? 1 - tail : tail;
}

/**
 * The posterior's expected variance after more examples. Each adds (1 − φ − ψ)²/E[u(1 − u)] to its reciprocal.
 * @param {Fit} fit
 * @param {number} more
 */
function varianceAfter({ posterior, value, scenario }, more) {
  const variance = posterior?.variance ?? NaN;
  const [recorded, gain] = [recordedRate(value, scenario), 1 - scenario.phi - scenario.psi];
  return 1 / (1 / variance + (more * gain ** 2) / (recorded * (1 - recorded) - gain ** 2 * variance));
}

/**
 * The chance that the gap's interval leaves out 0 after more examples on each side. The variance that the posterior
 * loses is that of where its mean ends up, and both are taken as normal.
 * @param {Comparison} comparison
 * @param {number} more
 */
function chanceOfSettling({ a, b, gap }, more) {
  const variance = varianceAfter(a, more) + varianceAfter(b, more);
  const [reach, drift] = [Z * Math.sqrt(variance), Math.sqrt(gap.deviation ** 2 - variance)];
  return normalCdf((gap.value - reach) / drift) + normalCdf((-gap.value - reach) / drift);
}

/**
 * The further examples on each side that give this chance of settling it, to two digits; Infinity past the limit.
 * @param {Comparison} comparison
 * @param {number} chance
 */
export function moreNeeded(comparison, chance) {
  /** @param {number} power */
  const fallsShort = (power) => !(chanceOfSettling(comparison, 10 ** power) >= chance);
  if (fallsShort(MOST_POWER)) {
    return Infinity;
  }
  return Number(Math.ceil(10 ** bisect(fallsShort, 0, MOST_POWER, 24)).toPrecision(2));
}

/**
 * Whether more examples have anything to settle.
 * @param {Comparison} comparison
 */
export function isOpen({ a, b, gap }) {
  return a.posterior instanceof Density && b.posterior instanceof Density && !gap.isSettled;
}

/**
 * @param {State} state
 * @param {Comparison} comparison
 * @returns {Block[]}
 */
export function settlingText({ chance }, comparison) {
  if (!isOpen(comparison)) {
    const settled = "It is settled already: the gap's 95% interval leaves out 0. More examples would narrow the gap.";
    const text = comparison.gap.isSettled ? settled : "This needs a posterior curve for both A and B.";
    return [{ kind: "info", text }];
  }
  const more = moreNeeded(comparison, chance);
  const amount = more < Infinity ? `about ${number(more)}` : `over ${number(10 ** MOST_POWER)}`;
  const text = `For a chance of ${percent(chance)} to settle it, A and B each need ${amount} more example${more === 1 ? "" : "s"}.`;
  const assumed =
    "Settled means that the gap's 95% interval leaves out 0, on either side. The true gap may be smaller than it " +
    "looks now, and the answer allows for that. With only a handful of examples so far, it is rough.";
  return [
    { kind: "lead", text },
    { kind: "small", text: assumed },
  ];
}

/**
 * The chance of settling it against the further examples.
 * @param {Spec} spec
 * @param {State} state
 * @param {Comparison} comparison
 */
export function settlingFigure({ rule: { styles } }, { chance }, comparison) {
  const last = Math.min(Math.ceil(Math.log10(10 * moreNeeded(comparison, chance))), MOST_POWER);
  const sizes = evenlySpaced(0, last, 60).map((power) => 10 ** power);
  const chances = sizes.map((more) => chanceOfSettling(comparison, more));
  const traces = [
    { ...lineTrace("Settled", styles.exact, sizes, chances), hovertemplate: "%{x:,.0f} more: %{y:.0%}" },
    lineTrace("Goal", styles.guide, [1, 10 ** last], [chance, chance], 1.5),
  ];
  const xaxis = { title: { text: "More examples, for each of A and B" }, type: "log", range: [0, last], dtick: 1 };
  return { traces, layout: { xaxis, yaxis: { title: { text: "Chance" }, range: [0, 1.02], tickformat: ".0%" } } };
}
