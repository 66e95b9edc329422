// The script of an exercise page. It turns the page's plain code blocks into cells.

import { element } from "../page";
import { rememberPlace } from "../place";
import { exercisesOf, progressBar, scoreLine, showProgressInMenu } from "../progress";
import { unsavedKeys, watch, write } from "../storage";
import { textOf } from "../work";
import { Cell, type Slot } from "./cell";
import { handInPanel } from "./hand-in";

function warnIfNotSaving(): void {
  const warning = element("p", { className: "dp-not-saving", role: "alert" });
  document.querySelector("article")?.prepend(warning);
  write("probe", "stored");
  watch(() => {
    const words =
      "This browser is not saving your work: its storage is blocked or full. " +
      "Download your work, at the foot of this page, before you leave.";
    const needed = unsavedKeys().length ? words : "";
    if (warning.textContent !== needed) warning.textContent = needed;
  });
  addEventListener("beforeunload", (event) => {
    if (unsavedKeys().some((key) => key.startsWith("text/"))) event.preventDefault();
  });
}

/** Fold scratch code away, and open the fold whenever code arrives in it. */
function foldScratch(root: HTMLElement, chapter: string, slot: Slot): void {
  const fold = element(
    "details",
    { className: "dp-scratch" },
    element("summary", {}, "Scratch code"),
  );
  const isAfterChoices = root.parentElement?.querySelector(":scope > [data-exercise] fieldset");
  root.replaceWith(fold);
  fold.append(root);
  let wasEmpty = true;
  watch(() => {
    const isEmpty = textOf(chapter, slot.key) === null;
    fold.open ||= wasEmpty && !isEmpty;
    fold.hidden = Boolean(isAfterChoices) && !fold.open;
    wasEmpty = isEmpty;
  });
}

function goLive(): void {
  const data = document.querySelector("#dp-slots")?.textContent ?? "";
  const { chapter, slots }: { chapter: string; slots: Slot[] } = JSON.parse(data);
  document.body.classList.add("dp-is-live");
  warnIfNotSaving();
  const cells: Cell[] = [];
  for (const slot of slots) {
    const root = document.querySelector<HTMLElement>(`[data-slot="${slot.key}"]`);
    if (!root) continue;
    cells.push(new Cell(root, chapter, slot, [...cells]));
    if (slot.kind === "scratch") foldScratch(root, chapter, slot);
  }
  document
    .querySelector(".dp-page-links")
    ?.after(progressBar(exercisesOf(chapter), "this chapter"));
  document.querySelector("#dp-score")?.replaceWith(scoreLine(exercisesOf(chapter)));
  document
    .querySelector("#dp-hand-in")
    ?.replaceWith(handInPanel("The whole course", exercisesOf()));
  showProgressInMenu();
}

rememberPlace();
// A page that is opened from disk may start no worker, so it stays as it is.
if (location.protocol !== "file:") goLive();
