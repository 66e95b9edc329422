// The script that a lesson fetches when a reader asks to edit a cell, or has edited one.

import { element } from "../page";
import { start } from "../runtime/python";
import { unsavedKeys, watch } from "../storage";
import { LessonCell } from "./cell";
import { Lesson, shownCode } from "./lesson";

/** A stored output is that of the lesson's own code, so an edit outdates each one from there on. */
function markOutdatedOutputs(lesson: Lesson): void {
  for (const output of document.querySelectorAll(".cell[id^=code-] .cell_output")) {
    const number = Number(output.closest(".cell")?.id.slice("code-".length));
    const note = element("p", { className: "dp-out-of-date" });
    watch(() => {
      const first = lesson.editedCells()[0]?.number ?? Infinity;
      if (first > number) return note.remove();
      note.textContent = `Out of date: this is the lesson's own output, without your edit to cell ${first}.`;
      if (!note.isConnected) output.prepend(note);
    });
  }
}

const lesson = Lesson.find();
if (lesson) markOutdatedOutputs(lesson);

globalThis.openCell = (number, focus) => {
  const source = lesson?.cells.find((each) => each.number === number);
  const code = source && shownCode(source);
  if (!lesson || !source || !code) return;
  const cell = new LessonCell(lesson, source, code);
  if (!focus) return;
  cell.focus();
  start().catch(() => {}); // Run reports a failure
};

addEventListener("beforeunload", (event) => {
  if (unsavedKeys().length) event.preventDefault();
});
