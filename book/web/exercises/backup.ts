// A browser may delete what a site has stored. Ask it not to, and show what only it holds.

import { button, element } from "../page";
import { chapterName, exercisesOf } from "../progress";
import { read, unsavedKeys, watch, write } from "../storage";
import { allWork, ORDER, slotsIn, type Work } from "../work";
import { saveZip } from "./notebook";

const WHY =
  "This browser has not promised to keep your work. Safari, for one, may delete it after seven " +
  "days without a visit. A copy can be opened again at the foot of any exercise page.";

/** Note that this work is in a file on the learner's own device. */
export function noteCopied(work: Work): void {
  for (const { chapter, slot, text } of slotsIn(work)) {
    if (read(`copied/${chapter}/${slot}`) !== text) write(`copied/${chapter}/${slot}`, text);
  }
}

/** Download all the work, and return the file's name. */
export function downloadWork(): string {
  const name = saveZip(read("name")?.trim() ?? "");
  noteCopied(allWork());
  return name;
}

/** The names of the work that is in no file. */
function uncopiedWork(): string[] {
  const names = slotsIn(allWork())
    .filter(({ slot, text }) => text && slot !== ORDER)
    .filter(({ chapter, slot, text }) => read(`copied/${chapter}/${slot}`) !== text)
    .map(({ chapter, slot }) => {
      const title = exercisesOf(chapter).find(({ id }) => id === slot)?.title;
      return `${title ?? "Other code or notes"} (${chapterName(chapter)})`;
    });
  return [...new Set(names)];
}

/** A bar that stays at the foot of the screen while there is work that could be lost. */
export function backupBar(): HTMLElement {
  const [count, list] = [element("summary"), element("ul")];
  const details = element(
    "details",
    { className: "dp-backup-list" },
    count,
    list,
    element("p", {}, WHY),
  );
  const save = button("Save a copy", downloadWork);
  const bar = element("aside", { className: "dp-backup", ariaLabel: "Backup" }, details, save);
  let isKept = false;
  const refresh = () => {
    const names = uncopiedWork();
    bar.hidden = !names.length || (isKept && !unsavedKeys().length);
    count.textContent = `Work not downloaded (${names.length})`;
    list.replaceChildren(...names.map((name) => element("li", {}, name)));
  };
  const settle = (answer?: Promise<boolean>) =>
    answer
      ?.then((granted) => {
        isKept ||= granted;
        refresh();
      })
      .catch(() => {});
  settle(navigator.storage?.persisted?.()); // a page served by plain HTTP has no `storage`
  // Firefox puts the question to the learner, so it waits until they write something.
  const atFirst = JSON.stringify(allWork());
  let hasAsked = false;
  watch(() => {
    refresh();
    if (hasAsked || JSON.stringify(allWork()) === atFirst) return;
    hasAsked = true;
    settle(navigator.storage?.persist?.());
  });
  return bar;
}
