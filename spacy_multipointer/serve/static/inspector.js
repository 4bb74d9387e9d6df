// The bar with the fields and actions of the chosen nodes.

import { byId, element } from "./dom.js";
import { textOf } from "./trees.js";

export class Inspector {
  #bar = byId("inspector");
  #controls = [...this.#bar.querySelectorAll("[name]")];
  #labels = {};

  /** Calls `onValue(name, value)` for a field, `onAction(name)` for a button, and `onLeave()`. */
  constructor({ onValue, onAction, onLeave }) {
    for (const control of this.#controls) {
      const owner = control.closest("[data-key]");
      owner.title = `Key: ${owner.dataset.key.toUpperCase()}`;
      if (control.tagName === "BUTTON") {
        control.onclick = () => onAction(control.name);
        continue;
      }
      Object.assign(control, { autocomplete: "off", spellcheck: false });
      control.onchange = () => {
        if (control.value === control.defaultValue) return;
        control.defaultValue = control.value;
        onValue(control.name, control.value);
      };
      control.onkeydown = (event) => {
        if (event.key === "Escape") control.value = control.defaultValue;
        if (event.key === "Escape" || (event.key === "Enter" && !event.isComposing)) onLeave();
      };
    }
  }

  /** Offers the labels that the corpus and the model have, each with its meaning. */
  suggest(labels) {
    this.#labels = { ...labels, make: labels.label };
    for (const control of this.#controls.filter(({ name }) => this.#labels[name])) {
      const options = this.#labels[control.name].map(
        ([value, meaning]) => new Option(meaning ?? "", value),
      );
      this.#bar.append(element("datalist", { id: `${control.name}-values` }, ...options));
      control.setAttribute("list", `${control.name}-values`);
    }
  }

  isNew(name, value) {
    return Boolean(value && this.#labels[name]?.every(([known]) => known !== value));
  }

  /** Shows what applies to the selection, or only a `prompt`. */
  show(selection, fixed, prompt) {
    const { view, nodes } = selection;
    const facts = nodes.length === 1 ? view.nodes[nodes[0]] : {};
    const usable = prompt ? [] : applicable(view, nodes, fixed);
    const chosen = nodes.length ? textOf(view, selection.words) : null;
    this.#bar.hidden = false;
    byId("selection").textContent =
      prompt ??
      chosen ??
      "Click a word or a label, or use the arrow keys. Shift adds to the choice.";
    byId("selection").className = prompt ? "prompt" : chosen ? "chosen" : "quiet";
    for (const control of this.#controls) {
      control.closest("[data-key]").hidden = !usable.includes(control.name);
      const isTyping = control === document.activeElement && control.value !== control.defaultValue;
      if (control.tagName === "INPUT" && !isTyping) {
        control.value = control.defaultValue = facts[control.name] ?? "";
      }
    }
  }

  /** Uses the field or button that has this key, and returns whether there is one. */
  press(key) {
    const control = this.#controls.find((each) => {
      const owner = each.closest("[data-key]");
      return owner.dataset.key === key && !owner.hidden;
    });
    if (control?.tagName === "INPUT") {
      control.focus();
      control.select();
    } else {
      control?.click();
    }
    return Boolean(control);
  }
}

function applicable(view, nodes, fixed) {
  const { constituents, dependencies } = view.pictures;
  if (!nodes.length || nodes.includes(view.nWords)) return [];
  const names = constituents ? ["make", "move"] : [];
  if (fixed.some(([, node]) => nodes.includes(node))) names.push("release");
  if (nodes.length > 1) return names;
  if (nodes[0] > view.nWords) return [...names, "label", "function", "remove"];
  names.push("tag", "pos", "lemma", "morph");
  if (constituents) names.push("function");
  if (dependencies)
    names.push("head", ...(view.nodes[nodes[0]].head === null ? [] : ["relation", "root"]));
  return names;
}
