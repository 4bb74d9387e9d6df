// Small parts of the page. All text goes in as text, and never as markup.

export const byId = (id) => document.getElementById(id);

/** Makes an element with these properties and children. */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const number = (value) => value.toLocaleString("en");

export const counted = (value, one, many = `${one}s`) =>
  `${number(value)} ${value === 1 ? one : many}`;

export const percent = (share) =>
  share < 0.01 ? "under 1%" : share > 0.99 ? "over 99%" : `${Math.round(100 * share)}%`;

/** Turns a message of the server into a sentence. One that starts with a file's name keeps it. */
export function asSentence(message) {
  const start = message.replace(/^[a-z](?=[a-z]* )/, (letter) => letter.toUpperCase());
  return /[.?]$/.test(start) ? start : `${start}.`;
}

/** Shows a notice of the kind `error`, `warning`, `busy` or `info`, or hides it without a kind. */
export function notify(notice, kind, ...content) {
  notice.hidden = !kind;
  notice.className = `notice ${kind ?? ""}`;
  notice.replaceChildren(
    ...content.map((part) => (typeof part === "string" ? withCode(part) : part)),
  );
}

/** Sets the parts of a message that stand between backticks as code. */
function withCode(message) {
  const parts = message.split(/`([^`]+)`/);
  return element(
    "span",
    {},
    ...parts.map((part, index) => (index % 2 ? element("code", {}, part) : part)),
  );
}

/** A button to start from: something to enter, and what it shows. */
export function example(content, meaning, onclick) {
  const button = element("button", { type: "button", onclick }, content);
  button.append(element("span", { className: "quiet" }, meaning));
  return button;
}

/** Fills `container` with "‹ Page 2 of 7 ›". Returns a function that sets the place and total. */
export function stepper(container, noun, onStep) {
  const button = (text, title, step) =>
    element(
      "button",
      { type: "button", title, ariaLabel: title, onclick: () => onStep(step) },
      text,
    );
  const back = button("‹", `Previous ${noun.toLowerCase()}`, -1);
  const forward = button("›", `Next ${noun.toLowerCase()}`, 1);
  const place = element("span");
  container.append(back, place, forward);
  return (index, total) => {
    place.textContent = `${noun} ${number(index + 1)} of ${number(total)}`;
    back.disabled = index <= 0;
    forward.disabled = index + 1 >= total;
  };
}
