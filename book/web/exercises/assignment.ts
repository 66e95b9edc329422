// The script of an assignment's page: its progress, and its hand-in.

import { element, isHere } from "../page";
import { type Exercise, exercisesOf, progressBar, showProgressInMenu } from "../progress";
import { watch } from "../storage";
import { isAwaitingMark, standing } from "../work";
import { backupBar } from "./backup";
import { handInPanel } from "./hand-in";
import { WORDS } from "./verdict";

/** This page's exercises, each worth the points that it gives them. */
function exercisesSet(): Exercise[] {
  return exercisesOf().flatMap((exercise) =>
    exercise.assignments
      .filter(({ page }) => isHere(page))
      .map(({ points }) => ({ ...exercise, worth: points })),
  );
}

function showStatuses(exercises: Exercise[]): void {
  const table = document.querySelector("table:has([data-set])");
  table?.querySelector("thead tr")?.append(element("th", { className: "head" }, "Status"));
  for (const { chapter, id } of exercises) {
    const cell = element("td");
    table?.querySelector(`tr:has([data-set="${id}"])`)?.append(cell);
    watch(() => {
      const isUnmarked = isAwaitingMark(chapter, id);
      cell.textContent = isUnmarked ? "Not yet marked" : WORDS[standing(chapter, id).status];
    });
  }
}

if (location.protocol !== "file:") {
  const exercises = exercisesSet();
  document.body.classList.add("dp-is-live");
  document.querySelector("#dp-assignment")?.replaceWith(progressBar(exercises, "this assignment"));
  document.querySelector("#dp-hand-in")?.replaceWith(handInPanel("This assignment", exercises));
  document.querySelector("article")?.append(backupBar());
  showStatuses(exercises);
  showProgressInMenu();
}
