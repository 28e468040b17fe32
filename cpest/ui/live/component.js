/** Runs an entry module as a Streamlit component. Streamlit loads this file by itself, so it imports nothing. */

/** @import { Mount, Mounted, Settings } from "./entry.js" */

/**
 * @typedef {object} Data What `live_component` in Python sends.
 * @property {string} assets The address of the modules, relative to the page.
 * @property {string[]} modules The entry, and then all that it imports, so that they can be fetched at once.
 * @property {object} spec
 * @property {Settings} settings
 * @property {number} serial The number of the last release that Python has seen.
 *
 * @typedef {object} Component
 * @property {HTMLElement} parentElement
 * @property {Data} data
 * @property {(name: string, value: unknown) => void} setStateValue
 */

/** @type {WeakMap<HTMLElement, Host>} */
const hosts = new WeakMap();

class Host {
  /** @type {Mounted | null} */
  #mounted = null;
  #closed = false;

  /** @param {Component} component */
  constructor(component) {
    this.component = component;
    this.serial = component.data.serial;
    this.shown = "";
    this.root = Object.assign(document.createElement("div"), { className: "cp-live", textContent: "Loading…" });
    component.parentElement.append(this.root);
    this.#start().catch((error) => {
      this.root.textContent = "The live part of this page did not load. Reload the page to try again.";
      throw error;
    });
  }

  async #start() {
    const { assets, modules } = this.component.data;
    const base = new URL(assets, location.href);
    this.root.ariaBusy = "true";
    /** @type {{mount: Mount}[]} */
    const [{ mount }] = await Promise.all(modules.map((path) => import(new URL(path, base).href)));
    if (!this.#closed) {
      const { spec, settings } = this.component.data;
      this.shown = fingerprint(spec, settings);
      this.root.replaceChildren();
      this.#mounted = mount(this.root, { spec, settings, onRelease: (released) => this.#release(released) });
      this.root.ariaBusy = "false";
    }
  }

  /** @param {Settings} settings */
  #release(settings) {
    const released = fingerprint(this.component.data.spec, settings);
    if (released !== this.shown) {
      this.serial += 1;
      this.shown = released;
      this.component.setStateValue("release", { serial: this.serial, settings });
    }
  }

  /**
   * Pass on what Python sent, unless it is behind the visitor's hand or says nothing new.
   * @param {Component} component
   */
  receive(component) {
    this.component = component;
    const { spec, settings, serial } = component.data;
    const arrived = fingerprint(spec, settings);
    if (this.#mounted && serial >= this.serial && arrived !== this.shown) {
      this.shown = arrived;
      this.#mounted.update({ spec, settings });
    }
  }

  close() {
    this.#closed = true;
    this.#mounted?.destroy?.();
    this.root.remove();
  }
}

/**
 * @param {object} spec
 * @param {Settings} settings
 */
function fingerprint(spec, settings) {
  return JSON.stringify([spec, Object.entries(settings).sort()]);
}

/**
 * Streamlit calls this after each run that changes the data, and calls what it returns when the component leaves.
 * @param {Component} component
 */
export default function render(component) {
  const host = hosts.get(component.parentElement) ?? new Host(component);
  hosts.set(component.parentElement, host);
  host.receive(component);
  return () => {
    hosts.delete(component.parentElement);
    host.close();
  };
}
