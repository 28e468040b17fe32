"""Running the JavaScript of cpest/ui under Node, without a browser."""

import json
import subprocess
from typing import NamedTuple

from cpest.ui.live.modules import UI
from tests.conftest import program


def run(script, given=None):
    """Run a module that has the constant `given` and sets `result`. Its imports start from cpest/ui.

    A number that JSON lacks comes back as its name, such as "NaN".
    """
    module = f"""
        import {{ readFileSync }} from "node:fs";
        const given = JSON.parse(readFileSync(0, "utf8"));
        let result;
        {script}
        const spell = (_, value) => (typeof value === "number" && !Number.isFinite(value) ? String(value) : value);
        console.log(JSON.stringify(result, spell));
    """
    command = [program("node"), "--input-type=module", "--eval", module]
    done = subprocess.run(command, cwd=UI, input=json.dumps(given), capture_output=True, encoding="utf-8", timeout=120)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


EXPLORER = """
    import { compare, comparisonNotes, comparisonSentence } from "./explorer/comparison.js";
    import { growthOf, neededText } from "./explorer/needed.js";
    import { estimators, python, workings } from "./explorer/numbers.js";
    import { notes, remarks, sentence, underOtherModel } from "./explorer/reading.js";
    import { adjustments, check, read } from "./explorer/settings.js";
    import { settlingText } from "./explorer/settling.js";
    import { estimate } from "./live/rule.js";

    const { spec } = given;
    result = given.addresses.map((address) => {
      const { settings, faults } = check(spec, address);
      const state = read(spec, settings);
      const fit = estimate(state.scenario);
      const comparison = state.pinned && compare(fit, state.pinned);
      const lead = comparison ? comparisonSentence(spec, state, comparison) : sentence(spec, state, fit);
      const blocks = comparison
        ? comparisonNotes(spec, state, comparison)
        : [...notes(spec, fit, underOtherModel(spec, state.scenario)), ...remarks(fit, state.zoom)];
      if (state.view === "needed") {
        blocks.push(...(comparison ? settlingText(state, comparison) : neededText(state, growthOf(state))));
      } else {
        blocks.push(...estimators(spec, state.scenario, false), ...workings(spec, fit, state.threshold));
      }
      const texts = blocks.map((block) => block.text ?? block.rows.flat().join(" "));
      const messages = [...faults, ...adjustments(spec, settings, state)];
      return [[...messages, lead, ...texts], python(spec, state)];
    });
"""
ML_GAP = """
    import { threeVariables } from "./live/three_variables.js";
    import { explanation, headline, python, story, tables } from "./ml_gap/words.js";

    result = given.addresses.map((address) => {
      const values = given.spec.parameters.map((parameter) => Number(address[parameter.name] ?? parameter.default));
      const [counts, alpha] = [values.slice(0, 6), values[6]];
      const estimates = threeVariables(counts, alpha);
      const blocks = [...explanation(counts, estimates), ...tables(counts, alpha, estimates)];
      const texts = blocks.map((block) => block.text ?? block.rows.flat().join(" "));
      return [[story(counts), ...headline(estimates), ...texts], python(counts, alpha)];
    });
"""


class Said(NamedTuple):
    """All that a live page says at one address."""

    paragraphs: list[str]
    python: str

    @property
    def text(self):
        return " ".join(self.paragraphs)


def says(script, spec, addresses):
    return [Said(*each) for each in run(script, {"spec": spec, "addresses": addresses})]


def sent(app):
    """What a run of a page sent to its live part, or {} if it has none."""
    messages = [json.loads(component.proto.json or "{}") for component in app.get("bidi_component")]
    return next((message for message in messages if "modules" in message), {})


def live_part(app):
    """What the Explorer or the ML gap makes of what its page sent."""
    data = sent(app)
    return says(EXPLORER if data["modules"][0].startswith("explorer") else ML_GAP, data["spec"], [data["settings"]])[0]
