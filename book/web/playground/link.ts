// A state as the part of an address after "#". docs/playground.md has the format.

import { asPicture, cellsOf, shapeOf } from "./edits";
import { type Setting, type State, TABS, type View, type World } from "./types";

const VERSION = 1;
const MAX_LENGTH = 2000;
const SETTINGS = Object.keys(PLAYGROUND.ranges) as Setting[];

/** 32-bit FNV-1a, which shows whether a link has been cut short or altered on its way. */
function checksum(text: string): string {
  let hash = 0x811c9dc5;
  for (const byte of new TextEncoder().encode(text)) hash = Math.imul(hash ^ byte, 0x01000193);
  return (hash >>> 0).toString(16).padStart(8, "0");
}

const links = new WeakMap<State, string>(); // every edit stores the link of each state in Undo

export function toLink(state: State): string {
  const link = links.get(state) ?? writeLink(state);
  links.set(state, link);
  return link;
}

function writeLink({ world, view }: State): string {
  const fields = {
    v: VERSION,
    columns: shapeOf(world).columns,
    cells: cellsOf(world).join("").replaceAll("#", "W"),
    arrows: world.arrows,
    ...Object.fromEntries(SETTINGS.map((name) => [name, world[name]])),
    ...Object.fromEntries(Object.entries(view).sort()),
  };
  const pairs = Object.entries(fields).filter(([, value]) => value !== "");
  const text = String(new URLSearchParams(pairs.map(([name, value]) => [name, String(value)])));
  return `${text}&check=${checksum(text)}`;
}

/** The fields of a link that make its world. The view's follow them, beginning with `method`. */
export function worldOf(link: string): string {
  return link.split("&method=")[0] ?? "";
}

/** Throws an error whose message is for the learner. */
export function fromLink(link: string): State {
  const fields = new URLSearchParams(link.slice(0, MAX_LENGTH));
  if (Number(fields.get("v")) > VERSION) {
    throw new Error(
      "This link is from a newer edition of the course, so this page cannot read it.",
    );
  }
  if (link.length > MAX_LENGTH) {
    throw new Error(`This link is too long: a world takes at most ${MAX_LENGTH} characters.`);
  }
  const [text = "", check = ""] = link.split("&check=");
  if (check.length < 8) {
    throw new Error("This link is incomplete: its end is missing. Ask for the whole of it.");
  }
  // What follows the checksum is ignored, since a link often picks up the full stop after it.
  if (!check.startsWith(checksum(text))) throw damaged("some of it has been changed");
  if (fields.get("v") !== String(VERSION)) throw damaged("it has no version");
  return { world: readWorld(fields), view: readView(fields) };
}

function damaged(why: string): Error {
  return new Error(`This link is damaged: ${why}. Ask for it again.`);
}

function readNumber(fields: URLSearchParams, name: string, least: number, most: number): number {
  const value = Number(fields.get(name) || Number.NaN);
  const mustBeWhole = ["k", "columns", "step"].includes(name);
  if (least <= value && value <= most && (Number.isInteger(value) || !mustBeWhole)) return value;
  throw damaged(`${name} must be a ${mustBeWhole ? "whole " : ""}number from ${least} to ${most}`);
}

function readWorld(fields: URLSearchParams): World {
  const { maxSide, ranges } = PLAYGROUND;
  const columns = readNumber(fields, "columns", 1, maxSide);
  const [cells, arrows] = [fields.get("cells") ?? "", fields.get("arrows") ?? ""];
  if (!/^[.WSGgXcm]+$/.test(cells) || /S.*S/.test(cells)) throw damaged("its cells make no map");
  if (cells.length % columns || cells.length > columns * maxSide) {
    throw damaged(`its cells do not fill a grid of at most ${maxSide} rows`);
  }
  if (arrows && !(/^[.URDL]+$/.test(arrows) && arrows.length === cells.length)) {
    throw damaged("its arrows do not fit its cells");
  }
  const numbers = SETTINGS.map((name) => [name, readNumber(fields, name, ...ranges[name])]);
  const picture = asPicture(cells.replaceAll("W", "#"), columns);
  return { picture, arrows, ...Object.fromEntries(numbers) };
}

/** A name that this edition lacks gives way to a default, since the world is what matters. */
function readView(fields: URLSearchParams): View {
  const oneOf = (names: object, field: string, otherwise: string) => {
    const name = fields.get(field) ?? "";
    return Object.hasOwn(names, name) ? name : otherwise;
  };
  return {
    scene: oneOf(PLAYGROUND.scenes, "scene", ""),
    tab: oneOf(TABS, "tab", "optimum") as View["tab"],
    method: oneOf(PLAYGROUND.methods, "method", "value"),
    rival: oneOf(PLAYGROUND.methods, "rival", ""),
    step: readNumber(fields, "step", 0, 1e6),
  };
}
