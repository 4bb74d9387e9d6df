// The nodes that are chosen in a sentence, which stay chosen while its trees change.

export class Selection {
  view = null;
  /** The node that the arrow keys move from. */
  cursor = null;
  /** The further nodes that are chosen. */
  held = [];

  get nodes() {
    return [...new Set([...this.held, this.cursor])].filter((node) => node !== null);
  }

  get words() {
    const words = new Set(this.nodes.flatMap((node) => this.view.nodes[node].words));
    return [...words].sort((a, b) => a - b);
  }

  choose(node) {
    [this.cursor, this.held] = [node, []];
  }

  /** Adds a node, or takes it out if it is chosen. */
  toggle(node) {
    const others = this.nodes.filter((other) => other !== node);
    this.cursor = others.length < this.nodes.length ? (others.pop() ?? null) : node;
    this.held = others;
  }

  /** Keeps the cursor's node chosen when the cursor moves on, or no longer. */
  hold() {
    const others = this.held.filter((node) => node !== this.cursor);
    if (this.cursor !== null) this.held = others.length < this.held.length ? others : this.nodes;
  }

  /** Moves the cursor with an arrow key. */
  step(key, extend) {
    if (extend) this.held = this.nodes;
    this.cursor =
      this.cursor === null ? 0 : (neighbour(this.view, this.cursor, key) ?? this.cursor);
  }

  /** Goes over to a new view of the same sentence. */
  follow(view) {
    const find = (node) => (node === null ? null : findNode(view, this.view.nodes[node]));
    this.cursor = find(this.cursor);
    this.held = this.held.map(find).filter((node) => node !== null);
    this.view = view;
  }
}

/** Returns the number of the word, or of the phrase over the same words, or else null. */
export function findNode(view, facts) {
  if (view.nodes.includes(facts)) return view.nodes.indexOf(facts);
  if (!facts.label) return facts.words[0];
  const alike = view.nodes.filter((other) => other.label && `${other.words}` === `${facts.words}`);
  const found =
    alike.find((other) => other.label === facts.label) ??
    alike.find((other) => other.parent !== null);
  return found ? view.nodes.indexOf(found) : null;
}

function childrenOf(view, parent) {
  const children = [...view.nodes.keys()].filter((node) => view.nodes[node].parent === parent);
  return children.sort((a, b) => view.nodes[a].words[0] - view.nodes[b].words[0]);
}

/** Sideways, a word leads to the next word, and a phrase to its sister or else to a word. */
function neighbour(view, node, key) {
  const { parent, words, head } = view.nodes[node];
  if (key === "ArrowUp") return parent === undefined ? head : parent;
  if (key === "ArrowDown") return childrenOf(view, node)[0];
  const step = key === "ArrowRight" ? 1 : -1;
  const sisters = node < view.nWords ? [] : childrenOf(view, parent);
  const word = words.at(step > 0 ? -1 : 0) + step;
  return sisters[sisters.indexOf(node) + step] ?? (word >= 0 && word < view.nWords ? word : null);
}
