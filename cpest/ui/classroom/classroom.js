/** The classroom file: a bar that switches between the Explorer, the ML gap and the lessons. */

import { mount as mountExplorer } from "../explorer/explorer.js";
import { mount as mountLessons } from "../lessons/player.js";
import { show } from "../live/blocks.js";
import { element } from "../live/dom.js";
import { hashOf } from "../live/standalone.js";
import { mount as mountMlGap } from "../ml_gap/one_data_set.js";

/** @import { Mount, Mounted, Settings } from "../live/entry.js" */

/** @type {Record<string, {title: string, mount: Mount}>} */
const PAGES = {
  explorer: { title: "Explorer", mount: mountExplorer },
  "ml-gap": { title: "ML gap", mount: mountMlGap },
  lessons: { title: "Lessons", mount: mountLessons },
};

/** @type {Mount} */
export function mount(root, { spec, settings, onRelease }) {
  const links = Object.fromEntries(
    Object.entries(PAGES).map(([name, { title }]) => [name, element("a", { href: `#${name}` }, title)]),
  );
  const notes = element("div");
  const body = element("div");
  root.replaceChildren(
    element("nav", { class: "cp-pages", "aria-label": "Pages" }, ...Object.values(links)),
    notes,
    body,
  );

  /** @type {{page: string, mounted: Mounted} | null} */
  let open = null;

  /** @param {Settings} address */
  function follow({ page = "explorer", ...own }) {
    notes.replaceChildren();
    if (!Object.hasOwn(PAGES, page)) {
      show(notes, [{ kind: "warning", text: `This file has no page '${page}', so this is the Explorer.` }]);
      page = "explorer";
    }
    links[page].href = hashOf({ ...own, page }); // A page's link leads back to its latest settings.
    if (open?.page === page) {
      open.mounted.update({ spec: spec[page], settings: own });
      return;
    }

    open?.mounted.destroy?.();
    for (const [name, link] of Object.entries(links)) {
      link.ariaCurrent = name === page ? "page" : null;
    }
    /** @param {Settings} released */
    const release = (released) => {
      links[page].href = hashOf({ ...released, page });
      onRelease({ ...released, page });
    };
    const pageRoot = element("div");
    body.replaceChildren(pageRoot);
    open = { page, mounted: PAGES[page].mount(pageRoot, { spec: spec[page], settings: own, onRelease: release }) };
    scrollTo(0, 0);
  }

  follow(settings);
  return { update: (given) => follow(given.settings), destroy: () => open?.mounted.destroy?.() };
}
