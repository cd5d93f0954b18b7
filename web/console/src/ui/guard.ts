import { useState } from "react";
import { useGet } from "../api/queries";

/**
 * Sends a dangerous write with the revision that the person saw when they began it. Once it has been
 * refused they have been told, and the next try goes with the newest.
 */
export function useGuard(list: "requirements" | "releases", key: string) {
  const newest = useGet(`/api/${list}/{key}`, { key }).data?.revision;
  const [seen, setSeen] = useState(newest);
  return (write: (revision: number | undefined) => Promise<unknown>) =>
    write(seen ?? newest).catch((cause) => {
      setSeen(undefined);
      throw cause;
    });
}
