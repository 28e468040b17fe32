/** A student's answers. They stay in the browser, so that homework can be put down and taken up again. */

/** @import { Entry, Lesson } from "./spec.js" */

/**
 * @typedef {object} Attempts What a student did with one exercise.
 * @property {string[]} tries
 * @property {boolean} right Whether the last try was.
 * @property {boolean} shown Whether they asked for the answer.
 *
 * @typedef {object} Work What a student did in one lesson.
 * @property {string[]} prompts Of the guess and then the exercises. If a lesson's questions change, it starts afresh.
 * @property {string} guess
 * @property {Attempts[]} exercises
 */

const STORE = "cpest-answers";

/** @param {Lesson} lesson */
function promptsOf(lesson) {
  return [lesson.guess, ...lesson.exercises].map((question) => question.prompt);
}

/** @param {Attempts} attempts */
function outcomeOf({ tries, right, shown }) {
  if (tries.length === 0) {
    return "Not tried.";
  }
  const tried = `Tried: ${tries.join("; ")}.`;
  if (right) {
    return `${tried} Right at try ${tries.length}.`;
  }
  return `${tried} ${shown ? "Looked at the answer." : "Not right yet."}`;
}

export class Answers {
  /** @type {Record<string, Work>} */
  #lessons = {};
  /** Whether the browser lets them outlast the page. */
  kept = true;

  constructor() {
    this.#lessons = this.#stored();
  }

  /**
   * The work on a lesson, if it has been started.
   * @param {string} address
   * @param {Lesson} lesson
   */
  workOn(address, lesson) {
    const work = this.#lessons[address];
    return work && String(work.prompts) === String(promptsOf(lesson)) ? work : null;
  }

  /**
   * @param {string} address
   * @param {Lesson} lesson
   * @param {string} guess
   */
  start(address, lesson, guess) {
    const exercises = lesson.exercises.map(() => ({ tries: [], right: false, shown: false }));
    this.#lessons[address] = { prompts: promptsOf(lesson), guess, exercises };
    this.save(address);
  }

  /**
   * Store the work on one lesson, beside whatever another tab has stored for the others.
   * @param {string} address
   */
  save(address) {
    this.#lessons = { ...this.#lessons, ...this.#stored(), [address]: this.#lessons[address] };
    this.#store();
  }

  clear() {
    this.#lessons = {};
    this.#store();
  }

  /** @param {string} address */
  isDone(address) {
    return this.#lessons[address]?.exercises.every(({ right, shown }) => right || shown) ?? false;
  }

  /**
   * The answers as a text to hand in.
   * @param {Entry[]} contents
   * @param {string} name
   */
  report(contents, name) {
    const attempts = contents.flatMap(({ address }) => this.#lessons[address]?.exercises ?? []);
    const right = attempts.filter((exercise) => exercise.right);
    const atOnce = right.filter((exercise) => exercise.tries.length === 1);
    const lines = [
      `cpest lessons: the answers of ${name}`,
      `Saved: ${new Date().toString()}`,
      `Lessons done: ${contents.filter(({ address }) => this.isDone(address)).length} of ${contents.length}`,
      `Exercises right: ${right.length}, of which at the first try: ${atOnce.length}`,
    ];
    contents.forEach(({ address, title }, place) => {
      const work = this.#lessons[address];
      lines.push("", `${place + 1}. ${title}`);
      if (!work) {
        lines.push("Not started.");
        return;
      }
      lines.push(`Guess: ${work.prompts[0]}`, `  Guessed: ${work.guess}`);
      work.exercises.forEach((exercise, index) => {
        lines.push(`Exercise ${index + 1}: ${work.prompts[index + 1]}`, `  ${outcomeOf(exercise)}`);
      });
    });
    return `${lines.join("\n")}\n`;
  }

  /** @returns {Record<string, Work>} */
  #stored() {
    try {
      return JSON.parse(localStorage.getItem(STORE) ?? "{}");
    } catch {
      this.kept = false;
      return {};
    }
  }

  #store() {
    try {
      localStorage.setItem(STORE, JSON.stringify(this.#lessons));
    } catch {
      this.kept = false;
    }
  }
}
