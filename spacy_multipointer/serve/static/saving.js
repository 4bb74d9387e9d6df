// The menu that saves trees as a file.

import { call } from "./api.js";
import { asSentence, element, notify } from "./dom.js";

/** `choose(isPicture)` gives the `sources` to save, and whether to make them `continuous`. */
export function saveMenu(select, setup, notice, choose) {
  const group = (label, formats) =>
    element("optgroup", { label }, ...formats.map((format) => new Option(format)));
  select.append(
    element("option", { value: "", hidden: true }, "Save as…"),
    group("Picture of this sentence", setup.pictureFormats),
    group("Treebank", setup.treebankFormats),
  );
  select.onchange = async () => {
    const format = select.value;
    select.value = "";
    try {
      const file = await call("download", {
        format,
        ...choose(setup.pictureFormats.includes(format)),
      });
      download(
        file.name,
        Uint8Array.from(atob(file.base64), (byte) => byte.charCodeAt(0)),
      );
      notify(notice, file.losses && "info", `Saved ${file.name}, which has ${file.losses}.`);
    } catch (error) {
      notify(notice, "error", asSentence(error.message));
    }
  };
}

function download(name, bytes) {
  const href = URL.createObjectURL(new Blob([bytes]));
  element("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
}
