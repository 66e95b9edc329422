// The panel that downloads the work, opens it, and marks it all.

import { button, element, messageOf } from "../page";
import { type Exercise, summary } from "../progress";
import { read, watch, write } from "../storage";
import { allWork, textOf } from "../work";
import { downloadWork } from "./backup";
import { mark } from "./marking";
import { openFiles } from "./opening";

type Say = (words: string) => void;
type Task = (signal: AbortSignal, say: Say) => Promise<string>;

/** Mark afresh, since an answer may depend on other code that has changed. */
async function markAll(exercises: Exercise[], signal: AbortSignal, say: Say): Promise<void> {
  const work = allWork();
  const begun = exercises.filter((exercise) => exercise.chapter in work);
  for (const [index, { chapter, id }] of begun.entries()) {
    say(`Marking ${index + 1} of ${begun.length}…`);
    const { status } = await mark(chapter, id, signal);
    if (status === "not_attempted" && textOf(chapter, id) === null) write(`mark/${id}`, null);
  }
}

/** The zip holds all the work. The total is for `exercises`, which `scope` names. */
export function handInPanel(scope: string, exercises: Exercise[]): HTMLElement {
  const total: Task = async (signal, say) => {
    await markAll(exercises, signal, say);
    return `${scope}: ${summary(exercises)}.`;
  };
  const handIn: Task = async (signal, say) => {
    const done = `${downloadWork()} is in your downloads.`;
    const marks = total(signal, (words) => say(`${done} ${words}`));
    return `${done} ${await marks.catch((error) => `It is not marked here. ${messageOf(error)}`)}`;
  };
  const report = element("p", { role: "status" });
  let running: AbortController | undefined;
  const stop = button("Stop", () => running?.abort(new Error("Stopped.")));
  stop.hidden = true;

  async function perform(task: Task): Promise<void> {
    running?.abort();
    const own = new AbortController();
    const say = (words: string) => {
      if (running === own) report.textContent = words;
    };
    running = own;
    stop.hidden = false;
    say("Working…");
    say(await task(own.signal, say).catch(messageOf));
    if (running === own) stop.hidden = true;
  }

  const name = element("input", { type: "text", autocomplete: "name", maxLength: 100 });
  name.oninput = () => write("name", name.value);
  watch(() => {
    if (name.value !== (read("name") ?? "")) name.value = read("name") ?? "";
  });
  const picker = element("input", { type: "file", hidden: true, multiple: true });
  picker.onchange = () => {
    const files = [...(picker.files ?? [])];
    if (files.length) perform((signal) => openFiles(files, signal));
    picker.value = ""; // or the same file could not be chosen again
  };
  const pick = (isFolder: boolean) => {
    picker.webkitdirectory = isFolder;
    picker.click();
  };
  const save = () => {
    if (name.value.trim()) return perform(handIn);
    report.textContent = "Give your name first. It goes in the zip.";
    return name.focus();
  };
  name.onkeydown = (event) => {
    if (event.key === "Enter") save();
  };
  return element(
    "div",
    { className: "dp-hand-in" },
    element(
      "div",
      {},
      element("label", {}, "Your name", name),
      button("Download my work", save, "dp-primary"),
    ),
    element(
      "div",
      {},
      button("Open a zip or notebook", () => pick(false)),
      button("Open a folder", () => pick(true)),
      button("Mark all my answers", () => perform(total)),
      stop,
      picker,
    ),
    report,
  );
}
