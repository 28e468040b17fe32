/** What a visitor takes away from a live page: the page as a file, and its numbers as Python. */

import { element, saveFile } from "./dom.js";

/** @import { Settings } from "./entry.js" */

/**
 * Ask the server for a file.
 * @param {string} address
 * @param {Settings | string[][]} query
 * @returns {Promise<{file?: Blob, refusal: string}>}
 */
export async function ask(address, query) {
  const response = await fetch(`${address}?${new URLSearchParams(query)}`).catch(() => null);
  if (!response?.ok) {
    return { refusal: (await response?.text()) ?? "The server does not answer." };
  }
  return { file: await response.blob(), refusal: "" };
}

/**
 * Download a file that the server makes, and return why it could not be made; "" if it was.
 * @param {HTMLButtonElement} button It is disabled meanwhile.
 * @param {string} address
 * @param {Settings | string[][]} query
 */
export async function download(button, address, query) {
  button.disabled = true;
  const { file, refusal } = await ask(address, query);
  button.disabled = false;
  if (file) {
    saveFile(address.split("/").at(-1) ?? "", file);
  }
  return refusal && `The file could not be made. ${refusal}`;
}

/**
 * A button that downloads the page as one live file.
 * @param {string} address Where the server makes it; "" where there is no server, and so no button.
 * @param {() => Settings} settings
 */
export function handoutButton(address, settings) {
  const message = element("p", { class: "cp-fault", "aria-live": "polite" });
  async function onclick() {
    message.textContent = await download(button, address, settings());
  }
  const title = "One HTML file with this page, live, at these settings. It works offline.";
  const button = element("button", { type: "button", class: "cp-button", title, onclick }, "Download handout");
  return element("div", { hidden: !address }, button, message);
}

/**
 * A fold with some Python. The caller keeps `code` up to date.
 * @param {boolean} open
 */
export function pythonFold(open) {
  const code = element("code");
  const onclick = () => {
    getSelection()?.selectAllChildren(code);
    return navigator.clipboard?.writeText(code.textContent ?? ""); // A page without HTTPS has no clipboard.
  };
  const copy = element("button", { type: "button", class: "cp-button", onclick }, "Copy");
  const summary = element("summary", {}, "The same in Python");
  return { code, element: element("details", { open }, summary, element("pre", {}, code), copy) };
}
