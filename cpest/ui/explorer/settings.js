/** The Explorer's address, read into a scenario. */

import { fault, tidy } from "../live/parameter.js";
import { LIVE_METHODS } from "../live/rule.js";
import { number } from "../live/wording.js";

/** @import { RuleSpec } from "../live/density.js" */
/** @import { Settings } from "../live/entry.js" */
/** @import { Parameter } from "../live/parameter.js" */
/** @import { Scenario } from "../live/rule.js" */

/**
 * @typedef {{title: string, rule: string, example: string, pair: string, counts: string[], context: string, settings: Settings}} Story
 *
 * @typedef {object} Spec What `explorer_spec` in Python gives.
 * @property {RuleSpec} rule
 * @property {Record<string, Parameter>} parameters
 * @property {Record<string, Record<string, string>>} options For each choice, its labels by name; the default first.
 * @property {Record<string, Story>} stories
 * @property {Record<string, string[]>} formulas The lines that all estimators share.
 * @property {(keyof Scenario)[]} pinned The order of a scenario's parts in the setting `pin`.
 * @property {string} handout The address that makes a handout, where there is a server.
 *
 * @typedef {ReturnType<typeof read>} State
 */

export const NOISE_SETTINGS = ["noise", "phi", "psi"];
/** With any of these there is a second rate, A. `pin` gives it settings of its own; without that it shares B's. */
export const PIN_SETTINGS = ["r_a", "n_a", "pin"];

/** @param {Settings} settings */
export function hasPin(settings) {
  return PIN_SETTINGS.some((name) => settings[name]);
}

/**
 * Leave out any estimator that Python has and rule.js has not.
 * @param {Spec} spec
 * @returns {Spec}
 */
export function withLiveMethods(spec) {
  /** @type {<Value>(byName: Record<string, Value>) => Record<string, Value>} */
  const live = (byName) => Object.fromEntries(Object.entries(byName).filter(([name]) => LIVE_METHODS.includes(name)));
  const rule = { ...spec.rule, methods: live(spec.rule.methods) };
  return { ...spec, rule, options: { ...spec.options, method: live(spec.options.method) } };
}

/**
 * Drop the settings that cannot be used, and say why.
 * @param {Spec} spec
 * @param {Settings} given
 */
export function check(spec, given) {
  const settings = { ...given };
  /** @type {string[]} */
  const faults = [];
  for (const [name, text] of Object.entries(given)) {
    let problem = "";
    if (Object.hasOwn(spec.parameters, name)) {
      const isRedrawn = name === "noise" && given.convention === "quinlan"; // Then it is twice the chance of a flip.
      problem = fault(spec.parameters[isRedrawn ? "redrawn" : name], text);
    } else if (Object.hasOwn(spec.options, name) && !Object.hasOwn(spec.options[name], text)) {
      problem = `${name} = '${text}' is not one of ${Object.keys(spec.options[name]).filter(Boolean).join(", ")}.`;
    } else if (name === "pin" && !pinnedScenario(spec, text)) {
      faults.push(`pin = '${text}' is not a scenario, so nothing is pinned.`);
      delete settings.pin;
    }
    if (problem) {
      faults.push(`${problem} The default is used instead.`);
      delete settings[name];
    }
  }
  const story = spec.stories[settings.story]?.settings;
  if (story?.n_a && !hasPin(settings)) {
    Object.assign(settings, { ...story, ...settings }); // Its words need two rates.
  }
  const { phi, psi } = read(spec, settings).scenario;
  if (phi + psi >= 1) {
    faults.push(`φ + ψ must be below 1, but φ = ${phi} and ψ = ${psi}. The defaults are used instead.`);
    delete settings.phi;
    delete settings.psi;
  }
  return { settings, faults };
}

/**
 * What checked settings mean.
 * @param {Spec} spec
 * @param {Settings} settings
 */
export function read(spec, settings) {
  /** @param {string} name */
  const value = (name, fallback = spec.parameters[name].default) => Number(settings[name] ?? fallback);
  /** @param {string} name */
  const option = (name) => settings[name] ?? Object.keys(spec.options[name])[0];

  const n = value("n");
  const r = Math.min(value("r"), n);
  const convention = option("convention");
  const sweep = option("sweep");
  const flip = convention === "quinlan" ? value("noise") / 2 : value("noise");
  const most = spec.parameters.total.high;
  const total = Math.max(value("total", Math.min(Math.max(value("total"), 10 * Math.ceil(n)), most / 4)), n);
  const usualDomain = Math.min(4 * total, most);
  const domain_size = value("domain_size", usualDomain);
  // A link that opens on the play button of a parameter such as m needs the estimator that has it.
  const { methods } = spec.rule;
  const toPlay = Object.keys(methods).find((method) => methods[method].parameters.some((name) => name === sweep));
  const hasOwnRule = ["r", "n", "prior", "r_a", "n_a"].some((name) => name in settings);

  /** @type {Scenario} */
  const scenario = {
    r,
    n,
    prior: value("prior"),
    phi: convention === "apart" ? value("phi") : flip,
    psi: convention === "apart" ? value("psi") : flip,
    t: value("t"),
    method: settings.method ?? toPlay ?? option("method"),
    noise_model: option("noise_model"),
    m: value("m"),
    total,
    domain_size: domain_size > total ? domain_size : usualDomain,
  };
  const frozen = settings.pin ? pinnedScenario(spec, settings.pin) : null;
  const pinned = hasPin(settings)
    ? withCounts(frozen ?? scenario, value("r_a", frozen?.r), value("n_a", frozen?.n))
    : null;
  return {
    scenario,
    convention,
    story: settings.story ?? (hasOwnRule ? "any" : "spam"),
    pinned,
    isFrozen: frozen !== null,
    zoom: option("zoom") === "1",
    view: option("view"),
    sweep,
    threshold: value("threshold"),
    goal: value("goal"),
    chance: value("chance"),
    truth: value("truth", n > 0 ? r / n : scenario.prior),
  };
}

/**
 * A scenario with other counts. As for B, r is held down to n, and N and D make room.
 * @param {Scenario} scenario
 * @param {number} r
 * @param {number} n
 * @returns {Scenario}
 */
function withCounts(scenario, r, n) {
  const total = Math.max(scenario.total, n);
  const domain_size = scenario.domain_size > total ? scenario.domain_size : 4 * total;
  return { ...scenario, r: Math.min(r, n), n, total, domain_size };
}

/**
 * The settings that make a scenario A.
 * @param {Spec} spec
 * @param {Scenario} scenario
 * @param {boolean} isFrozen Whether it keeps all its settings, and not only its counts.
 * @returns {Settings}
 */
export function pinSettings(spec, scenario, isFrozen) {
  if (isFrozen) {
    return { pin: spec.pinned.map((name) => scenario[name]).join("_") };
  }
  return { r_a: String(scenario.r), n_a: String(scenario.n) };
}

/** @param {Settings} settings */
export function withoutPin(settings) {
  return Object.fromEntries(Object.entries(settings).filter(([name]) => !PIN_SETTINGS.includes(name)));
}

/**
 * The settings for the address: r, N and D as they are used, and nothing that goes without saying.
 * @param {Spec} spec
 * @param {Settings} settings
 */
export function forAddress(spec, settings) {
  const { scenario, pinned, isFrozen } = read(spec, settings);
  /** @type {Settings} */
  const address = {
    ...withoutPin(settings),
    r: String(scenario.r),
    ...(pinned && pinSettings(spec, pinned, isFrozen)),
  };
  for (const [name, used] of Object.entries({ total: scenario.total, domain_size: scenario.domain_size })) {
    if (name in address) {
      address[name] = String(used);
    }
  }
  const meaning = JSON.stringify(read(spec, address));
  // Whether the story goes without saying depends on which of the others are left.
  for (const name of [...Object.keys(address).filter((key) => key !== "story"), "story"]) {
    const isKnown = Object.hasOwn(spec.parameters, name) || Object.hasOwn(spec.options, name);
    const { [name]: text, ...without } = address;
    // A typed truth must not go back to following r/n, nor an r that equals n to a default that n holds down.
    const isDeliberate =
      ["truth", ...PIN_SETTINGS].includes(name) || (name === "r" && scenario.r !== spec.parameters.r.default);
    const matters = isDeliberate || JSON.stringify(read(spec, without)) !== meaning;
    if (text === "" || (isKnown && !matters)) {
      delete address[name];
    }
  }
  return address;
}

/**
 * Why r, N or D is not as it was set.
 * @param {Spec} spec
 * @param {Settings} settings
 * @param {State} state
 */
export function adjustments(spec, settings, { scenario, pinned }) {
  const { r, n, total, domain_size, method } = scenario;
  const notes = [];
  const wanted = Number(settings.r ?? spec.parameters.r.default);
  if (wanted > r) {
    notes.push(`r is held down to n = ${number(n, 8)}. It goes back to ${number(wanted, 8)} as n rises.`);
  }
  if (pinned && Number(settings.r_a) > pinned.r) {
    const back = number(Number(settings.r_a), 8);
    notes.push(`A's r is held down to its n = ${number(pinned.n, 8)}. It goes back to ${back} as that rises.`);
  }
  if (spec.rule.methods[method].parameters.includes("total")) {
    if (Number(settings.total) < total) {
      notes.push(`N cannot be below n, so N = ${number(total)} is used.`);
    }
    if (Number(settings.domain_size) < domain_size) {
      notes.push(`D must be above N, so D = ${number(domain_size)} is used.`);
    }
  }
  return notes;
}

/**
 * The settings that give a scenario's noise under a convention. One η for a φ and ψ that differ is their mean.
 * @param {Scenario} scenario
 * @param {string} convention
 * @returns {Settings}
 */
export function noiseSettings({ phi, psi }, convention) {
  if (convention === "apart") {
    return { phi: String(phi), psi: String(psi) };
  }
  return { noise: String(tidy(convention === "quinlan" ? phi + psi : (phi + psi) / 2)) };
}

/**
 * The scenario in the setting `pin`, by which a link holds the comparison.
 * @param {Spec} spec
 * @param {string} pin
 * @returns {Scenario | null}
 */
function pinnedScenario({ pinned, options, parameters }, pin) {
  const texts = pin.split("_");
  const isValid = (/** @type {string} */ name, /** @type {number} */ place) =>
    name in options ? Object.hasOwn(options[name], texts[place]) : !fault(parameters[name], texts[place]);
  if (texts.length !== pinned.length || !pinned.every(isValid)) {
    return null;
  }
  const values = pinned.map((name, place) => [name, name in options ? texts[place] : Number(texts[place])]);
  const scenario = Object.fromEntries(values);
  return scenario.r <= scenario.n && scenario.phi + scenario.psi < 1 ? scenario : null;
}
