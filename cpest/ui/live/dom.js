/** Building the page. A string is always text, never markup. */

/**
 * An element. An attribute that is a function is a listener, such as `onclick`; one that is false or undefined is
 * left out.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number | boolean | undefined | ((event: Event) => unknown)>} attributes
 * @param {...(Node | string)} children
 */
export function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") {
      node.addEventListener(name.replace(/^on/, ""), value);
    } else if (value !== false && value !== undefined) {
      node.setAttribute(name, value === true ? "" : String(value));
    }
  }
  node.append(...children);
  return node;
}

/**
 * An element of an SVG picture.
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {...(Node | string)} children
 */
export function shape(tag, attributes = {}, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) {
    node.setAttribute(name, String(value));
  }
  node.append(...children);
  return node;
}

/**
 * A labelled drop-down list.
 * @param {string} label
 * @param {(HTMLOptionElement | HTMLOptGroupElement)[]} options
 * @param {(value: string) => void} onChange
 */
export function dropDown(label, options, onChange) {
  const id = uniqueId();
  const select = element("select", { id }, ...options);
  select.addEventListener("change", () => onChange(select.value));
  return { select, element: element("div", { class: "cp-choice" }, element("label", { for: id }, label), select) };
}

/**
 * Offer a file for download.
 * @param {string} name
 * @param {Blob | string} content
 */
export function saveFile(name, content) {
  const address = URL.createObjectURL(new Blob([content]));
  element("a", { href: address, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
}

let idsGiven = 0;

/** An id that no other element has. */
export function uniqueId() {
  idsGiven += 1;
  return `cp-${idsGiven}`;
}
