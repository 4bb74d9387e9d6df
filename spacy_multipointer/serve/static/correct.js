// Correct: turns the mouse and the keys into edits, and shows the sentence after each.

import { byId, counted, number, stepper } from "./dom.js";
import { Inspector } from "./inspector.js";
import { watchPointer } from "./pointing.js";
import { findNode, Selection } from "./selection.js";
import { Session } from "./session.js";
import { textOf, Trees } from "./trees.js";

const NO_HEAD = -1;
const HINTS = {
  constituents: "Drag a node onto its new parent.",
  dependencies: "Drag a word onto its head.",
  differs: "just changed",
};
const PROMPTS = { move: "Choose the phrase to hold", head: "Choose the head of" };

/** `whenRead` gives the corpus's labels and order, once all of it is read. */
export function startCorrect(setup, whenRead) {
  const [panel, container, parseAgain] = ["correct-panel", "correct-trees", "parse-again"].map(
    byId,
  );
  const trees = new Trees(container, HINTS);
  const selection = new Selection();
  const session = new Session(showState);
  const inspector = new Inspector({ onValue: setValue, onAction: act, onLeave: focusTrees });
  const placeSentence = stepper(byId("queue"), "Sentence", turnTo);
  let corpus = null;
  /** A move or a change of head that waits for its target. */
  let pending = null;
  /** The picture that was used last. */
  let layer = null;
  let hasChosenParsing = false;

  function focusTrees() {
    container.focus({ preventScroll: true });
  }

  function showState(state, isSameSentence) {
    const before = isSameSentence ? selection.view : state.view;
    if (isSameSentence) {
      selection.follow(state.view);
    } else {
      selection.view = state.view;
      selection.choose(null);
      if (!hasChosenParsing) parseAgain.checked = state.parsesAgain;
      scrollTo(0, 0);
    }
    pending = null;
    byId("editor").hidden = false;
    if (!panel.hidden) history.replaceState(null, "", `#correct/${state.key}`);
    showProgress(state, corpus);
    placeSentence(state.rank, state.nSentences);
    trees.show(state.view, isSameSentence);
    trees.compare(before);
    trees.mark("fixed", isFixed(state.fixed));
    showSelection();
  }

  function showSelection() {
    const { view, nodes } = selection;
    const head = nodes.length === 1 ? view.nodes[nodes[0]].head : null;
    trees.highlight(nodes);
    trees.mark(
      "head",
      (node, field, own) => node === head && field === "text" && own === "dependencies",
    );
    trees.mark("lifted", (node) => pending?.nodes.includes(node));
    const prompt =
      pending &&
      `${PROMPTS[pending.action]} “${pending.text}”: click it, or go there and press Enter.`;
    inspector.show(selection, session.state.fixed, prompt);
  }

  /** Edits these nodes of the trees that are shown now, which an earlier edit may yet renumber. */
  function edit(action, nodes, { target, ...fields } = {}) {
    const seen = selection.view.nodes;
    return session.edit(({ view }) => {
      const find = (node) => (node === NO_HEAD ? node : findNode(view, seen[node]));
      const found = { nodes: nodes.map(find), target: find(target ?? NO_HEAD) };
      if ([...found.nodes, found.target].includes(null)) return null;
      return { action, ...found, ...fields, parseAgain: parseAgain.checked };
    });
  }

  async function setValue(field, typed) {
    const [value, { nodes, words }] = [typed.trim(), selection];
    if (field === "make" && !value) return;
    const isSaved = await (field === "make"
      ? edit("make", nodes, { label: value })
      : edit("set", nodes, { field, value }));
    if (isSaved && field === "make") {
      selection.choose(findNode(selection.view, { label: value, words }));
      showSelection();
    }
    if (isSaved && inspector.isNew(field, value) && !session.state.parseFault) {
      session.notify("info", `${value} is new: neither the corpus nor the model has it.`);
    }
  }

  function act(action) {
    const { nodes, view, words } = selection;
    focusTrees();
    if (action === "root") return edit("head", nodes, { target: NO_HEAD });
    if (!(action in PROMPTS)) return edit(action, nodes);
    pending = { action, nodes, text: textOf(view, words) };
    layer = action === "head" ? "dependencies" : "constituents";
    selection.choose(selection.cursor);
    showSelection();
  }

  /** A move onto a word means the phrase that holds the word. */
  function attach({ action, nodes }, target) {
    const { view } = selection;
    pending = null;
    selection.choose(nodes[0]);
    showSelection();
    if (target === null || nodes.includes(target)) return;
    const isOnWord = action === "move" && target < view.nWords;
    edit(action, nodes, { target: isOnWord ? view.nodes[target].parent : target });
  }

  function turnTo(step) {
    session.open((state) => (step > 0 ? state.next : state.previous));
  }

  function goBack(action) {
    const flag = { undo: "canUndo", redo: "canRedo", reset: "isSaved" }[action];
    session.edit((state) => (state[flag] ? { action } : null));
  }

  async function toggleDone() {
    const isDone = !session.state.isDone;
    if (!(await session.edit(() => ({ action: "done", isDone }))) || !isDone) return;
    if (session.state.nextToDo) session.open((state) => state.nextToDo);
    else
      session.notify("info", "Every sentence is done. The commands above train a model on them.");
  }

  /** Handles a key, and returns whether it had a use. */
  function press({ key, shiftKey, ctrlKey, metaKey, repeat, target }) {
    const letter = key.toLowerCase();
    if (ctrlKey || metaKey) {
      const action = { z: shiftKey ? "redo" : "undo", y: "redo" }[letter];
      if (action) goBack(action);
      return Boolean(action);
    }
    const isOnControl = target.matches("button, a, summary, input");
    const isScrolling = selection.cursor === null && ["ArrowUp", "ArrowDown"].includes(key);
    if (key.startsWith("Arrow") && !isScrolling) {
      selection.step(key, shiftKey && !pending);
      focusTrees();
      trees.reveal(selection.cursor, layer);
    } else if (key === "Enter" && pending && !isOnControl) attach(pending, selection.cursor);
    else if (key === "Escape" && pending) attach(pending, null);
    else if (key === "Escape") selection.choose(null);
    else if (key === " " && !isOnControl && !pending && selection.cursor !== null) selection.hold();
    else if (letter === "j" || letter === "k") turnTo(letter === "j" ? 1 : -1);
    else if (letter === "d" && !repeat) toggleDone();
    else return inspector.press(["Delete", "Backspace"].includes(key) ? "x" : letter);
    showSelection();
    return true;
  }

  watchPointer(container, {
    describe: (node) => selection.view.nodes[node].label ?? selection.view.nodes[node].text,
    onClick(node, own, { shiftKey, ctrlKey, metaKey }) {
      layer = own;
      if (pending) return attach(pending, node);
      if (node !== null && (shiftKey || ctrlKey || metaKey)) selection.toggle(node);
      else selection.choose(node);
      showSelection();
    },
    onDrop(node, target, own) {
      const isMove = own === "constituents";
      const nodes = isMove && selection.nodes.includes(node) ? selection.nodes : [node];
      attach({ action: isMove ? "move" : "head", nodes }, target);
    },
  });
  addEventListener("keydown", (event) => {
    const isTyping = event.target.matches("#inspector input");
    if (panel.hidden || !session.state || isTyping || event.altKey) return;
    if (press(event)) event.preventDefault();
  });
  addEventListener("focus", () => session.refresh());
  for (const action of ["undo", "redo", "reset"]) byId(action).onclick = () => goBack(action);
  byId("done").onclick = toggleDone;
  byId("base").textContent = setup.model;
  parseAgain.onchange = () => (hasChosenParsing = true);

  const isReady = whenRead.then((read) => {
    corpus = read;
    inspector.suggest(read.labels);
    byId("correct-waiting").hidden = true;
  });
  return (key) => isReady.then(() => session.open((state) => key ?? state?.key ?? ""));
}

/** Returns a test of whether a text of the pictures shows something that is fixed. */
function isFixed(marks) {
  const shownAs = { head: "relation", parent: "text", lemma: "text", morph: "text", pos: "tag" };
  const layers = { parent: "constituents" };
  return (node, field, layer) =>
    layer !== "words" &&
    marks.some(
      ([name, own]) =>
        own === node && (shownAs[name] ?? name) === field && (layers[name] ?? layer) === layer,
    );
}

function showProgress(state, corpus) {
  const order = corpus.isRanked ? "most doubtful first" : "in the corpus's order";
  byId("place").textContent = `${number(state.nDone)} done · ${order} · ${state.name}`;
  byId("undo").disabled = !state.canUndo;
  byId("redo").disabled = !state.canRedo;
  byId("reset").disabled = !state.isSaved;
  byId("done").textContent = state.isDone ? "✓ Done" : "Mark as done";
  byId("done").ariaPressed = String(state.isDone);
  const missing = state.nMissing
    ? ` Of these, the corpus no longer has ${number(state.nMissing)}.`
    : "";
  byId("training-note").textContent = state.nSaved
    ? `${state.file} holds ${counted(state.nSaved, "sentence")} that you have changed or marked as done.${missing}`
    : `Each sentence that you change or mark as done is saved at once to ${state.file}.`;
  byId("commands").textContent = state.commands.join("\n");
}
