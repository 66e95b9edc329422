// What is passed, and what to do next.

import { addressOf, element } from "./page";
import { watch } from "./storage";
import { standing } from "./work";

const EXERCISES = OUTLINE.flatMap((chapter) =>
  chapter.exercises.map((exercise) => ({
    ...exercise,
    chapter: chapter.id,
    href: `${addressOf(`exercises/${chapter.id}`)}#${exercise.anchor}`,
    worth: exercise.points, // an assignment's page has its own
  })),
);
export type Exercise = (typeof EXERCISES)[number];

export function exercisesOf(chapter?: string): Exercise[] {
  return EXERCISES.filter((exercise) => !chapter || exercise.chapter === chapter);
}

/** Such as "chapter 3". An instructor's own exercises have a name and no number. */
export function chapterName(chapter: string): string {
  return /^\d\d_/.test(chapter) ? `chapter ${parseInt(chapter, 10)}` : chapter;
}

/** A saved score is out of the exercise's default points. */
function earned({ chapter, id, points, worth }: Exercise): number {
  const { status, score } = standing(chapter, id);
  return status === "passed" ? worth : +(((score ?? 0) / (points || 1)) * worth).toFixed(2);
}

function isPassed(exercise: Exercise): boolean {
  return standing(exercise.chapter, exercise.id).status === "passed";
}

/** Such as "3 of 7 passed, 12 of 30 points". */
export function summary(exercises: Exercise[]): string {
  const sum = (numbers: number[]) => +numbers.reduce((a, b) => a + b, 0).toFixed(2);
  const score = sum(exercises.map(earned));
  const points = sum(exercises.map((each) => each.worth));
  const passed = exercises.filter(isPassed).length;
  return `${passed} of ${exercises.length} passed, ${score} of ${points} points`;
}

/** Point `link` at the first open exercise from `start` on, or else the first that was skipped. */
export function linkToNext(link: HTMLAnchorElement, start: Exercise | undefined): void {
  const at = start ? EXERCISES.indexOf(start) : 0;
  const later = EXERCISES.slice(at);
  const own = later.filter((each) => each.chapter === start?.chapter);
  const order = [...own, ...exercisesOf(start?.chapter), ...later, ...EXERCISES];
  linkToFirstOpen(link, order, start?.chapter);
}

function linkToFirstOpen(link: HTMLAnchorElement, order: Exercise[], chapter?: string): void {
  const next = order.find((each) => !isPassed(each));
  link.hidden = !next;
  if (!next) return;
  const elsewhere = next.chapter === chapter ? "" : `, in ${chapterName(next.chapter)}`;
  link.href = next.href;
  link.textContent = `Next: ${next.title}${elsewhere}`;
}

/** Exercises as a row of links, each coloured by its status. */
export function progressBar(
  exercises: Exercise[],
  scope: "this chapter" | "this assignment",
): HTMLElement {
  const steps = exercises.map((exercise) => ({
    exercise,
    link: element("a", { href: exercise.href, title: exercise.title }),
  }));
  const [total, next] = [element("span"), element("a")];
  watch(() => {
    steps.forEach(({ exercise, link }, index) => {
      const { status } = standing(exercise.chapter, exercise.id);
      link.className = `dp-${status}`;
      link.textContent =
        { passed: "✓", failed: "✗", timed_out: "✗" }[status as string] ?? `${index + 1}`;
      link.ariaLabel = `${index + 1}. ${exercise.title}: ${status.replace("_", " ")}`;
    });
    total.textContent = summary(exercises);
    if (scope === "this chapter") linkToNext(next, exercises[0]);
    else linkToFirstOpen(next, exercises);
  });
  return element(
    "nav",
    { className: "dp-progress", ariaLabel: `Progress in ${scope}` },
    element("div", { className: "dp-steps" }, ...steps.map((step) => step.link)),
    element("p", {}, total, next),
  );
}

/** The end of a chapter's page: its score, and where to go from there. */
export function scoreLine(exercises: Exercise[]): HTMLElement {
  const [score, next] = [element("strong"), element("a")];
  watch(() => {
    score.textContent = `Your score here: ${summary(exercises)}.`;
    linkToNext(next, exercises[0]);
  });
  return element("p", { className: "dp-score" }, score, " ", next);
}

/** Put a count beside each chapter in the menu and, once work has begun, a link to go on from. */
export function showProgressInMenu(): void {
  const links = [...document.querySelectorAll<HTMLAnchorElement>(".bd-docs-nav a")];
  const next = element("a", { className: "dp-menu-next" });
  for (const { id } of OUTLINE) {
    const link = links.find((each) => each.href.split("#")[0] === addressOf(`exercises/${id}`));
    const count = element("span", { className: "dp-count" });
    link?.append(count);
    link?.closest(".bd-sidenav")?.after(next);
    watch(() => {
      const exercises = exercisesOf(id);
      const passed = exercises.filter(isPassed).length;
      count.textContent = `${passed === exercises.length ? "✓ " : ""}${passed}/${exercises.length}`;
      count.classList.toggle("dp-passed", passed === exercises.length);
    });
  }
  watch(() => {
    const last = EXERCISES.findLast(isPassed);
    linkToNext(next, last);
    next.hidden ||= !last;
  });
}
