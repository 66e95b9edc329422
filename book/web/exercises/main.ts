// The script of an exercise page. It turns the page's plain code blocks into cells.

import { element } from "../page";
import { rememberPlace } from "../place";
import { exercisesOf, progressBar, scoreLine, showProgressInMenu } from "../progress";
import { unsavedKeys, watch, write } from "../storage";
import { allWork, textOf } from "../work";
import { backupBar, noteCopied } from "./backup";
import { ExerciseCell, type Slot } from "./cell";
import { handInPanel } from "./hand-in";
import { asJson, asNotebook, cellType, filledSlots, saveFile } from "./notebook";

function warnIfNotSaving(): void {
  const warning = element("p", { className: "dp-not-saving", role: "alert" });
  document.querySelector("article")?.prepend(warning);
  write("probe", "stored");
  watch(() => {
    const words =
      "This browser is not saving your work: its storage is blocked or full. " +
      "Press Save a copy before you leave.";
    const needed = unsavedKeys().length ? words : "";
    if (warning.textContent !== needed) warning.textContent = needed;
  });
  addEventListener("beforeunload", (event) => {
    if (unsavedKeys().some((key) => key.startsWith("text/"))) event.preventDefault();
  });
}

/** Fold scratch code away, and open the fold whenever code arrives in it. */
function foldScratch(root: HTMLElement, chapter: string, slot: Slot): void {
  const summary = element("summary", {}, "Scratch code");
  const fold = element("details", { className: "dp-scratch" }, summary);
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

/** Show each cell that came from the learner's own notebook, after the slot that it followed. */
function showAddedCells(chapter: string): void {
  let shown = "";
  watch(() => {
    const slots = filledSlots(chapter);
    const order = slots.map(({ key }) => key).join();
    if (order === shown) return;
    shown = order;
    for (const old of document.querySelectorAll(".dp-added")) old.remove();
    let previous = document.querySelector(".dp-keys");
    let count = 0;
    for (const { key, isAdded } of slots) {
      const own = document.querySelector(`[data-slot="${CSS.escape(key)}"]`);
      previous = own?.closest(".dp-scratch") ?? own ?? previous;
      if (!isAdded) continue;
      const label = `added cell ${++count}`;
      const root = element("div", { className: "dp-added" });
      new ExerciseCell(root, chapter, { key, kind: "added", label, starter: "" });
      const title = `From your notebook: ${cellType(key) === "code" ? label : "a note"}`;
      root.prepend(element("div", { className: "dp-head" }, title));
      previous?.after(root);
      previous = root;
    }
  });
}

/** "Download this notebook" gives the blank one, until this page goes live. */
function putWorkInDownload(chapter: string): void {
  const link = document.querySelector<HTMLAnchorElement>(".dp-page-links a[download]");
  link?.addEventListener("click", (event) => {
    event.preventDefault();
    event.stopPropagation();
    const data = asJson(withLinksToSite(asNotebook(chapter)));
    saveFile(link.download, data, "application/x-ipynb+json");
    noteCopied({ [chapter]: allWork()[chapter] ?? {} });
  });
}

function goLive(): void {
  const data = document.querySelector("#dp-slots")?.textContent ?? "";
  const { chapter, slots }: { chapter: string; slots: Slot[] } = JSON.parse(data);
  document.body.classList.add("dp-is-live");
  warnIfNotSaving();
  for (const slot of slots) {
    const root = document.querySelector<HTMLElement>(`[data-slot="${slot.key}"]`);
    if (!root) continue;
    new ExerciseCell(root, chapter, slot);
    if (slot.kind === "scratch") foldScratch(root, chapter, slot);
  }
  showAddedCells(chapter);
  putWorkInDownload(chapter);
  document.querySelector("article")?.append(backupBar());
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
