// The one state of the page, with undo. It is kept in the address and in storage.

import { messageOf } from "../page";
import { read, write } from "../storage";
import { cellsOf } from "./edits";
import { fromLink, toLink, worldOf } from "./link";
import type { Scene, State, View, World } from "./types";

const KEY = "playground/history";
const MAX_UNDO = 100;
// Browsers refuse to change the address very often. Safari allows the least.
const [MAX_WRITES, WRITES_PERIOD] = [60, 30_000];

const listeners: (() => void)[] = [];
const past = storedStates();
let future: State[] = [];
let committed = past.pop() ?? (Object.values(PLAYGROUND.scenes)[0] as Scene).state;
let [recentWrites, laterWrite] = [0, 0];

export let state = committed;
export let selected = startOf(state.world);
/** Whether the learner has just made this world, and not opened it from a link or by Undo. */
export let isOwnEdit = false;
/** What was wrong with the address, until the learner moves on. */
export let linkError = "";

export function subscribe(listener: () => void): void {
  listeners.push(listener);
}

export function notify(): void {
  for (const listener of listeners) listener();
}

export function currentScene(): Scene | undefined {
  return PLAYGROUND.scenes[state.view.scene];
}

export function select(cell: number): void {
  selected = cell;
  notify();
}

/** Change the state as part of a gesture, which `commit` ends. */
export function change(world: Partial<World>, view: Partial<View> = {}): void {
  const before = state.world;
  state = { world: { ...before, ...world }, view: { ...state.view, ...view } };
  isOwnEdit ||= JSON.stringify(state.world) !== JSON.stringify(before);
  if (cellsOf(state.world).length !== cellsOf(before).length) selected = startOf(state.world);
  notify();
}

/** Make all changes since the last commit one step for Undo. A change of view is not a step. */
export function commit(): void {
  if (worldOf(toLink(committed)) !== worldOf(toLink(state))) {
    past.push(committed);
    past.splice(0, past.length - MAX_UNDO);
    future = [];
  }
  save();
}

export function edit(world: Partial<World>, view: Partial<View> = {}): void {
  change(world, view);
  commit();
}

/** Go to another world, in such a way that Back returns to this one. */
export function visit(next: State): void {
  history.replaceState(null, "", `#${toLink(state)}`);
  history.pushState(null, "", `#${toLink(next)}`);
  open(next);
}

export const canUndo = () => past.length > 0;
export const canRedo = () => future.length > 0;
export const undo = () => travel(past, future);
export const redo = () => travel(future, past);

function travel(from: State[], to: State[]): void {
  const next = from.pop();
  if (!next) return;
  to.push(state);
  arriveAt(next);
  save();
}

function arriveAt(next: State): void {
  if (cellsOf(next.world).length !== cellsOf(state.world).length) selected = startOf(next.world);
  state = next;
  isOwnEdit = false;
}

function open(next: State): void {
  arriveAt(next);
  selected = startOf(next.world);
  commit();
}

/** Open what the address names: a scene, or a world. Any other anchor is the page's own. */
export function followAddress(): void {
  const hash = location.hash.slice(1);
  const name = hash.toLowerCase();
  if (Object.hasOwn(PLAYGROUND.scenes, name)) {
    open((PLAYGROUND.scenes[name] as Scene).state);
    scrollTo({ top: 0, behavior: "instant" });
  } else if (hash && !document.getElementById(hash)) {
    try {
      open(fromLink(hash));
    } catch (error) {
      linkError = `${messageOf(error)} The world below is not the one in the link.`;
      notify();
    }
  }
}

function save(): void {
  remember(toLink(committed), toLink(state));
  committed = state;
  linkError = "";
  writeAddress();
  notify();
}

/** Add to the stored worlds, which all tabs share. No tab replaces what another has stored. */
function remember(before: string, now: string): void {
  const stored = read(KEY)?.split("\n") ?? [before];
  const [world, newest] = [worldOf(now), worldOf(stored.at(-1) ?? "")];
  if (world === worldOf(before) && world !== newest) return; // an older tab, only looked at
  const others = stored.filter((link) => worldOf(link) !== world);
  write(KEY, [...others.slice(-MAX_UNDO), now].join("\n"));
}

function writeAddress(): void {
  clearTimeout(laterWrite);
  const replace = () => history.replaceState(null, "", `#${toLink(committed)}`);
  if (recentWrites >= MAX_WRITES) {
    laterWrite = setTimeout(replace, 1000);
    return;
  }
  replace();
  recentWrites++;
  setTimeout(() => recentWrites--, WRITES_PERIOD);
}

function storedStates(): State[] {
  return (read(KEY) ?? "").split("\n").flatMap((link) => {
    try {
      return [fromLink(link)];
    } catch {
      return []; // nothing is stored yet, or a newer edition stored it
    }
  });
}

function startOf(world: World): number {
  return Math.max(0, cellsOf(world).indexOf("S"));
}
