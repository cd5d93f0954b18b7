import { useEffect, useState } from "react";
import { address } from "../api/client";
import { connection, visible } from "../api/live";
import type { Api } from "../api/types";

export interface Turn {
  message: Api["MessageView"];
  /** The last lines of the run that is answering it. */
  lines: Api["RunEvent"][];
  /** The reply so far. */
  draft: string;
}

const LINES = 6;

function apply(turns: Map<number, Turn>, frame: Api["ChatFrame"]) {
  if (frame.type === "message") {
    const { message } = frame;
    const going = message.finished_at ? undefined : turns.get(message.id);
    turns.set(message.id, { lines: [], draft: "", ...going, message });
  } else if (frame.type === "line" || frame.type === "draft") {
    const turn = turns.get(frame.message);
    if (!turn) return;
    const change =
      frame.type === "draft"
        ? { draft: frame.text }
        : {
            lines: [...turn.lines, frame.line].slice(-LINES),
            draft: frame.line.type === "message" ? "" : turn.draft,
          };
    turns.set(frame.message, { ...turn, ...change });
  }
}

/** A chat's history, and then whatever happens in it, from any device. */
export function useTurns(id: number | undefined): Turn[] | undefined {
  const [shown, setShown] = useState<Turn[]>();
  const listening = [connection.use() === "live", visible.use()].every(Boolean);
  useEffect(() => {
    if (!id || !listening) return;
    const turns = new Map<number, Turn>();
    const source = new EventSource(address("/api/chats/{id}/stream", { id }));
    let live = false;
    source.onmessage = ({ data }) => {
      const frame: Api["ChatFrame"] = JSON.parse(data);
      apply(turns, frame);
      live ||= frame.type === "live";
      if (live) setShown([...turns.values()]);
    };
    return () => source.close();
  }, [id, listening]);
  return shown;
}
