/**
 * The types of what spec.py sends. Each is documented at the Python class of the same name.
 *
 * @import { Trace, Layout } from "../live/chart.js"
 * @import { Densities, RuleSpec } from "../live/density.js"
 * @import { Parameter } from "../live/parameter.js"
 * @import { Estimates } from "../live/three_variables.js"
 */

/**
 * @typedef {object} Course
 * @property {Entry[]} contents
 * @property {Record<string, Lesson>} lessons Those that have been built, by address.
 * @property {Record<string, {title: string, address: string}>} pages
 * @property {RuleSpec} rule
 * @property {string} handout
 *
 * @typedef {{address: string, title: string, chapter: string}} Entry
 *
 * @typedef {object} Lesson
 * @property {Question} guess
 * @property {string} task
 * @property {Control[]} controls
 * @property {{steps: [string, (number | string)[]][], results: unknown[]} | null} ahead
 * @property {unknown} view A `View` that still has formulas in it.
 * @property {Question[]} exercises
 *
 * @typedef {object} NumberQuestion
 * @property {"NumberQuestion"} kind
 * @property {string} prompt
 * @property {number} answer
 * @property {string} rightAnswer
 * @property {number} tolerance
 * @property {string} explanation
 * @property {string} hint
 * @property {[number, number]} limits
 * @property {string} unit
 * @property {string} called
 *
 * @typedef {object} ChoiceQuestion
 * @property {"ChoiceQuestion"} kind
 * @property {string} prompt
 * @property {[string, string | null][]} options
 * @property {string} rightAnswer
 * @property {string} explanation
 *
 * @typedef {NumberQuestion | ChoiceQuestion} Question
 *
 * @typedef {Parameter & {kind: "Slider", buttons: Record<string, number>}} SliderControl
 * @typedef {{kind: "Choice", name: string, label: string, options: [string, string][], default: string}} ChoiceControl
 * @typedef {SliderControl | ChoiceControl} Control
 * @typedef {Record<string, number | string>} Values The controls' values, by name.
 *
 * @typedef {Densities & {kind: "Density"}} Density
 * @typedef {{kind: "Likelihood", estimates: Estimates}} Likelihood
 * @typedef {{kind: "Crowd", hits: number, misses: number, false_alarms: number, cleared: number}} Crowd
 * @typedef {{kind: "Figure", name: string, traces: Trace[], xaxis: Layout, yaxis: Layout}} Figure
 *
 * @typedef {object} View
 * @property {Density | Likelihood | Crowd | Figure} chart
 * @property {string[]} sentences
 * @property {{columns: string[], rows: string[][]} | null} table
 * @property {string | null} examples
 * @property {{page: string, settings: Values} | null} link
 */

export {};
