// What a reader gets: a button under each code cell. The editor is fetched when one is pressed.

import { button, element, SITE } from "../page";
import { watch } from "../storage";
import { Lesson, type Source, shownCode } from "./lesson";

declare global {
  /** Set by main.ts. It puts an editor in place of the cell's code, unless one is there. */
  var openCell: (number: number, focus: boolean) => void;
}

const FROM_DISK = location.protocol === "file:";
let loading: Promise<unknown> | undefined;

function loadEditor(lesson: Lesson): Promise<unknown> {
  loading ??= new Promise((onload, onerror) => {
    document.head.append(element("script", { src: SITE + lesson.script, onload, onerror }));
  }).catch((error) => {
    loading = undefined;
    throw error;
  });
  return loading;
}

function offer(lesson: Lesson, cell: Source, code: HTMLElement): void {
  const status = element("span", { role: "status" });
  const open = (focus: boolean) =>
    loadEditor(lesson).then(
      () => openCell(cell.number, focus),
      () => {
        status.textContent = "The editor did not load. Check your connection and try again.";
      },
    );
  const explain = () =>
    status.replaceChildren(
      "Python cannot start on a page opened from disk. ",
      element("a", { href: `${SITE}book/setup.html#from-the-repository` }, "Serve the site"),
      " with ",
      element("code", {}, "make serve"),
      ".",
    );
  const edit = button("Edit and run", () => (FROM_DISK ? explain() : open(true)), "dp-quiet");
  code.after(element("div", { className: "dp-offer" }, status, edit));
  // An edit counts in the cells below it, so it is never out of sight.
  if (!FROM_DISK)
    watch(() => lesson.edit(cell.key).text !== null && code.isConnected && open(false));
}

/** Edits whose cell has changed or gone are shown, and never run. */
function showOldEdits(lesson: Lesson): void {
  const current = lesson.cells.filter(shownCode).map((cell) => cell.key);
  const old = lesson.editedKeys().filter((key) => !current.includes(key));
  if (!old.length) return;
  const discard = () => {
    for (const key of old) lesson.edit(key).save(null);
    fold.remove();
  };
  const fold = element(
    "details",
    { className: "dp-old-edits tex2jax_ignore" },
    element("summary", {}, "Your edits to an earlier edition of this page"),
    element("p", {}, "The code that they replaced has changed, so they no longer run."),
    ...old.map((key) => element("pre", { tabIndex: 0 }, lesson.edit(key).text ?? "")),
    button("Delete these edits", discard),
  );
  document.querySelector("article h1")?.after(fold);
}

export function offerEditing(): void {
  const lesson = Lesson.find();
  if (!lesson) return;
  for (const cell of lesson.cells) {
    const code = shownCode(cell);
    if (code) offer(lesson, cell, code);
  }
  showOldEdits(lesson);
}
