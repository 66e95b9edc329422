// Open a zip, notebooks, or the folder that Safari makes of a zip.

import { chapterName, exercisesOf } from "../progress";
import { call } from "../runtime/python";
import { read, write } from "../storage";
import { allWork, ORDER, savedSlot, slotsIn, textOf, type Work } from "../work";
import { noteCopied } from "./backup";

const MAX_MB = 50;
/** A folder may hold anything, such as a whole installation of Python. */
const WANTED = /\.(ipynb|py|zip)$|\/dp-course\.json$/i;
const SKIPPED = /\/(\.|site-packages\/)/;

function asBase64(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split(",")[1] ?? "");
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}

/** Return what to tell the learner. */
export async function openFiles(picked: File[], signal: AbortSignal): Promise<string> {
  const files = picked.filter(
    ({ webkitRelativePath: path }) => !path || (WANTED.test(path) && !SKIPPED.test(path)),
  );
  if (files.reduce((bytes, file) => bytes + file.size, 0) > MAX_MB * 1e6) {
    return `That is over ${MAX_MB} MB. Clear the notebooks' outputs, and save them again.`;
  }
  const entries = files.map(async (f) => [f.webkitRelativePath || f.name, await asBase64(f)]);
  const args = { files: Object.fromEntries(await Promise.all(entries)) };
  type Opened = { learner: string; work: Work; notes: string[] };
  const { learner, work, notes } = await call<Opened>("files.unpack", args, { signal });
  const written = slotsIn(work).filter(({ slot, text }) => text && slot !== ORDER);
  const clashes = written
    .filter(({ chapter, slot, text }) => (textOf(chapter, slot) || text) !== text)
    .map(({ slot }) => exercisesOf().find(({ id }) => id === slot)?.title ?? "other code or notes");
  const question = `This would replace your work on: ${[...new Set(clashes)].join(", ")}.`;
  if (clashes.length && !confirm(`${question}\n\nReplace it? Undo will bring it back.`)) {
    return "Nothing was changed.";
  }
  // The order, and which cells are left out, are the file's to say. Its blanks replace nothing.
  for (const { chapter, slot, text } of slotsIn(allWork())) {
    if (chapter in work && (slot === ORDER || !text)) savedSlot(chapter, slot).save(null);
  }
  for (const { chapter, slot, text } of slotsIn(work)) {
    if (text || textOf(chapter, slot) === null) savedSlot(chapter, slot).replace(text);
  }
  noteCopied(work);
  if (!read("name")) write("name", learner);
  const where = Object.keys(work).sort().map(chapterName).join(", ");
  const next = "To run and mark it, press “Mark all my answers”.";
  return [`Opened your work on ${where}.`, next, ...notes].join(" ");
}
