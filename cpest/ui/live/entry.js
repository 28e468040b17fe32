/**
 * The contract between an entry module, such as explorer/explorer.js, and the hosts that run it: the dashboard
 * (component.js) and a file on its own (standalone.js).
 *
 * @typedef {Record<string, string>} Settings The address, with the defaults left out.
 *
 * @typedef {object} Mounted
 * @property {(given: {spec: any, settings: Settings}) => void} update Called when the spec or the address changes.
 * @property {() => void} [destroy] Called before the host removes the root, to undo what lies outside it.
 *
 * @typedef {object} Given
 * @property {any} spec What Python says the entry should show.
 * @property {Settings} settings
 * @property {(settings: Settings) => void} onRelease The entry calls this to put its settings in the address, if they are new.
 *
 * @typedef {(root: HTMLElement, given: Given) => Mounted} Mount The function that an entry exports as `mount`.
 */

export {};
