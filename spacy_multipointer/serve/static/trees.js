// A sentence's text and its pictures, whose nodes can be explained and marked.

import { element, percent } from "./dom.js";

const DOUBTFUL = 0.7;
const TITLES = { constituents: "Constituents", dependencies: "Dependencies", words: "Words" };
const ruler = document.createElement("canvas").getContext("2d");

export class Trees {
  /** `hints` has a line of help for each picture, and the name of what `differs`. */
  constructor(container, hints = {}) {
    this.container = container;
    this.hints = hints;
    container.classList.add("trees");
  }

  /** Shows a view from the server. With `keepScroll`, wide pictures stay where they were. */
  show(view, keepScroll = false) {
    const scrollers = () => [...this.container.querySelectorAll(".scroller")];
    const offsets = keepScroll ? scrollers().map((scroller) => scroller.scrollLeft) : [];
    this.view = view;
    const text = sentenceText(view);
    const figures = element("div", { className: "figures" });
    figures.append(...Object.keys(view.pictures).map((layer) => this.#figure(layer)));
    figures.style.setProperty("--characters", text.textContent.length);
    this.container.replaceChildren(text, figures);
    scrollers().forEach((scroller, index) => (scroller.scrollLeft = offsets[index] ?? 0));
  }

  /** Gives the class `name` to each text for which `test(node, field, layer)` holds. */
  mark(name, test) {
    for (const item of this.container.querySelectorAll("[data-node]")) {
      const { node, field, layer } = item.dataset;
      item.classList.toggle(name, Boolean(test(Number(node), field, layer)));
    }
  }

  /** Marks these nodes as chosen, and their words as covered. */
  highlight(nodes) {
    const words = new Set(nodes.flatMap((node) => this.view.nodes[node]?.words ?? []));
    this.mark("chosen", (node, field) => nodes.includes(node) && ["label", "text"].includes(field));
    this.mark("covered", (node, field) => words.has(node) && field === "text");
  }

  /** Marks the phrases, arcs and tags that another view of the sentence does not have there. */
  compare(other) {
    const name = (facts) => `${facts?.label} ${facts?.words}`;
    const place = (facts, view) => `${name(facts)} in ${name(view.nodes[facts.parent])}`;
    const known = new Set(other.nodes.flatMap((facts) => [name(facts), place(facts, other)]));
    this.mark("differs", (node, field) => {
      const [own, old] = [this.view.nodes[node], other.nodes[node]];
      if (field === "relation") return own.head !== old.head || own.relation !== old.relation;
      if (field === "tag") return own.tag !== old.tag;
      if (field !== "label") return false;
      // Under a new phrase, only that is marked.
      const hasOldParent = known.has(name(this.view.nodes[own.parent]));
      return !known.has(hasOldParent ? place(own, this.view) : name(own));
    });
  }

  /** Scrolls a node into view, in the picture of this layer or else the first. */
  reveal(node, layer) {
    const texts = `.node[data-node="${node}"]:is([data-field=label], [data-field=text])`;
    const found =
      this.container.querySelector(`${texts}[data-layer=${layer}]`) ??
      this.container.querySelector(texts);
    found?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  #figure(layer) {
    const source = new DOMParser().parseFromString(this.view.pictures[layer], "image/svg+xml");
    const svg = document.adoptNode(source.documentElement);
    // The picture's own white card and tooltip give way to the page's.
    svg.querySelectorAll(":scope > :is(rect, title)").forEach((part) => part.remove());
    svg.ariaLabel = TITLES[layer];
    const [width, height] = ["width", "height"].map((name) => svg.getAttribute(name));
    svg.style.setProperty("--width", `${width}px`);
    svg.style.setProperty("--aspect", width / height);
    for (const text of svg.querySelectorAll("text[data-node]")) {
      wrap(text, svg.getAttribute("font-family"), this.view, layer);
    }
    const zoom = element("button", { type: "button", className: "zoom" }, "Zoom");
    zoom.onclick = () => this.container.classList.toggle("zoomed");
    const legend = element("span", { className: "legend" });
    legend.append(
      element(
        "span",
        { className: "doubtful", title: `Under ${percent(DOUBTFUL)} sure` },
        "doubtful",
      ),
      element("span", { className: "fixed", title: "It stays as you have set it" }, "fixed"),
      element("span", { className: "differs" }, this.hints.differs ?? ""),
    );
    const caption = element(
      "figcaption",
      { className: "bar" },
      element("strong", {}, TITLES[layer]),
    );
    const hint = this.hints[layer] ?? "";
    caption.append(element("span", { className: "quiet fill", title: hint }, hint), legend, zoom);
    const scroller = element("div", { className: "scroller" }, svg);
    return element("figure", { className: `card ${layer}` }, caption, scroller);
  }
}

/** The texts of the nodes' words, with an ellipsis for each gap. */
export function textOf(view, positions) {
  const pieces = positions.map((position, index) => {
    const { text, space } = view.nodes[position];
    const next = positions[index + 1];
    return text + (next > position + 1 ? " … " : space ? " " : "");
  });
  return pieces.join("").trim();
}

function sentenceText(view) {
  const words = view.nodes.slice(0, view.nWords).flatMap(({ text, space }, node) => {
    const word = element("span", {}, text);
    Object.assign(word.dataset, { node, field: "text", layer: "words" });
    return [word, space ? " " : ""];
  });
  return element("p", { className: "sentence", dir: "auto" }, ...words);
}

/** Puts a text in a group, with a box behind it and a tooltip. */
function wrap(text, fonts, view, layer) {
  const style = text.parentNode;
  const functionField = layer === "dependencies" ? "relation" : "function";
  const field = { word: "text", tag: "tag", phrase: "label", function: functionField }[
    style.classList[0]
  ];
  const { node } = text.dataset;
  const facts = view.nodes[node];

  const size = Number(style.getAttribute("font-size"));
  ruler.font = `${style.getAttribute("font-weight") ?? ""} ${size}px ${fonts}`;
  const width = Math.max(ruler.measureText(text.textContent).width + 5, 10);
  const [x, y] = ["x", "y"].map((name) => Number(text.getAttribute(name)));
  const box = svgElement("rect", {
    x: x - width / 2,
    y: y - size + 1,
    width,
    height: size + 3,
    rx: 3,
  });
  const title = svgElement("title");
  title.textContent = describe(facts, field);

  const group = svgElement("g", { class: "node" });
  Object.assign(group.dataset, { node, field, layer });
  // The root's confidence is that of the whole tree.
  const isJudged = hasConfidence(facts, field) && facts.parent !== null;
  group.classList.toggle("doubtful", isJudged && facts.confidence < DOUBTFUL);
  delete text.dataset.node;
  text.replaceWith(group);
  group.append(title, box, text);
}

function hasConfidence(facts, field) {
  return ["label", "relation"].includes(field) && typeof facts.confidence === "number";
}

function describe(facts, field) {
  if (field === "text") return [facts.lemma, facts.pos, facts.morph].filter(Boolean).join(" · ");
  const shown = facts[field] ? field : "pos";
  const meaning = facts.meanings[shown];
  const sure = hasConfidence(facts, field) ? ` (${percent(facts.confidence)} sure)` : "";
  return `${facts[shown]}${meaning ? `: ${meaning}` : ""}${sure}`;
}

function svgElement(tag, attributes = {}) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return made;
}
