// The sentence that is being corrected, kept in step with what the server has saved.

import { call } from "./api.js";
import { asSentence, byId, element, notify } from "./dom.js";

const [UNREACHED, STALE, NOT_SAVED] = [0, 409, 507];

export class Session {
  state = null;
  #notice = byId("correct-notice");
  #tasks = Promise.resolve();
  #nWaiting = 0;
  #nFailures = 0;

  /** Calls `onState(state, isSameSentence)` after each change. */
  constructor(onState) {
    this.onState = onState;
    addEventListener("beforeunload", (event) => this.#nWaiting && event.preventDefault());
  }

  notify(...notice) {
    notify(this.#notice, ...notice);
  }

  /** Opens the sentence whose key `choose(state)` gives, once the edits before it are saved. */
  open(choose) {
    return this.#enqueue(async () => {
      const key = choose(this.state);
      if (key === null) return;
      try {
        await this.#load(key);
        this.notify();
      } catch (error) {
        if (key && !this.state) await this.#load("").catch(() => {});
        this.notify("error", asSentence(error.message));
      }
    });
  }

  /** Shows what another tab or server has saved in the meantime. */
  refresh() {
    return this.#enqueue(async () => {
      const state = this.state && (await call("open", { key: this.state.key }).catch(() => null));
      if (state && state.revision !== this.state.revision) this.#adopt(state);
    });
  }

  /**
   * Makes the edit that `describe(state)` gives, unless that is null, and returns whether it was
   * saved. Edits wait for one another, since each changes the numbers of the phrases.
   */
  async edit(describe) {
    const { key } = this.state;
    this.#nWaiting += 1;
    const isSaved = await this.#enqueue(() => {
      const fields = key === this.state.key && describe(this.state);
      return fields && this.#send({ ...fields, key, revision: this.state.revision });
    });
    this.#nWaiting -= 1;
    return isSaved;
  }

  async #send(fields) {
    showSaving("busy", "Saving");
    try {
      this.#adopt(await call("edit", fields));
      const fault = this.state.parseFault;
      if (fault)
        this.notify("warning", `Your edit is saved without parsing again. ${asSentence(fault)}`);
      else this.notify();
      return true;
    } catch (error) {
      await this.#report(error, fields);
      this.#nFailures += 1;
      return false;
    }
  }

  async #report(error, fields) {
    if (error.status === STALE) await this.#load(fields.key).catch(() => {});
    this.#adopt(this.state);
    if (error.status !== UNREACHED && error.status < 500) {
      return this.notify(error.status === STALE ? "warning" : "error", asSentence(error.message));
    }
    const onclick = () => this.#enqueue(() => this.#send(fields));
    const remedy =
      error.status === NOT_SAVED ? " Make room, or start with `--corrections FILE`." : "";
    showSaving("failed", "Not saved");
    this.notify(
      "error",
      element("strong", {}, "Your last edit was not saved."),
      `${asSentence(error.message)}${remedy}`,
      element("button", { type: "button", className: "push", onclick }, "Try again"),
    );
  }

  async #load(key) {
    this.#adopt(await call("open", { key }));
  }

  #adopt(state) {
    const isSameSentence = state.key === this.state?.key;
    this.state = state;
    showSaving(state.isSaved ? "saved" : "", state.isSaved ? "Saved" : "");
    this.onState(state, isSameSentence);
  }

  #enqueue(task) {
    // What was asked for before a failure could be seen is dropped, so that it does not hide it.
    const nFailures = this.#nFailures;
    this.#tasks = this.#tasks
      .then(() => nFailures === this.#nFailures && task())
      .catch(reportError);
    return this.#tasks;
  }
}

function showSaving(kind, text) {
  Object.assign(byId("saving"), { className: kind, textContent: text });
}
