// The presets and the challenges. Their titles and words are read from the page itself.

import { button, element } from "../page";
import { read, watch, write } from "../storage";
import { div, setText } from "./controls";
import { cellsOf, shapeOf } from "./edits";
import { challengeSlider } from "./settings";
import { currentReply } from "./solver";
import { currentScene, isOwnEdit, state, subscribe, visit } from "./state";
import type { Scene } from "./types";

const SCENES = Object.entries(PLAYGROUND.scenes).map(([id, scene]) => {
  const section = document.getElementById(id) as HTMLElement;
  const title = section.querySelector("h3")?.firstChild?.textContent ?? id;
  const open = () => visit(scene.state);
  return { id, title, open, scene, words: section.querySelector("p") };
});
const CHALLENGES = SCENES.filter(({ scene }) => scene.free);

const NOT_EARNED = "This world came already solved. To earn your tick, press Reset and solve it.";

const isSolved = (id: string) => read(`playground/solved/${id}`) !== null;

export function sceneMenu(): HTMLElement {
  const own = element("option", { value: "", hidden: true }, "Your world");
  const worlds = element("optgroup", { label: "Worlds" });
  const challenges = element("optgroup", { label: "Challenges" });
  for (const { id, title, scene } of SCENES) {
    const option = (scene.free ? challenges : worlds).appendChild(new Option(title, id));
    watch(() => setText(option, isSolved(id) ? `${title} ✓` : title));
  }
  const menu = element("select", { ariaLabel: "World" }, own, worlds, challenges);
  menu.onchange = () => SCENES.find(({ id }) => id === menu.value)?.open();
  subscribe(() => {
    if (menu.value !== state.view.scene) menu.value = state.view.scene;
  });
  return menu;
}

/** What the scene is about. */
export function sceneNote(): HTMLElement {
  const note = div("dp-scene-note");
  subscribe(() => {
    const words = SCENES.find(({ id }) => id === state.view.scene)?.words ?? "";
    if (note.firstChild !== words) note.replaceChildren(words);
    note.classList.toggle("dp-challenge", Boolean(currentScene()?.free));
  });
  return note;
}

/** How the learner is doing in a challenge. */
export function challengePanel(): HTMLElement {
  const verdict = element("span", { role: "status" });
  const unsolved = () => CHALLENGES.find(({ id }) => !isSolved(id));
  const next = button("Next challenge", () => unsolved()?.open());
  const panel = div("dp-challenge", challengeSlider, div("dp-outcome dp-fades", verdict, next));
  let id = "";
  subscribe(() => {
    if (id !== state.view.scene) verdict.textContent = "";
    id = state.view.scene;
    panel.hidden = !currentScene()?.free;
    const mark = currentReply()?.challenge;
    if (!mark) return;
    if (mark.solved && isOwnEdit && !isSolved(id)) write(`playground/solved/${id}`, "yes");
    const isEarned = mark.solved && isSolved(id);
    panel.dataset.solved = String(isEarned);
    next.hidden = !isEarned || !unsolved();
    const words = `${mark.solved ? "Solved!" : "Not yet."} ${mark.words}`;
    setText(verdict, mark.solved && !isEarned ? NOT_EARNED : words);
  });
  return panel;
}

/** A scene's map in miniature. */
function thumbnail({ state, reply }: Scene): HTMLElement {
  const { rows, columns } = shapeOf(state.world);
  const cells = cellsOf(state.world).map((kind, s) => {
    const cell = element("span", { className: "dp-cell" });
    const [light = "", dark = ""] = (!reply.race && reply.boards[0]?.cells[s]?.fill) || [];
    cell.dataset.kind = kind;
    cell.style.setProperty("--light-fill", light);
    cell.style.setProperty("--dark-fill", dark);
    return cell;
  });
  const map = element("span", { className: "dp-thumbnail" }, ...cells);
  map.style.setProperty("--rows", String(rows));
  map.style.setProperty("--columns", String(columns));
  return map;
}

/** Turn the page's two lists of scenes into rows of cards. */
export function replaceSceneLists(): void {
  for (const { id, title, open, scene } of SCENES) {
    const card = button("", () => {
      open();
      document.querySelector<HTMLElement>("#dp-playground select")?.focus({ preventScroll: true });
      scrollTo({ top: 0 });
    });
    const name = element("span");
    card.classList.add("dp-card");
    card.append(thumbnail(scene), name);
    watch(() => setText(name, isSolved(id) ? `${title} ✓` : title));
    const section = document.getElementById(id) as HTMLElement;
    const list = section.parentElement as HTMLElement;
    (list.querySelector(".dp-cards") ?? list.appendChild(div("dp-cards"))).append(card);
    section.remove();
  }
}
