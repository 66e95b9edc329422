// Run the learner's answer to an exercise on the painted world.

import { button, element, messageOf, SITE } from "../page";
import { call } from "../runtime/python";
import { watch } from "../storage";
import { allWork, textOf } from "../work";
import { div, setText } from "./controls";
import { CAN_RUN, keyOf } from "./solver";
import { notify, state, subscribe } from "./state";
import type { BoardData } from "./types";

interface Result {
  board: BoardData;
  status: string[];
}

interface Run {
  key: string; // of the world
  chapter: string;
  code: string; // all of the chapter's, as it was run
  words: string;
  board?: BoardData;
}

const OUT_OF_DATE = "Out of date: your code has changed since this run. Run it again.";

let last: Run | undefined;

const codeOf = (chapter: string) => JSON.stringify(allWork()[chapter]);

/** The board that the learner's function gave, until the world, the view or the code changes. */
export function ownBoard(): BoardData | undefined {
  return last?.key === keyOf(state) && last.code === codeOf(last.chapter) ? last.board : undefined;
}

export function ownCodePanel(): HTMLElement {
  const output = element("pre", { role: "status", tabIndex: 0 });
  let running: AbortController | undefined;
  const halt = () => running?.abort(new Error("Stopped."));
  const stop = button("Stop", halt);
  const run = async (name: string, chapter: string) => {
    if (running) return;
    running = new AbortController();
    const mine: Run = { key: keyOf(state), chapter, code: codeOf(chapter), words: "Running…" };
    last = mine;
    notify();
    try {
      const request = { world: state.world, name, work: allWork() };
      const result = await call<Result>("playground.run_own", request, { signal: running.signal });
      Object.assign(mine, { board: result.board, words: result.status.join(" ") });
    } catch (error) {
      mine.words = messageOf(error);
    }
    running = undefined;
    notify();
  };
  const rows = Object.entries(PLAYGROUND.exercises).map(([name, { chapter, anchor }]) => {
    const start = button(`Run ${name}`, () => run(name, chapter), "dp-primary");
    const link = element("a", { href: `${SITE}exercises/${chapter}.html#${anchor}` });
    watch(() => {
      const isWritten = textOf(chapter, name) !== null;
      start.disabled = !CAN_RUN || !isWritten;
      link.textContent = isWritten ? "Edit it" : "Write it first";
    });
    return div("dp-own-row", start, link);
  });
  watch(() => last && notify());
  subscribe(() => {
    stop.hidden = !running;
    if (last?.key !== keyOf(state)) {
      halt(); // or the new world would wait for the old one's run
      last = undefined;
    }
    setText(output, !last ? "" : last.code === codeOf(last.chapter) ? last.words : OUT_OF_DATE);
    output.classList.toggle("dp-prose", Boolean(last?.board));
  });
  const words = "Run your answers to the exercises on this world, and see where they are wrong.";
  return div("", element("p", {}, words), ...rows, output, stop);
}
