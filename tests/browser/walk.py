"""A seeded random walk through the real pages, in a slowed browser.

    python -m tests.browser.walk FIRST_SEED WALKS STEPS [PAGE...]

After each step, no setting may have changed without the user's action or a note. At the end, each page's address and
files must give the same answer to a new visitor.
"""

import itertools
import random
import re
import sys
import tempfile
import traceback
from difflib import ndiff
from pathlib import Path
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

import numpy as np
import pandas as pd
from playwright.sync_api import Error

from benchmarks.browser import chromium, serve, settle
from cpest import networks
from cpest.ui.shell.site import PAGES

SLOWDOWN = 4
WALKED = ["table", "rules", "lab", "network"]
SHARES = ["0.05", "0.15", "0.25"]
SWITCHES = ":is([data-testid=stCheckbox], [role=radiogroup]) label:has(input)"
STARTS = {"lab": "?domain=own", "network": "?network=edges&outcome=ill&edges=ill -> fever, age"}
SIDE_BOXES = ("Table", "Example", "Domain", "Network")
PRESETS = ("Worked example", "Experiment")  # Each sets several numbers.
TOO_SLOW = re.compile("The paper$|Error against noise|Repeated sampling|As classifiers|Protein")
BUTTONS = re.compile("^(Use (?!the m-)|Keep the rows|Count each row|Read dates|Take each row)")
LABELS = """all => all.map(one =>
    [one.checkVisibility(), one.ariaLabel ?? one.labels?.[0]?.innerText ?? one.innerText ?? ""])"""
WIDGETS = """() => Object.fromEntries([...document.querySelectorAll('[data-testid=stMain] :is(input, textarea)')]
    .filter(input => input.checkVisibility() && input.type != 'file' && !input.closest('[data-testid=stDataFrame]'))
    .map(input => [
        input.ariaLabel ?? input.labels[0]?.innerText,
        ['checkbox', 'radio'].includes(input.type) ? input.checked : input.value]))"""
ANSWER = """() => [...document.querySelectorAll('[data-testid=stMain] :is(.stHtml, summary p)')]
    .filter(part => !part.closest('details > div') && !part.querySelector('.cp-file, style, .cp-message'))
    .map(part => part.textContent).join('\\n')"""


def patients(seed):
    rng = np.random.default_rng(seed)
    ill = rng.random(120) < 0.4
    table = pd.DataFrame({"age": rng.integers(20, 60, 120) + 15 * ill, "sex": rng.choice(["f", "m"], 120)})
    table.loc[::17, "age"] = -99
    fever = rng.random(120) < np.where(ill, 0.8, 0.2)
    return table.assign(fever=np.where(fever, "yes", "no"), ill=np.where(ill, "yes", "no"))


def write_files(folder):
    """For each kind of file: a good one, the same corrected, a copy by another name, a different one and a bad one."""
    good, corrected = patients(0), patients(1)
    other = good.rename(columns={"age": "months", "fever": "late", "ill": "left"}).drop(columns="sex")
    rules = "rule,class,r,n,prior\nfever = yes => ill = yes,yes,{},52,0.4\nage > 55 => ill = yes,yes,20,26,0.4\n"

    def bif(table, edges):
        networks.write_network(networks.fit(*networks.network_from_edges(edges, table)), folder / "fitted.bif")
        return (folder / "fitted.bif").read_text()

    contents = {
        "table": [*(table.to_csv(index=False) for table in (good, corrected, good, other)), "a,b\n1,2\n1,2,3,4\n"],
        "rules": [*map(rules.format, (38, 40, 38)), "r,n,prior,noise\n8,10,0.3,0.05\n", "r,n,prior\n5,2,0.3\n"],
        "network": [
            *(bif(table, "ill -> fever, sex") for table in (good, corrected, good)),
            bif(other, "left -> late"),
        ],
    }
    contents["network"].append("variable x {")
    files = {}
    for kind, versions in contents.items():
        names = {
            "good": kind,
            "corrected": kind,
            "copy": f"{kind} (1)",
            "different": f"other-{kind}",
            "bad": f"bad-{kind}",
        }
        for (version, name), content in zip(names.items(), versions, strict=True):
            (folder / version).mkdir(exist_ok=True)
            files[kind, version] = folder / version / f"{name}.{'bif' if kind == 'network' else 'csv'}"
            files[kind, version].write_text(content)
    return files


class Screen(NamedTuple):
    path: str
    settings: dict
    widgets: dict
    messages: str

    @property
    def side(self):
        named = [self.settings.get(name) for name in ("example", "domain", "network")]
        return self.path, *named, "file" in self.settings and self.path not in ("/lab", "/network")


def look(page):
    settle(page)
    assert not page.get_by_test_id("stException").count(), page.get_by_test_id("stException").first.inner_text()
    address = urlsplit(page.url)
    messages = "\n".join(page.locator(".cp-message").all_inner_texts())
    return Screen(address.path, dict(parse_qsl(address.query)), page.evaluate(WIDGETS), messages)


def differing(before, after):
    return {name for name in before | after if before.get(name) != after.get(name)}


class Walk:
    """One visitor. An action for which the page has nothing does nothing."""

    def __init__(self, page, files, seed, names):
        self.page, self.files, self.random, self.names = page, files, random.Random(seed), names
        self.main = page.get_by_test_id("stMain")
        self.log, self.seen, self.last_on, self.own_work = [], [], {}, {}

    def run(self, steps):
        device = self.page.context.new_cdp_session(self.page)
        device.send("Emulation.setCPUThrottlingRate", {"rate": SLOWDOWN})
        name = self.random.choice(self.names)
        self.page.goto(f"/{PAGES[name].path}{STARTS.get(name, '')}")
        self.arrive()
        actions = {self.change: 8, self.upload: 6, self.in_haste: 4, self.press: 3, self.remove: 1, self.unfold: 2}
        actions |= {self.switch_side: 2, self.switch_page: 2, self.back: 2}
        try:
            while len(self.log) < steps:
                if self.is_waiting() and self.random.random() < 0.5:
                    self.supply()
                else:
                    self.random.choices(list(actions), list(actions.values()))[0]()
            device.send("Emulation.setCPUThrottlingRate", {"rate": 1})
            self.compare_with_a_new_visitor()
        except Exception as error:
            error.add_note("\n".join([*self.log, f"It ended at {self.page.url}"]))
            raise

    def arrive(self):
        self.screen = screen = look(self.page)
        self.seen.append((screen.path, screen.settings))
        self.last_on[screen.path] = screen.settings
        if "file" in screen.settings:
            self.own_work[screen.side] = screen.settings
        return screen

    def check(self, may_change, files_too=False):
        """Beyond so many settings, one may only be dropped in a note, or be written down as it was shown."""
        before, after = self.screen, self.arrive()
        assert before.path == after.path
        if before.side != after.side:
            assert files_too, (before, after)
            return
        changed = {
            name for name in differing(before.settings, after.settings) if not (files_too and name.endswith("file"))
        }
        lost = changed & set(before.settings)
        allowed = may_change + len(re.findall("[dD]ropped|no longer used", after.messages))
        assert len(lost) <= allowed, (lost, before, after)
        # A default may go with the file, and a refused file's options are not in the address.
        if not files_too and "Cannot" not in before.messages:
            moved = differing(before.widgets, after.widgets) & set(before.widgets) & set(after.widgets)
            assert changed or not moved, (moved, before, after)

    def one_of(self, locator, unless=lambda label: False):
        labelled = locator.evaluate_all(LABELS)
        usable = [(place, label) for place, (visible, label) in enumerate(labelled) if visible and not unless(label)]
        if not usable:
            return None, ""
        place, label = self.random.choice(usable)
        return locator.nth(place), label

    def choose_in(self, box, label):
        takes_several = box.evaluate("box => !!box.closest('[data-testid=stMultiSelect]')")
        box.scroll_into_view_if_needed()
        settle(self.page)  # A list that opens while the page scrolls closes again.
        box.click()
        self.page.get_by_role("listbox").wait_for()
        option, text = self.one_of(self.page.get_by_role("option"), TOO_SLOW.search)
        self.log.append(f"Choose {text} as {label}")
        if option:
            option.click()
        if not option or takes_several:
            self.page.mouse.click(5, 400)  # The list stays open, and Escape would empty the box.

    def change_one(self, kinds):
        """Change a setting, without waiting for the page."""
        kind = self.random.choice(kinds)
        locator = self.main.get_by_role(kind, disabled=False) if kind != "label" else self.main.locator(SWITCHES)
        widget, label = self.one_of(locator, lambda label: label in SIDE_BOXES + PRESETS or TOO_SLOW.search(label))
        if widget is None or (kind == "textbox" and label != "Missing-value marks"):
            return False
        if kind == "combobox" and widget.evaluate("box => box.tagName") == "SELECT":  # The Explorer's own.
            return False
        if kind == "combobox":
            self.choose_in(widget, label)
            return True
        self.log.append(f"Change the {kind} {label}")
        if kind == "slider":
            widget.press(self.random.choice(["ArrowLeft", "ArrowRight"]))
        elif kind in ("spinbutton", "textbox"):
            value = float(widget.input_value() or 0.1) if kind == "spinbutton" else None
            widget.fill("-99" if value is None else f"{value + 1:g}" if value >= 1 else self.random.choice(SHARES))
            widget.press("Enter")
        else:
            widget.click()
        return True

    def change(self):
        if self.change_one(["spinbutton", "slider", "combobox", "combobox", "label", "tab", "textbox"]):
            self.check(2 if re.search("Query|Evidence", self.log[-1]) else 1)  # A variable moves between those two.

    def is_waiting(self):
        return "Upload a" in self.screen.messages or self.main.get_by_text("choose which outcome matters").count()

    def supply(self):
        """Give the page what it waits for, so that most steps are taken on a page with an answer."""
        outcome = self.main.get_by_role("combobox", name="Which outcome")
        if outcome.count():
            self.choose_in(outcome, "the outcome")
            self.check(1)
        elif self.start_upload(["good"]):
            self.check(0, files_too=True)

    def start_upload(self, versions):
        uploader, label = self.one_of(self.main.get_by_test_id("stFileUploader"))
        if uploader is None:
            return None
        label = label.splitlines()[0]
        kind = {"Upload rules": "rules", "Use a saved list instead": "rules", "Network file": "network"}.get(
            label, "table"
        )
        version = self.random.choice(versions)
        self.log.append(f"Upload the {version} {kind} as {label}")
        with self.page.expect_response(re.compile("upload_file")):
            uploader.locator("input[type=file]").set_input_files(self.files[kind, version])
        return version

    def upload(self):
        before = self.screen
        version = self.start_upload(["good", "good", "corrected", "copy", "different", "bad"])
        if version:
            self.check(0, files_too=True)
        if version == "bad" and "Not read: bad-" in self.main.inner_text():
            assert "bad-" in self.screen.messages
            assert self.screen.settings == before.settings

    def in_haste(self):
        """Change a setting or replace a file, and click a tab before the page has answered."""
        before = self.screen
        tab, label = self.one_of(self.main.get_by_role("tab", selected=False), TOO_SLOW.search)
        if tab is None:
            return
        box, name = self.one_of(self.main.get_by_role("spinbutton", name=re.compile("^Type (Threshold|η)")))
        if box and self.random.random() < 0.5:
            typed = self.random.choice(SHARES)
            self.log.append(f"Type {typed} as {name}")
            box.fill(typed)
            box.press("Enter")
        elif self.start_upload(["good", "corrected"]):
            box = None
        else:
            return
        self.page.wait_for_timeout(self.random.choice([0, 100, 400, 900]))
        self.log.append(f"At once, click the tab {label}")
        self.main.get_by_role("tab", name=label, exact=True).evaluate_all("tabs => tabs[0]?.click()")
        self.check(2 if box else 1, files_too=box is None)
        if box and name in self.screen.widgets:
            assert self.screen.widgets[name] == typed, (before, self.screen)

    def press(self):
        button, label = self.one_of(
            self.main.get_by_role("button", disabled=False), lambda name: not BUTTONS.match(name)
        )
        if button:
            self.log.append(f"Press {label}")
            button.click()
            self.check(3 if label == "Use this graph" else 1, files_too=True)

    def remove(self):
        button, label = self.one_of(self.main.get_by_role("button", name=re.compile("^(Remove|Discard)$")))
        if button:
            self.log.append(f"Press {label}")
            self.own_work.pop(self.screen.side, None)
            button.click()
            self.check(0, files_too=True)

    def unfold(self):
        summary, label = self.one_of(
            self.main.locator("details:not([open]) > summary"), re.compile("Python|Paste").search
        )
        if summary:
            self.log.append(f"Unfold {label.splitlines()[-1]}")
            summary.click()
            self.check(0)

    def switch_side(self):
        box, label = self.one_of(self.main.get_by_role("combobox"), lambda label: label not in SIDE_BOXES)
        if box:
            own_work = dict(self.own_work)
            self.choose_in(box, label)
            after = self.arrive()
            assert after.settings == own_work.get(after.side, after.settings), (own_work, after)

    def switch_page(self):
        entry = PAGES[self.random.choice([*self.names, "explorer"])]
        if f"/{entry.path}" != self.screen.path:
            self.log.append(f"Go to {entry.title}")
            left = self.last_on.get(f"/{entry.path}")
            self.page.get_by_role("link", name=entry.title).first.click()
            self.page.get_by_role("heading", name=entry.title, level=1).wait_for()
            after = self.arrive()
            assert left is None or after.settings == left, (left, after)

    def back(self):
        if self.page.evaluate("navigation.canGoBack"):
            self.log.append("Back")
            wanted = urlsplit(self.page.evaluate("navigation.entries()[navigation.currentEntry.index - 1].url"))
            settings, seen = dict(parse_qsl(wanted.query)), list(self.seen)
            self.page.go_back()
            after = self.arrive()
            assert (wanted.path, settings) in seen or not settings, (wanted, seen)
            assert after.path == wanted.path
            assert after.settings == settings or not settings or "ropped" in after.messages, (wanted, after)

    def compare_with_a_new_visitor(self):
        for name in self.names:
            entry = PAGES[name]
            if f"/{entry.path}" not in self.last_on:
                continue
            self.page.get_by_role("link", name=entry.title).first.click()
            self.page.get_by_role("heading", name=entry.title, level=1).wait_for()
            settle(self.page)
            while (discard := self.main.get_by_role("button", name="Discard", exact=True)).count():
                discard.first.click()
                settle(self.page)
            screen, answer = look(self.page), self.page.evaluate(ANSWER)
            in_use = re.findall("In use: (.*)", "\n".join(self.main.locator(".cp-file").all_text_contents()))
            versions = [[path for path in self.files.values() if path.name == name] for name in dict.fromkeys(in_use)]
            for paths in itertools.product(*versions):  # A corrected file has the name of the good one.
                fresh, fresh_answer = self.visit_afresh({path.name: path for path in paths})
                if fresh_answer == answer:
                    break
            assert fresh_answer == answer, difference(answer, fresh_answer)
            assert fresh.settings == screen.settings
            assert not differing(fresh.widgets, screen.widgets) & set(fresh.widgets) & set(screen.widgets), (
                fresh,
                screen,
            )

    def visit_afresh(self, paths):
        context = self.page.context.browser.new_context(viewport=self.page.viewport_size)
        page = context.new_page()
        page.goto(self.page.url)
        settle(page)
        for _ in range(3):
            for line in page.locator(".cp-file", has_text="Needed:").all():
                if path := paths.get(line.text_content().removeprefix("Needed: ")):
                    slot = line.locator("xpath=ancestor::*[.//input[@type='file']][1]")
                    with page.expect_response(re.compile("upload_file")):
                        slot.locator("input[type=file]").set_input_files(path)
                    settle(page)
                    break
        result = look(page), page.evaluate(ANSWER)
        context.close()
        return result


def difference(text, other):
    return "\n".join(line for line in ndiff(text.splitlines(), other.splitlines()) if line[0] in "+-")


if __name__ == "__main__":
    first, walks, steps = map(int, sys.argv[1:4])
    faults = 0
    with tempfile.TemporaryDirectory() as folder, serve() as server, chromium() as browser:
        files = write_files(Path(folder))
        for seed in range(first, first + walks):
            context = browser.new_context(base_url=server.url, viewport={"width": 1280, "height": 800})
            context.set_default_timeout(60_000)
            walk = Walk(context.new_page(), files, seed, sys.argv[4:] or WALKED)
            try:
                walk.run(steps)
                print(f"Walk {seed} is quiet.", flush=True)
            except KeyboardInterrupt:
                print(f"Walk {seed} was stopped in step {len(walk.log)}, and was quiet until then.", flush=True)
                raise
            except (AssertionError, Error):
                faults += 1
                print(f"Walk {seed}:\n{traceback.format_exc()}", flush=True)
            context.close()
        if "Traceback" in server.log.read_text():
            sys.exit(server.log.read_text())
    sys.exit(faults > 0)
