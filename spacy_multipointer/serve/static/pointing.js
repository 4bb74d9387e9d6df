// Clicking and dragging the nodes of the pictures.

import { element } from "./dom.js";

const LEAST_DRAG = 5;

/**
 * Calls `onClick(node, layer, event)` and `onDrop(node, target, layer)`.
 * A click beside the nodes has null for its node. `describe(node)` is what follows the pointer.
 */
export function watchPointer(container, { onClick, onDrop, describe }) {
  const ghost = element("div", { className: "ghost" });
  const nodeAt = (event) =>
    document.elementFromPoint(event.clientX, event.clientY)?.closest("#correct-trees [data-node]");
  const numberOf = (item) => (item ? Number(item.dataset.node) : null);
  let press = null;

  function end() {
    press = null;
    ghost.remove();
    container.classList.remove("dragging");
  }

  container.addEventListener("pointerdown", (event) => {
    if (event.button !== 0 || !event.target.closest("svg, .sentence")) return;
    press = { item: nodeAt(event), x: event.clientX, y: event.clientY };
  });
  addEventListener("pointermove", (event) => {
    if (!press?.item || press.item.dataset.layer === "words") return;
    if (!ghost.isConnected) {
      if (Math.hypot(event.clientX - press.x, event.clientY - press.y) < LEAST_DRAG) return;
      ghost.textContent = describe(numberOf(press.item));
      document.body.append(ghost);
      container.classList.add("dragging");
    }
    ghost.style.translate = `${event.clientX + 12}px ${event.clientY + 12}px`;
  });
  addEventListener("pointerup", (event) => {
    if (!press) return;
    const [{ item }, target, wasDragged] = [press, nodeAt(event), ghost.isConnected];
    const layer = item?.dataset.layer;
    end();
    if (!wasDragged || numberOf(target) === numberOf(item)) onClick(numberOf(item), layer, event);
    else if (target?.dataset.layer === layer) onDrop(numberOf(item), numberOf(target), layer);
  });
  addEventListener("pointercancel", end);
  addEventListener("keydown", (event) => event.key === "Escape" && end());
}
