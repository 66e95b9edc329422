// The messages between a page and its Python worker.

export type Request =
  | { kind: "start"; files: Omit<typeof RUNTIME, "worker"> }
  | { kind: "call"; name: string; json: string };

/**
 * Something that running code printed or drew. A `status` says how far it has got, and a `restart`
 * that it has changed Python for good, so that the next call needs a new one.
 */
export interface Output {
  kind: "text" | "html" | "error" | "note" | "status" | "restart";
  text: string;
}

export type Message =
  | { kind: "progress"; fraction: number }
  | { kind: "alarm"; seconds: number; label: string }
  | { kind: "output"; json: string }
  | { kind: "reply"; json: string }
  | { kind: "failure"; how: "crashed" | "memory" | "download"; text: string };
