/** Makes the drawn graph clickable: a variable opens a menu that puts it into the query or the evidence. */

/**
 * @typedef {object} Variable
 * @property {string} name
 * @property {string[]} states
 * @property {"number" | "date" | "time" | null} scale What can be typed in place of a bin, if it has bins.
 * @property {"query" | "evidence" | null} role
 * @property {string | null} state Its state in the question.
 *
 * @typedef {object} Pick
 * @property {string} name
 * @property {"query" | "evidence" | null} role Null takes the variable out of the question.
 * @property {string | null} state
 *
 * @typedef {object} Component
 * @property {ShadowRoot} parentElement
 * @property {{svg: string, legend: string, variables: Variable[]}} data Both drawings have their text escaped.
 * @property {(name: string, value: Pick) => void} setTriggerValue
 */

const FIND_FROM = 10; // Among fewer variables, the eye is quicker than a search box.
/** @type {Record<string, [number, number]>} */
const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** @param {Element} element */
function centreOf(element) {
  const box = element.getBoundingClientRect();
  return { x: box.left + box.width / 2, y: box.top + box.height / 2 };
}

/**
 * The nearest node in a direction, preferring one that lies straight ahead.
 * @param {SVGElement} start
 * @param {Iterable<SVGElement>} nodes
 * @param {[number, number]} direction
 */
function nearest(start, nodes, [right, down]) {
  const origin = centreOf(start);
  let best = start;
  let least = Infinity;
  for (const node of nodes) {
    const { x, y } = centreOf(node);
    const ahead = (x - origin.x) * right + (y - origin.y) * down;
    const aside = Math.abs((x - origin.x) * down + (y - origin.y) * right);
    if (ahead > 1 && ahead + 2 * aside < least) {
      best = node;
      least = ahead + 2 * aside;
    }
  }
  return best;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} text
 */
function element(tag, text = "") {
  const made = document.createElement(tag);
  made.textContent = text;
  return made;
}

/**
 * A button for each of a variable's states, and a box for a value if it is binned.
 * @param {Variable} variable
 * @param {"query" | "evidence"} role
 * @param {(pick: Pick) => void} send
 */
function stateButtons(variable, role, send) {
  const { name } = variable;
  const group = element("fieldset");
  group.append(element("legend", role === "query" ? "Query" : "Evidence"));
  for (const state of variable.states) {
    const button = element("button", state);
    button.ariaPressed = String(variable.role === role && variable.state === state);
    button.onclick = () => send({ name, role, state });
    group.append(button);
  }
  if (variable.scale && role === "evidence") {
    const box = element("input");
    const type = variable.scale;
    Object.assign(box, { type, step: "any", placeholder: `or a ${type} ⏎`, ariaLabel: `A ${type}` });
    box.onkeydown = (event) => {
      if (event.key === "Enter" && box.value) {
        send({ name, role, state: box.value });
      }
    };
    group.append(box);
  }
  return group;
}

class Picker {
  /** @param {ShadowRoot} root */
  constructor(root) {
    /** @param {string} selector */
    const part = (selector) => /** @type {HTMLElement} */ (root.querySelector(selector));
    this.root = root;
    this.frame = part(".picker");
    this.key = part(".key");
    this.more = part(".more");
    this.names = part("datalist");
    this.pane = part(".pane");
    this.menu = part(".menu");
    this.find = /** @type {HTMLInputElement} */ (part(".find"));
    /** @type {Map<string, SVGElement>} */
    this.nodes = new Map();
    /** @type {(pick: Pick) => void} */
    this.send = () => {};
    this.svg = "";
    this.current = ""; // The variable that the Tab key stops at, and whose menu may be open.

    this.find.oninput = () => this.search();
    this.find.onkeydown = (event) => {
      if (event.key !== "Enter") {
        return;
      }
      event.preventDefault();
      this.search()?.dispatchEvent(new Event("click"));
    };
    this.menu.onkeydown = (event) => {
      if (event.key === "Escape") {
        this.closeMenu(true);
      }
    };
    this.pane.onwheel = () => this.closeMenu(false);
    /** @param {Event} event */
    this.closeIfOutside = (event) => {
      if (!event.composedPath().includes(this.menu)) {
        this.closeMenu(false);
      }
    };
    document.addEventListener("pointerdown", this.closeIfOutside);
  }

  /** @param {Component["data"]} data */
  draw({ svg, legend, variables }) {
    if (svg !== this.svg) {
      const hadFocus = this.pane.contains(this.root.activeElement);
      this.svg = svg;
      this.pane.innerHTML = svg;
      this.key.innerHTML = legend;
      const drawn = /** @type {NodeListOf<SVGElement>} */ (this.pane.querySelectorAll(".variable"));
      this.nodes = new Map([...drawn].map((node) => [node.dataset.name ?? "", node]));
      if (!this.nodes.has(this.current)) {
        this.closeMenu(false);
        this.current = (variables.find(({ role }) => role === "query") ?? variables[0]).name;
        this.scrollTo(this.current);
      }
      this.select(this.current);
      if (hadFocus) {
        this.nodes.get(this.current)?.focus({ preventScroll: true });
      }
    }
    variables.forEach((variable) => this.listen(variable));
    this.more.hidden =
      this.pane.scrollWidth <= this.pane.clientWidth && this.pane.scrollHeight <= this.pane.clientHeight;
    this.find.hidden = variables.length < FIND_FROM;
    this.names.replaceChildren(...variables.map(({ name }) => new Option(name)));
  }

  /** @param {Variable} variable */
  listen(variable) {
    const node = /** @type {SVGElement} */ (this.nodes.get(variable.name));
    node.role = "button";
    node.ariaHasPopup = "dialog";
    node.onclick = () => this.openMenu(variable, node);
    node.onfocus = node.onpointerenter = () => this.light(variable.name);
    node.onblur = node.onpointerleave = () => this.light(this.menu.hidden ? null : this.current);
    node.onkeydown = (event) => {
      if (event.key === "Enter" || event.key === " ") {
        event.preventDefault();
        this.openMenu(variable, node);
      } else if (event.key in DIRECTIONS) {
        event.preventDefault();
        const next = nearest(node, this.nodes.values(), DIRECTIONS[event.key]);
        this.select(next.dataset.name ?? "");
        next.focus();
      }
    };
  }

  /**
   * Make one variable the graph's only stop for the Tab key.
   * @param {string} name
   */
  select(name) {
    this.current = name;
    this.nodes.forEach((node, other) => (node.tabIndex = other === name ? 0 : -1));
  }

  /**
   * Bring out one variable and its arrows, or none.
   * @param {string | null} name
   */
  light(name) {
    for (const arrow of /** @type {NodeListOf<SVGElement>} */ (this.pane.querySelectorAll(".arrow"))) {
      arrow.classList.toggle("lit", arrow.dataset.parent === name || arrow.dataset.child === name);
    }
    this.nodes.forEach((node, other) => node.classList.toggle("open", other === name));
  }

  /** @param {string} name */
  scrollTo(name) {
    const node = centreOf(/** @type {SVGElement} */ (this.nodes.get(name)));
    const pane = centreOf(this.pane);
    this.pane.scrollBy(node.x - pane.x, node.y - pane.y);
  }

  /** Show the variable whose name best fits the search box, and return its node. */
  search() {
    const typed = this.find.value.trim().toLowerCase();
    const names = [...this.nodes.keys()];
    const name =
      names.find((other) => other.toLowerCase() === typed) ??
      names.find((other) => other.toLowerCase().startsWith(typed)) ??
      names.find((other) => other.toLowerCase().includes(typed));
    this.find.setCustomValidity(name === undefined ? "No variable has this in its name." : "");
    if (name === undefined || !typed) {
      this.light(null);
      this.find.reportValidity();
      return undefined;
    }
    this.select(name);
    this.scrollTo(name);
    this.light(name);
    return this.nodes.get(name);
  }

  /**
   * @param {Variable} variable
   * @param {SVGElement} node
   */
  openMenu(variable, node) {
    /** @param {Pick} pick */
    const send = (pick) => {
      this.closeMenu(true);
      this.send(pick);
    };
    const groups = [stateButtons(variable, "query", send), stateButtons(variable, "evidence", send)];
    this.menu.replaceChildren(element("b", variable.name), ...groups);
    if (variable.role) {
      const button = element("button", `Remove from the ${variable.role}`);
      button.onclick = () => send({ name: variable.name, role: null, state: null });
      this.menu.append(button);
    }
    this.menu.ariaLabel = variable.name;
    this.menu.hidden = false;
    this.select(variable.name);

    const frame = this.frame.getBoundingClientRect();
    const box = node.getBoundingClientRect();
    const left = Math.min(box.left - frame.left, frame.width - this.menu.offsetWidth);
    const fitsBelow = box.bottom + this.menu.offsetHeight < window.innerHeight;
    const top = fitsBelow ? box.bottom + 4 : box.top - this.menu.offsetHeight - 4;
    this.menu.style.left = `${Math.max(left, 0)}px`;
    this.menu.style.top = `${top - frame.top}px`;
    this.menu.querySelector("button")?.focus();
    this.light(variable.name);
  }

  /** @param {boolean} refocus Whether the focus returns to the menu's variable. */
  closeMenu(refocus) {
    if (this.menu.hidden) {
      return;
    }
    this.menu.hidden = true;
    this.light(null);
    if (refocus) {
      this.nodes.get(this.current)?.focus({ preventScroll: true });
    }
  }
}

/** @type {WeakMap<ShadowRoot, Picker>} */
const pickers = new WeakMap();

/**
 * Streamlit calls this whenever the data changes, and the returned function when the graph leaves the page.
 * @param {Component} component
 */
export default function render({ parentElement, data, setTriggerValue }) {
  const picker = pickers.get(parentElement) ?? new Picker(parentElement);
  pickers.set(parentElement, picker);
  picker.send = (pick) => setTriggerValue("pick", pick);
  picker.draw(data);
  return () => {
    document.removeEventListener("pointerdown", picker.closeIfOutside);
    pickers.delete(parentElement);
  };
}
