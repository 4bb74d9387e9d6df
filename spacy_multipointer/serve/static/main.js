// Starts the three panels, and shows the one that the address names.

import { call } from "./api.js";
import { startCorrect } from "./correct.js";
import { asSentence, byId, counted, notify } from "./dom.js";
import { startSearch } from "./search.js";
import { startTry } from "./try.js";

function fail(error) {
  notify(byId("page-notice"), "error", asSentence(error.message));
}

/** Shows how much of the corpus is read, and returns the last report. */
async function followReading(name) {
  let progress;
  do {
    progress = await call("progress");
    const size = `${counted(progress.nSentences, "sentence")} · ${counted(progress.nWords, "word")}`;
    byId("corpus").textContent = `${name} · ${size}`;
    byId("corpus").classList.toggle("busy", !progress.isRead);
  } while (!progress.isRead);
  if (progress.fault) {
    notify(
      byId("page-notice"),
      "warning",
      `Only part of the corpus was read. ${asSentence(progress.fault)}`,
    );
  }
  return progress;
}

async function start() {
  const setup = await call("setup");
  const panels = { try: startTry(setup) };
  if (setup.corpus) {
    const whenRead = followReading(setup.corpus);
    whenRead.catch(fail);
    Object.assign(panels, { search: startSearch(setup), correct: startCorrect(setup, whenRead) });
  }

  function route() {
    const [, asked, key] = location.hash.match(/^#(try|search|correct)(?:\/(\w+))?$/) ?? [];
    const name = asked ?? (setup.corpus ? "search" : "try");
    for (const link of document.querySelectorAll("nav a")) {
      const own = link.hash.slice(1);
      link.ariaCurrent = own === name ? "page" : null;
      byId(`${own}-panel`).hidden = own !== name || !panels[own];
    }
    byId("no-corpus").hidden = name in panels;
    panels[name]?.(key);
  }
  addEventListener("hashchange", route);
  route();
}

start().catch(fail);
