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
 * @property {string} guess The latest.
 * @property {string[]} [earlier] The guesses before it.
 * @property {Attempts[]} exercises
 */

export const STORE = "cpest-answers";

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

/**
 * A 32-bit FNV-1a hash of a text's lines, by which ui/marks/hand_in.py notices an edit. It is no signature.
 * @param {string[]} lines
 */
function checksum(lines) {
  let hash = 0x811c9dc5;
  for (const byte of new TextEncoder().encode(lines.join("").replace(/\s/g, ""))) {
    hash = Math.imul(hash ^ byte, 0x01000193);
  }
  return (hash >>> 0).toString(16).padStart(8, "0");
}

/** @param {Attempts} attempts */
function isFinished({ right, shown }) {
  return right || shown;
}

/** Another tab may change the answers at any time, so each use reads them afresh. */
export class Answers {
  /** @type {Record<string, Work>} */
  #lessons = {};
  /** Whether the browser lets them outlast the page. */
  kept = true;

  constructor() {
    this.#read();
  }

  /**
   * The work on a lesson, if it has been started.
   * @param {string} address
   * @param {Lesson} lesson
   */
  workOn(address, lesson) {
    const work = this.#read()[address];
    return work && String(work.prompts) === String(promptsOf(lesson)) ? work : null;
  }

  /**
   * Store a guess. Any earlier guess, and the exercises, stay.
   * @param {string} address
   * @param {Lesson} lesson
   * @param {string} guess
   */
  guess(address, lesson, guess) {
    const work = this.workOn(address, lesson);
    const exercises = work?.exercises ?? lesson.exercises.map(() => ({ tries: [], right: false, shown: false }));
    const earlier = work ? [...(work.earlier ?? []), work.guess] : [];
    this.#lessons[address] = { prompts: promptsOf(lesson), guess, earlier, exercises };
    this.#write();
  }

  /**
   * Change the attempts at an exercise, unless it is finished, and return them.
   * @param {string} address
   * @param {Work} shown The work as the page shows it, which holds if another tab has cleared the answers.
   * @param {number} place
   * @param {(attempts: Attempts) => void} change
   */
  record(address, shown, place, change) {
    const attempts = (this.#read()[address] ??= shown).exercises[place];
    if (!isFinished(attempts)) {
      change(attempts);
      this.#write();
    }
    return attempts;
  }

  clear() {
    this.#lessons = {};
    this.#write();
  }

  /** @param {string} address */
  isDone(address) {
    return this.#read()[address]?.exercises.every(isFinished) ?? false;
  }

  /**
   * The answers as a text to hand in.
   * @param {Entry[]} contents
   * @param {string} name
   */
  report(contents, name) {
    const lessons = this.#read();
    const attempts = contents.flatMap(({ address }) => lessons[address]?.exercises ?? []);
    const right = attempts.filter((exercise) => exercise.right);
    const atOnce = right.filter((exercise) => exercise.tries.length === 1);
    const lines = [
      `cpest lessons: the answers of ${name}`,
      `Saved: ${new Date().toISOString()}`,
      `Lessons done: ${contents.filter(({ address }) => this.isDone(address)).length} of ${contents.length}`,
      `Exercises right: ${right.length}, of which at the first try: ${atOnce.length}`,
    ];
    contents.forEach(({ address, title }, place) => {
      const work = lessons[address];
      lines.push("", `${place + 1}. ${title}`);
      if (!work) {
        lines.push("Not started.");
        return;
      }
      lines.push(`Guess: ${work.prompts[0]}`, `  Guessed: ${[...(work.earlier ?? []), work.guess].join("; ")}`);
      work.exercises.forEach((exercise, index) => {
        lines.push(`Exercise ${index + 1}: ${work.prompts[index + 1]}`, `  ${outcomeOf(exercise)}`);
      });
    });
    return `${lines.join("\n")}\n\nCheck: ${checksum(lines)}\n`;
  }

  #read() {
    try {
      if (this.kept) {
        this.#lessons = JSON.parse(localStorage.getItem(STORE) ?? "{}");
      }
    } catch {
      this.kept = false;
    }
    return this.#lessons;
  }

  #write() {
    try {
      localStorage.setItem(STORE, JSON.stringify(this.#lessons));
    } catch {
      this.kept = false;
    }
  }
}
