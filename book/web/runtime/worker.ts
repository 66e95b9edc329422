// The web worker that holds Python. dp_course/hosts/browser/runtime.py is its other half.

import { type Lockfile, loadPyodide } from "pyodide";
import createPyodideModule from "pyodide/pyodide.asm.mjs";
import { info } from "pyodide/pyodide-lock.json";
import type { Message, Request } from "./protocol";

type Files = Extract<Request, { kind: "start" }>["files"];

const SIGINT = 2;
/** An alarm repeats until it is set again, since a bare `except` can swallow an interrupt. */
const REPEAT_MILLISECONDS = 200;
/** As in the terminal. Past 2 GB, Pyodide garbles its replies. */
const MAX_BYTES = 2 ** 30;
const PAGE_BYTES = 2 ** 16;
const BOOT = `
from dp_course.hosts.browser.runtime import Page, prepare, serve
prepare()
lambda alarm, send, name, json: serve(Page(alarm, send), name, json)
`;
const send: (message: Message) => void = (message) => postMessage(message);
let deadline = Infinity;
let serve: (name: string, json: string) => string;

function fail(how: Extract<Message, { kind: "failure" }>["how"], error: unknown): void {
  send({ kind: "failure", how, text: String(error).trim().split("\n").at(-1) ?? "" });
}

/** Pyodide would keep these two failures to itself. The page ends the worker on hearing of one. */
function watchWebAssembly(): void {
  const { grow } = WebAssembly.Memory.prototype;
  WebAssembly.Memory.prototype.grow = function (this: WebAssembly.Memory, pages: number) {
    try {
      if (this.buffer.byteLength + pages * PAGE_BYTES > MAX_BYTES) throw new RangeError();
      return grow.call(this, pages);
    } catch (error) {
      fail("memory", error);
      throw error;
    }
  };
  const { instantiateStreaming } = WebAssembly;
  WebAssembly.instantiateStreaming = (...args) => {
    const compiling = instantiateStreaming(...args);
    compiling.catch((error) => fail("crashed", error));
    return compiling;
  };
}

function setAlarm(seconds: number, label: string): void {
  deadline = performance.now() + 1000 * seconds;
  send({ kind: "alarm", seconds, label });
}

// Pyodide polls index 0 of this for a signal. It expects shared memory, which needs special
// headers, but a getter serves as well.
const signals = {
  get 0() {
    if (deadline === Infinity || performance.now() < deadline) return 0;
    deadline = performance.now() + REPEAT_MILLISECONDS;
    return SIGINT;
  },
  set 0(_) {},
};

/** Fetches files beside this script, and reports how much of them all has come. */
function downloader(bytes: number): (name: string) => Promise<ReadableStream> {
  const realFetch = fetch;
  let received = 0;
  return async (name) => {
    const response = await realFetch(name, { cache: "force-cache" });
    if (!response.ok || !response.body) throw new Error(`${name}: HTTP ${response.status}`);
    const counter = new TransformStream<Uint8Array, Uint8Array>({
      transform(chunk, stream) {
        received += chunk.length;
        send({ kind: "progress", fraction: received / bytes });
        stream.enqueue(chunk);
      },
    });
    return response.body.pipeThrough(counter);
  };
}

async function start(files: Files): Promise<void> {
  watchWebAssembly();
  const download = downloader(files.bytes);
  const whole = async (body: ReadableStream) => new Response(body).arrayBuffer();
  // The interpreter is stored compressed, since a plain file server would send all 10 MB of it.
  const gunzip = new DecompressionStream("gzip");
  const unzip = (body: ReadableStream) => body.pipeThrough(gunzip);
  const wasm = download(files.wasm).then(unzip).then(whole);
  const stdlib = download(files.stdlib).then(whole);
  const archives = Promise.all(files.archives.map((name) => download(name).then(whole)));
  for (const part of [wasm, stdlib, archives]) part.catch((error) => fail("download", error));
  // Pyodide fetches its two files by their usual names.
  const realFetch = fetch;
  const headers = { "Content-Type": "application/wasm" };
  globalThis.fetch = async (url) =>
    String(url).endsWith(".wasm")
      ? new Response(await wasm, { headers })
      : new Response(await stdlib);
  const loading = loadPyodide({
    createPyodideModule,
    indexURL: new URL(".", location.href).href,
    lockFileContents: { info, packages: {} } as Lockfile,
    env: { PYTHONHASHSEED: "0", PYTHONDONTWRITEBYTECODE: "1" },
  });
  const [pyodide, packages] = await Promise.all([loading, archives, wasm, stdlib]);
  globalThis.fetch = realFetch;
  const extractDir = pyodide.runPython("import site; site.getsitepackages()[0]");
  for (const archive of packages) pyodide.unpackArchive(archive, "zip", { extractDir });
  const call = pyodide.runPython(BOOT);
  pyodide.setInterruptBuffer(signals as unknown as Int32Array);
  const show = (json: string) => send({ kind: "output", json });
  serve = (name, json) => call(setAlarm, show, name, json);
}

addEventListener("message", async ({ data }: MessageEvent<Request>) => {
  try {
    if (data.kind === "start") await start(data.files);
    send({ kind: "reply", json: data.kind === "call" ? serve(data.name, data.json) : "{}" });
  } catch (error) {
    fail("crashed", error);
  }
});
