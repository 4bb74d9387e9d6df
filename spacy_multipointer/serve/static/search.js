// Search: a pattern's count, its concordance in pages, and the trees of a hit.

import { call, turns } from "./api.js";
import { asSentence, byId, counted, element, example, notify, number, stepper } from "./dom.js";
import { saveMenu } from "./saving.js";
import { Trees } from "./trees.js";

export function startSearch(setup) {
  const [pattern, continuous, notice] = ["pattern", "search-continuous", "search-notice"].map(byId);
  const [result, concordance, hit] = ["search-result", "concordance", "hit"].map(byId);
  const trees = new Trees(byId("search-trees"));
  const [nextSearch, nextHit] = [turns(), turns()];
  const placePage = stepper(byId("pages"), "Page", (step) =>
    search({ ...query, page: query.page + step }),
  );
  let query = null;

  function submit() {
    search({ pattern: pattern.value, continuous: continuous.checked, page: 0 });
  }

  /** Asks again until the count is complete, since the server searches a little at a time. */
  async function search(asked) {
    const isLatest = nextSearch();
    query = asked;
    byId("pattern-error").hidden = true;
    notify(notice);
    if (!asked.pattern.trim()) return showEmpty();
    let reply = null;
    try {
      while (!reply?.isComplete) {
        const isFirst = reply === null;
        reply = await call("search", asked);
        if (!isLatest()) return;
        if (isFirst) concordance.replaceChildren();
        showPage(reply);
      }
    } catch (error) {
      if (!isLatest()) return;
      showEmpty();
      if (error.position === undefined) notify(notice, "error", asSentence(error.message));
      else showPatternError(asked.pattern, error);
    }
  }

  function showEmpty() {
    result.hidden = true;
    byId("search-empty").hidden = false;
  }

  function showPatternError(text, { message, position }) {
    const letters = [...text];
    const [before, after] = [letters.slice(0, position), letters.slice(position + 1)];
    const fault = element("mark", {}, letters[position] ?? " ");
    const box = byId("pattern-error");
    box.replaceChildren(
      element("code", {}, before.join(""), fault, after.join("")),
      asSentence(message),
    );
    box.hidden = false;
    pattern.focus();
    pattern.setSelectionRange(before.join("").length, before.join("").length);
  }

  function showPage({ rows, pageSize, nMatches, nSentences, nSearched, isComplete, warnings }) {
    result.hidden = false;
    byId("search-empty").hidden = nMatches > 0 || !isComplete;
    byId("count").textContent = counted(nMatches, "match", "matches");
    byId("count").classList.toggle("busy", !isComplete);
    const searched = counted(nSearched, "sentence");
    byId("searched").textContent =
      `in ${number(nSentences)} of ${searched}${isComplete ? "" : " so far"}`;
    byId("pages").hidden = nMatches <= pageSize;
    placePage(query.page, Math.ceil(nMatches / pageSize));
    concordance.append(...rows.slice(concordance.querySelectorAll(".row").length).map(makeRow));
    concordance.hidden = !nMatches;
    notify(notice, warnings.length && "warning", warnings.map(asSentence).join(" "));
  }

  function makeRow(row) {
    const [left, ...pieces] = row.pieces;
    const match = pieces.map((piece, index) => (index % 2 ? piece : element("mark", {}, piece)));
    const captures = Object.entries(row.captures).map(([name, text]) => `${name}=${text}`);
    const button = element(
      "button",
      { type: "button", className: "row", ariaExpanded: "false", title: row.pieces.join("") },
      element("span", { className: "left" }, element("bdi", {}, left.trimEnd())),
      element("span", {}, ...match),
      element("span", { className: "captures" }, captures.join("  ")),
      element("span", { className: "quiet place" }, element("bdi", {}, row.name)),
    );
    button.onclick = () => toggleHit(button, row);
    return button;
  }

  async function toggleHit(button, { place, key, nodes }) {
    const [isLatest, wasOpen] = [nextHit(), button.ariaExpanded === "true"];
    concordance.querySelectorAll(".row").forEach((row) => (row.ariaExpanded = "false"));
    hit.hidden = true;
    if (wasOpen) return;
    try {
      const view = await call("hit", { place, continuous: query.continuous });
      if (!isLatest()) return;
      hit.querySelector("a").href = `#correct/${key}`;
      button.after(hit);
      button.ariaExpanded = "true";
      hit.hidden = false;
      trees.show(view);
      trees.highlight(nodes);
      hit.querySelector("figure").scrollIntoView({ block: "nearest" });
      trees.reveal(nodes[0]);
    } catch (error) {
      notify(notice, "error", asSentence(error.message));
    }
  }

  byId("search-form").onsubmit = (event) => {
    event.preventDefault();
    submit();
  };
  continuous.onchange = submit;
  for (const [text, meaning] of setup.examples) {
    const enter = () => {
      pattern.value = text;
      submit();
    };
    byId("search-examples").append(example(element("code", {}, text), meaning, enter));
  }
  saveMenu(byId("search-save"), setup, notice, () => ({
    sources: [trees.view.source],
    continuous: false,
  }));
  return () => pattern.focus();
}
