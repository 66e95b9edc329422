// The learner's answers and marks, as they are stored. docs/browser.md lists the keys.

import { SavedText } from "./saved-text";
import { keys, read, watch, write } from "./storage";

/** By chapter, then by slot: the text of each slot that the learner has changed. */
export type Work = Record<string, Record<string, string>>;
/** Beside a chapter's slots: their order, if an opened notebook had its own. */
export const ORDER = "@order";

export interface Verdict {
  status: "passed" | "failed" | "not_attempted" | "timed_out" | "grader_error";
  score: number | null;
  mistake?: string | null;
  html: string;
  /** The slots that the mark rests on, and a regex for other code that could change it. */
  uses: { slots: string[]; pattern?: string };
}

export function savedSlot(chapter: string, slot: string): SavedText {
  return new SavedText(`text/${chapter}/${slot}`, `replaced/${chapter}/${slot}`);
}

export function textOf(chapter: string, slot: string): string | null {
  return savedSlot(chapter, slot).text;
}

export function allWork(): Work {
  const work: Work = {};
  for (const key of keys()) {
    const [kind, chapter = "", slot = ""] = key.split("/");
    const text = kind === "text" ? read(key) : null;
    if (text !== null) work[chapter] = Object.assign(work[chapter] ?? {}, { [slot]: text });
  }
  return work;
}

export function slotsIn(work: Work): { chapter: string; slot: string; text: string }[] {
  return Object.entries(work).flatMap(([chapter, texts]) =>
    Object.entries(texts).map(([slot, text]) => ({ chapter, slot, text })),
  );
}

/** The code, beside the answer itself, that a mark in `home` rests on. */
function basisOf(home: string, id: string, work: Work, { uses }: Verdict): string {
  const rival = uses.pattern ? new RegExp(uses.pattern, "m") : undefined;
  const isUsed = (chapter: string, slot: string, text: string) =>
    uses.slots.includes(`${chapter}/${slot}`) ||
    (chapter === home && slot !== ORDER && !slot.startsWith("markdown-") && rival?.test(text));
  return slotsIn(work)
    .filter(({ chapter, slot, text }) => slot !== id && isUsed(chapter, slot, text))
    .map((each) => JSON.stringify(each))
    .join();
}

/** Whether no code but the answer's own bears on this verdict. */
export function restsOnAnswerAlone(chapter: string, id: string, verdict: Verdict): boolean {
  return basisOf(chapter, id, allWork(), verdict) === "";
}

/** `work` is what was marked. */
export function saveVerdict(chapter: string, id: string, work: Work, verdict: Verdict): void {
  const marked = { text: work[chapter]?.[id] ?? null, basis: basisOf(chapter, id, work, verdict) };
  write(`mark/${id}`, JSON.stringify({ ...verdict, ...marked }));
}

function storedVerdict(id: string): (Verdict & { text: string | null; basis?: string }) | null {
  try {
    return JSON.parse(read(`mark/${id}`) ?? "");
  } catch {
    return null;
  }
}

/** A mark from release 0.1.0 does not say what it used. Take that to be all its chapter's code. */
function upgradeVerdicts(work: Work): void {
  for (const { id: chapter, exercises } of OUTLINE) {
    const slots = Object.keys(work[chapter] ?? {}).map((slot) => `${chapter}/${slot}`);
    for (const { id } of exercises) {
      const old = storedVerdict(id);
      if (!old || old.uses) continue;
      const verdict = { ...old, uses: { slots } };
      const basis = basisOf(chapter, id, work, verdict);
      write(`mark/${id}`, JSON.stringify({ ...verdict, basis }));
    }
  }
}

/** Every mark is looked at on every keystroke, so the work is read once for them all. */
let latest: Work = {};
watch(() => {
  latest = allWork();
});
upgradeVerdicts(latest);

/** The last verdict on an exercise, and what has `changed` since, if that withdraws it. */
export function verdictOf(chapter: string, id: string) {
  const verdict = storedVerdict(id);
  if (!verdict?.uses) return null;
  if (verdict.text !== textOf(chapter, id)) return { ...verdict, changed: "answer" };
  const isSame = verdict.basis === basisOf(chapter, id, latest, verdict);
  return { ...verdict, changed: isSame ? "" : "other code" };
}

/** Whether there is an answer that has not been marked as it stands. */
export function isAwaitingMark(chapter: string, id: string): boolean {
  const changed = verdictOf(chapter, id)?.changed ?? "answer";
  return changed === "answer" ? Boolean(textOf(chapter, id)) : changed === "other code";
}

/** The status and score that count now. */
export function standing(chapter: string, id: string): Pick<Verdict, "status" | "score"> {
  const verdict = verdictOf(chapter, id);
  return verdict && !verdict.changed ? verdict : { status: "not_attempted", score: 0 };
}
