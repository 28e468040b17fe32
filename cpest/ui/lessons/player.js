/** Plays the lessons, in the dashboard, in a handout and in the classroom file. */

import { show } from "../live/blocks.js";
import { element } from "../live/dom.js";
import { Answers } from "./answers.js";
import { exerciseForm, guessForm, guessOutcome } from "./questions.js";
import { contentsList, handInForm } from "./sidebar.js";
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
    const handIn = handInForm(this.course.contents, answers, () => this.#show());
    const lesson = element("article", {}, this.notes, this.heading, this.body);
    const sidebar = element("aside", {}, this.contents, handIn);
    root.replaceChildren(element("div", { class: "cp-columns cp-lessons" }, lesson, sidebar));
    this.update({ spec, settings });
  }

  /** @param {{spec: Course, settings: Settings}} given */
  update({ spec, settings }) {
    Object.assign(this.#lessons, spec.lessons);
    this.#settings = settings;
    const addresses = this.course.contents.map((entry) => entry.address);
    let address = settings.lesson ?? addresses[0];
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
    this.#stage?.destroy();
    this.root.replaceChildren();
  }

  /**
   * Put a lesson and its controls' settings in the address.
   * @param {string} address
   * @param {Settings} controls
   */
  #release(address, controls) {
    const isFirst = address === this.course.contents[0].address;
    this.#settings = isFirst ? controls : { lesson: address, ...controls };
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

  #showContents() {
    const list = contentsList(this.course.contents, this.#address, answers, (address) => this.#open(address));
    this.contents.replaceChildren(...list);
  }

  #show() {
    const { contents } = this.course;
    const place = contents.findIndex((entry) => entry.address === this.#address);
    const lesson = this.#lessons[this.#address];
    this.#stage?.destroy();
    this.#stage = null;
    this.#waiting = !lesson;
    this.#showContents();
    this.heading.textContent = contents[place].title;
    if (!lesson) {
      this.body.replaceChildren(element("p", { role: "status" }, "Preparing the lesson…"));
      return;
    }
    const work = answers.workOn(this.#address, lesson);
    const parts = work ? this.#afterGuess(lesson, work) : this.#beforeGuess(lesson);
    this.body.replaceChildren(...parts, this.#steps(place));
  }

  /** @param {Lesson} lesson */
  #beforeGuess(lesson) {
    const form = guessForm(lesson.guess, (given) => {
      answers.start(this.#address, lesson, given);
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
    const answered = () => {
      answers.save(this.#address);
      this.#showContents();
    };
    const exercises = lesson.exercises.map((question, place) =>
      element("li", {}, exerciseForm(question, work.exercises[place], answered)),
    );
    return [
      element("p", { class: "cp-plain" }, lesson.guess.prompt),
      guessOutcome(lesson.guess, work.guess),
      element("p", { class: "cp-plain" }, element("b", {}, "Try it. "), lesson.task),
      this.#stage.element,
      element("h3", {}, "Check yourself"),
      element("ol", { class: "cp-exercises" }, ...exercises),
    ];
  }

  /**
   * The buttons to the lessons before and after.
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
    return row;
  }
}

/** @type {Mount} */
export function mount(root, given) {
  return new Player(root, given);
}
