// Try: parse a text, and step through its sentences and their readings.

import { call, turns } from "./api.js";
import { asSentence, byId, element, example, notify, number, percent, stepper } from "./dom.js";
import { saveMenu } from "./saving.js";
import { Trees } from "./trees.js";

const EXAMPLES = [
  ["en", "English", "Which book did you say that she wanted to read?"],
  ["nl", "Dutch", "Anna heeft een boek gelezen dat niemand kent."],
  ["de", "German", "Den Brief hat sie gestern im Zug geschrieben."],
];

export function startTry(setup) {
  const [text, model, continuous] = ["text", "model", "try-continuous"].map(byId);
  const [form, notice, result] = ["try-form", "try-notice", "try-result"].map(byId);
  const trees = new Trees(byId("try-trees"), { differs: "unlike the best reading" });
  const nextTurn = turns();
  const placeSentence = stepper(byId("sentences"), "Sentence", (step) =>
    openSentence(index + step),
  );
  const placeReading = stepper(byId("readings"), "Reading", (step) =>
    openSentence(index, current().reading + step),
  );
  let parsed = { model: null, sentences: [] };
  let index = 0;
  const current = () => parsed.sentences[index];

  /** Runs a task that gives a function to show its result, unless a later task has begun. */
  async function attempt(task) {
    const isLatest = nextTurn();
    notify(notice, "busy", `Parsing with ${model.value}…`);
    try {
      const show = await task();
      if (!isLatest()) return;
      notify(notice);
      show();
    } catch (error) {
      if (isLatest()) notify(notice, "error", asSentence(error.message));
    }
  }

  /** A sentence keeps the reading that was chosen last, which is also the one to save. */
  async function fetchSentence(from, place, reading = from.sentences[place]?.reading ?? 0) {
    const sentence = from.sentences[place];
    const fields = { model: from.model, number: reading, continuous: continuous.checked };
    const found = sentence && (await call("reading", { ...fields, source: sentence.source }));
    return () => {
      const isSameSentence = sentence === current();
      [parsed, index] = [from, place];
      result.hidden = !sentence;
      byId("try-empty").hidden = !result.hidden;
      if (!sentence) return;
      Object.assign(sentence, { reading, source: found.source });
      showReading(found, isSameSentence);
    };
  }

  async function fetchText() {
    if (text.value.length > 2 * setup.maxCharacters) {
      const limit = number(setup.maxCharacters);
      throw new Error(
        `The page takes ${limit} characters. Parse longer texts with \`multipointer parse\``,
      );
    }
    const name = model.value;
    const { sentences } = await call("parse", { model: name, text: text.value });
    return fetchSentence({ model: name, sentences }, 0);
  }

  const parse = () => attempt(fetchText);
  const openSentence = (...which) => attempt(() => fetchSentence(parsed, ...which));

  function showReading({ view, best, count }, isSameSentence) {
    byId("sentences").hidden = parsed.sentences.length < 2;
    placeSentence(index, parsed.sentences.length);
    placeReading(current().reading, count);
    const chance = view.nodes[view.nWords]?.confidence;
    byId("probability").textContent =
      typeof chance === "number" ? `Chance that the whole tree is right: ${percent(chance)}` : "";
    trees.show(view, isSameSentence);
    trees.compare(best);
    showGlossary(view);
  }

  function noteModel() {
    const note = "A transformer model downloads its base, of up to 1.1 GB, when it is first used.";
    byId("model-note").textContent = model.value.endsWith("_trf") ? note : "";
  }

  model.append(...setup.models.map((name) => new Option(name, name, false, name === setup.model)));
  model.onchange = () => {
    noteModel();
    if (current() && !model.value.endsWith("_trf")) parse();
  };
  continuous.onchange = () => current() && openSentence(index);
  form.onsubmit = (event) => {
    event.preventDefault();
    parse();
  };
  text.onkeydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) parse();
  };
  for (const [name, language, sentence] of EXAMPLES) {
    const enter = () => {
      [text.value, model.value] = [sentence, name];
      noteModel();
      parse();
    };
    byId("try-examples").append(example(sentence, language, enter));
  }
  saveMenu(byId("try-save"), setup, notice, (isPicture) => ({
    sources: (isPicture ? [current()] : parsed.sentences).map(({ source }) => source),
    continuous: continuous.checked,
  }));
  noteModel();
  return () => text.focus();
}

function showGlossary(view) {
  const groups = { Phrases: "label", Functions: "function", Relations: "relation", Tags: "tag" };
  byId("glossary").replaceChildren();
  for (const [title, field] of Object.entries(groups)) {
    const known = view.nodes.filter(({ meanings }) => meanings[field]);
    const meanings = new Map(known.map((facts) => [facts[field], facts.meanings[field]]));
    const entries = [...meanings]
      .sort()
      .map(([value, meaning]) =>
        element("span", {}, element("b", { className: field }, value), ` ${meaning}`),
      );
    if (entries.length)
      byId("glossary").append(element("dt", {}, title), element("dd", {}, ...entries));
  }
}
