// Have the grader mark an exercise.

import { call, Died } from "../runtime/python";
import { allWork, saveVerdict, type Verdict } from "../work";

const MAX_RESTARTS = 4;

/** Mark the saved work, and save the verdict. If the answer kills Python, tell the next one so. */
export async function mark(chapter: string, name: string, signal: AbortSignal): Promise<Verdict> {
  const work = allWork();
  const lost: Record<string, string> = {};
  for (let restarts = 0; ; restarts++) {
    try {
      const verdict = await call<Verdict>("exercises.check", { name, work, lost }, { signal });
      saveVerdict(chapter, name, work, verdict);
      return verdict;
    } catch (error) {
      if (!(error instanceof Died && error.label) || restarts === MAX_RESTARTS) throw error;
      lost[error.label] = error.how;
    }
  }
}
