/** Numbers as the charts and sentences show them. `number` and `percent` agree with cpest/common/wording.py. */

const MOST_PLACES = 6;

/**
 * Significant digits without trailing zeros, as Python's `g` format gives them.
 * @param {number} value
 * @param {number} digits
 */
function significant(value, digits) {
  const rounded = Number(value.toPrecision(digits));
  if (rounded !== 0 && (Math.abs(rounded) < 1e-4 || Math.abs(rounded) >= 1e15)) {
    return rounded.toExponential().replace(/e([+-])(\d)$/, "e$10$2");
  }
  return String(rounded);
}

const WHOLE = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });

/**
 * @param {number} value
 * @returns {string}
 */
export function number(value, digits = 4) {
  if (Number.isNaN(value)) {
    return "–";
  }
  if (value < 0) {
    return `−${number(-value, digits)}`;
  }
  if (value === Infinity) {
    return "∞";
  }
  if (Number.isInteger(value) || value >= 10 ** digits) {
    return value < 1e15 ? WHOLE.format(Math.abs(value)) : significant(value, 3);
  }
  // Nearly certain must not look certain.
  while (significant(value, digits) === "1" && digits < 9) {
    digits += 1;
  }
  return significant(value, digits).replace("-", "−");
}

/**
 * Like `number`, but with no long run of nines.
 * @param {number} value
 */
export function probability(value, digits = 3) {
  return value > 0.999999 && value < 1 ? "over 0.999999" : number(value, digits);
}

/** @param {number} share */
export function percent(share) {
  if (Number.isNaN(share)) {
    return "–";
  }
  if (share > 0.999 && share < 1) {
    return "over 99.9%";
  }
  if (share > 0 && share < 0.001) {
    return "under 0.1%";
  }
  return `${significant(100 * share, 3)}%`;
}

/**
 * An interval of probabilities, with as many places as its width needs. A bound that rounds to 0 or 1 says so.
 * @param {number} low
 * @param {number} high
 */
export function interval(low, high) {
  if (Number.isNaN(low)) {
    return "–";
  }
  const places = Math.min(Math.max(Math.floor(2 - Math.log10(high - low)), 3), MOST_PLACES);
  const isExact = (low === high && Number.isInteger(low)) || high - low === 1;
  const [from, to] = [low, high].map((bound) => {
    const rounded = Number(bound.toFixed(places));
    if (rounded === 0 || rounded === 1) {
      return isExact ? String(bound) : `nearly ${rounded}`;
    }
    return String(rounded);
  });
  return from === to ? from : `${from} to ${to}`;
}
