/** Runs an entry module in a file of its own, and keeps its settings after the # of the address. */

/** @import { Mount, Settings } from "./entry.js" */

/**
 * The settings in an address such as #lessons?lesson=m. The part before the ? is the setting "page".
 * @param {string} hash
 * @returns {Settings}
 */
function settingsIn(hash) {
  const [page, ...query] = hash.slice(1).split("?");
  const settings = Object.fromEntries(new URLSearchParams(query.join("?")));
  return page ? { page, ...settings } : settings;
}

/** @param {Settings} settings */
export function hashOf({ page = "", ...settings }) {
  const query = String(new URLSearchParams(settings));
  return query || !page ? `#${page}?${query}` : `#${page}`;
}

/**
 * @param {Mount} mount
 * @param {HTMLElement} root
 * @param {{spec: object, settings: Settings}} written The settings hold while the address has none.
 */
export function run(mount, root, { spec, settings }) {
  const current = () => (location.hash ? settingsIn(location.hash) : settings);

  /** @param {Settings} released */
  function onRelease(released) {
    if (hashOf(released) !== hashOf(current())) {
      history.pushState(null, "", hashOf(released));
    }
  }

  const mounted = mount(root, { spec, settings: current(), onRelease });
  addEventListener("hashchange", () => mounted.update({ spec, settings: current() }));
}
