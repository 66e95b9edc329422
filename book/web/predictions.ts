// Folds away the result of each prediction, until the reader answers it or skips it.
// The build leaves results showing, so they are there for a reader without scripts.

import { element } from "./page";
import { CONTINUING } from "./place";
import { read, write } from "./storage";

/** All that follows a prediction, up to the next heading or prediction. */
function resultOf(box: Element): Element[] {
  const next = box.nextElementSibling;
  return !next || next.matches("section, .dp-predict") ? [] : [next, ...resultOf(next)];
}

/** Whether a link or a search led to this section. Its reader has come to look something up. */
function wasSought(box: Element): boolean {
  const target = [...document.querySelectorAll("article [id]")].find(
    ({ id }) => location.hash === `#${encodeURI(id)}`,
  );
  return location.search !== CONTINUING && target?.closest("section") === box.closest("section");
}

function foldResult(box: Element): void {
  const options = [...box.querySelectorAll("summary")];
  // A new edition may reorder its predictions, so each is known by its options.
  const key = `predicted/${options.map((option) => option.textContent).join("/")}`;
  const result = resultOf(box);
  if (!result.length || read(key) || wasSought(box)) return;
  const skip = element("summary", {}, "Skip the question, and show what happens");
  const fold = element("details", { className: "dp-result" }, skip, ...result);
  box.after(fold);
  for (const choice of [...options, skip]) {
    choice.addEventListener("click", () => {
      if (choice !== skip) fold.open = true;
      write(key, "yes");
    });
  }
}

export function foldResults(): void {
  document.querySelectorAll("article .dp-predict").forEach(foldResult);
}
