import { useGet } from "../api/queries";
import { useSeenRevision } from "../ui/Dialog";

export function useGuard(key: string) {
  return useSeenRevision(useGet("/api/releases/{key}", { key }).data?.revision);
}
