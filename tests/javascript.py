"""Running the JavaScript of cpest/ui under Node, without a browser."""

import json
import os
import shutil
import subprocess

import pytest

from cpest.ui.live.modules import UI


def run(script, given=None):
    """Run a module that has the constant `given` and sets `result`. Its imports start from cpest/ui.

    A number that JSON lacks comes back as its name, such as "NaN".
    """
    if not shutil.which("node"):
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("NO NODE: the JavaScript cannot be tested. Install Node.js 20 or later.")
    module = f"""
        import {{ readFileSync }} from "node:fs";
        const given = JSON.parse(readFileSync(0, "utf8"));
        let result;
        {script}
        const spell = (_, value) => (typeof value === "number" && !Number.isFinite(value) ? String(value) : value);
        console.log(JSON.stringify(result, spell));
    """
    command = ["node", "--input-type=module", "--eval", module]
    done = subprocess.run(command, cwd=UI, input=json.dumps(given), capture_output=True, encoding="utf-8", timeout=120)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


EXPLORER_TEXTS = """
    import { growthOf, neededText } from "./explorer/needed.js";
    import { comparison, estimators, workings } from "./explorer/numbers.js";
    import { notes, remarks, sentence, underOtherModel } from "./explorer/reading.js";
    import { adjustments, check, fitOf, read } from "./explorer/settings.js";

    const { spec } = given;
    result = given.addresses.map((address) => {
      const { settings, faults } = check(spec, address);
      const state = read(spec, settings);
      const fit = fitOf(spec, state.scenario);
      const blocks = [...notes(spec, fit, underOtherModel(spec, state.scenario)), ...remarks(fit, state.zoom)];
      if (state.pinned) {
        blocks.push(comparison(spec, fit, fitOf(spec, state.pinned), state.convention));
      }
      if (state.view === "needed") {
        blocks.push(...neededText(state, growthOf(spec, state)));
      } else {
        blocks.push(...estimators(spec, state.scenario, false), ...workings(spec, fit, state.threshold));
      }
      const texts = blocks.map((block) => block.text ?? block.rows.flat().join(" "));
      const messages = [...faults, ...adjustments(spec, settings, state.scenario)];
      return [...messages, sentence(spec, state, fit), ...texts].join(" ");
    });
"""


def explorer_texts(spec, addresses):
    """All that the Explorer says at each of the addresses."""
    return run(EXPLORER_TEXTS, {"spec": spec, "addresses": addresses})


def explorer_text(app):
    """All that the Explorer says, from what a run of its page sent to the browser."""
    (component,) = app.get("bidi_component")
    sent = json.loads(component.proto.json)
    return explorer_texts(sent["spec"], [sent["settings"]])[0]
