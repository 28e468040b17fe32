/** Plays the lessons, in the dashboard, in a handout and in the classroom file. */

import { show } from "../live/blocks.js";
import { element } from "../live/dom.js";
import { handoutButton } from "../live/handout.js";
import { Answers, STORE } from "./answers.js";
import { handInForm } from "./hand_in.js";
import { exerciseForm, guessOutcome, questionForm } from "./questions.js";
import { Stage } from "./stage.js";

/** @import { Given, Mount, Settings } from "../live/entry.js" */
/** @import { Work } from "./answers.js" */
/** @import { Course, Lesson } from "./spec.js" */

const answers = new Answers();

class Player {
  /** @type {Record<string, Lesson>} The dashboard sends one lesson at a time, and they are kept as they come. */
  #lessons = {};
  /** @type {Settings} */
  #settings = {};
  /** @type {Stage | null} */
  #stage = null;
  #address = "";
  #waiting = false;
  /** The work on the open lesson, as it is shown. */
  #shown = "";

  /** @param {StorageEvent} event Another tab has changed the answers. */
  #followOtherTab = ({ key }) => {
    if (key === STORE && !this.#waiting && JSON.stringify(this.#work()) !== this.#shown) {
      this.#show();
    } else {
      this.#showContents();
    }
  };

  /**
   * @param {HTMLElement} root
   * @param {Given} given
   */
  constructor(root, { spec, settings, onRelease }) {
    this.root = root;
    this.course = /** @type {Course} */ (spec);
    this.onRelease = onRelease;
    this.contents = element("nav", { class: "cp-contents", "aria-label": "Lessons" });
    this.notes = element("div");
    this.heading = element("h2", { class: "cp-heading", tabindex: -1 });
    this.body = element("div");
    this.handIn = handInForm(this.course.contents, answers, () => this.#show());
    const lesson = element("article", {}, this.notes, this.heading, this.body);
    const handout = handoutButton(this.course.handout, () => ({ ...this.#settings, lesson: this.#address }));
    const sidebar = element("aside", {}, this.handIn, this.contents, handout);
    root.replaceChildren(element("div", { class: "cp-columns cp-lessons" }, lesson, sidebar));
    this.update({ spec, settings });
    addEventListener("storage", this.#followOtherTab);
  }

  /** @param {{spec: Course, settings: Settings}} given */
  update({ spec, settings }) {
    Object.assign(this.#lessons, spec.lessons);
    this.#settings = settings;
    const addresses = this.course.contents.map((entry) => entry.address);
    // Stored links to "three-of-three" name only its controls.
    let address = settings.lesson ?? ("n" in settings || "prior" in settings ? "three-of-three" : addresses[0]);
    this.notes.replaceChildren();
    if (!addresses.includes(address)) {
      show(this.notes, [{ kind: "warning", text: `There is no lesson '${address}', so this is the first one.` }]);
      address = addresses[0];
    }
    if (address !== this.#address || this.#waiting) {
      this.#address = address;
      this.#show();
    } else {
      this.#stage?.set(settings);
    }
  }

  destroy() {
    removeEventListener("storage", this.#followOtherTab);
  }

  /**
   * Put a lesson and its controls' settings in the address.
   * @param {string} address
   * @param {Settings} controls
   */
  #release(address, controls) {
    this.#settings = { lesson: address, ...controls };
    this.onRelease(this.#settings);
  }

  /**
   * Go to a lesson, at the top of the page.
   * @param {string} address
   */
  #open(address) {
    this.#release(address, {});
    this.update({ spec: this.course, settings: this.#settings });
    this.heading.focus({ preventScroll: true });
    for (let box = this.root.parentElement; box; box = box.parentElement) {
      box.scrollTop = 0;
    }
  }

  /** List the lessons under their chapters, with the open one marked and a tick on each that is done. */
  #showContents() {
    const { contents } = this.course;
    const list = contents.flatMap(({ address, title, chapter }, place) => {
      const current = address === this.#address && "page";
      const attributes = { type: "button", "aria-current": current, onclick: () => this.#open(address) };
      const button = element("button", attributes, `${place + 1}. ${title}`);
      if (answers.isDone(address)) {
        button.append(element("span", { role: "img", "aria-label": "done" }, " ✓"));
      }
      return chapter === contents[place - 1]?.chapter ? [button] : [element("p", {}, chapter), button];
    });
    this.contents.replaceChildren(...list);
  }

  #work() {
    return answers.workOn(this.#address, this.#lessons[this.#address]);
  }

  #show(guessAgain = false) {
    const { contents } = this.course;
    const place = contents.findIndex((entry) => entry.address === this.#address);
    const lesson = this.#lessons[this.#address];
    this.#stage = null;
    this.#waiting = !lesson;
    this.#showContents();
    this.heading.textContent = contents[place].title;
    if (!lesson) {
      this.body.replaceChildren(element("p", { role: "status" }, "Preparing the lesson…"));
      return;
    }
    const work = this.#work();
    this.#shown = JSON.stringify(work);
    const parts = work && !guessAgain ? this.#afterGuess(lesson, work) : this.#beforeGuess(lesson);
    this.body.replaceChildren(...parts, this.#steps(place));
  }

  /** @param {Lesson} lesson */
  #beforeGuess(lesson) {
    const form = questionForm(lesson.guess, "Check my guess", "", (given) => {
      answers.guess(this.#address, lesson, given);
      this.#show();
      /** @type {HTMLElement | null} */ (this.body.querySelector(".cp-outcome"))?.focus();
    });
    form.classList.add("cp-guess");
    return [
      form,
      element("p", { class: "cp-small" }, "Guess first: the answer and the chart follow. A wrong guess costs nothing."),
    ];
  }

  /**
   * @param {Lesson} lesson
   * @param {Work} work
   */
  #afterGuess(lesson, work) {
    this.#stage = new Stage(lesson, this.course, (controls) => this.#release(this.#address, controls));
    this.#stage.set(this.#settings);
    const exercises = lesson.exercises.map((question, place) => {
      const form = exerciseForm(question, work.exercises[place], (change) => {
        const attempts = answers.record(this.#address, work, place, change);
        this.#shown = JSON.stringify(this.#work());
        this.#showContents();
        return attempts;
      });
      return element("li", {}, form);
    });
    const guessAgain = () => {
      this.#show(true);
      this.body.querySelector("input")?.focus();
    };
    return [
      element("p", { class: "cp-small" }, lesson.guess.prompt),
      guessOutcome(lesson.guess, work.guess, guessAgain),
      this.#stage.element,
      element("h3", {}, "Check yourself"),
      element("ol", { class: "cp-exercises" }, ...exercises),
    ];
  }

  /**
   * The buttons to the lessons before and after. The last lesson leads to handing in.
   * @param {number} place
   */
  #steps(place) {
    const { contents } = this.course;
    const neighbours = { "Previous lesson": contents[place - 1], "Next lesson": contents[place + 1] };
    const row = element("div", { class: "cp-row cp-steps" });
    for (const [label, entry] of Object.entries(neighbours)) {
      if (entry) {
        row.append(
          element("button", { type: "button", class: "cp-button", onclick: () => this.#open(entry.address) }, label),
        );
      }
    }
    if (place === contents.length - 1) {
      const onclick = () => {
        this.handIn.open = true;
        this.handIn.querySelector("input")?.focus();
        this.handIn.scrollIntoView({ block: "center" });
      };
      row.append(element("button", { type: "button", class: "cp-button cp-primary", onclick }, "Hand in my answers"));
    }
    return row;
  }
}

/** @type {Mount} */
export function mount(root, given) {
  return new Player(root, given);
}
