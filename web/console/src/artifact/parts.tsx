import { useMemo } from "react";
import { Link } from "wouter";
import { useGet, useItems } from "../api/queries";
import type { Artifact, Owner } from "../api/types";
import { t } from "../i18n";
import { ARTIFACT } from "../i18n/words";
import { Fold, Loaded, later } from "../ui/layout";
import { Verdict } from "../ui/Status";
import { Time } from "../ui/text";

export const Markdown = later(async () => (await import("./Markdown")).Markdown);
export const DiffView = later(async () => (await import("../diff/DiffView")).DiffView);

export type DesignKind = "requirement_design" | "technical_design";

export const nameOf = (it: Artifact) => `${t(ARTIFACT[it.type])} v${it.version}`;

/** The newest 200, oldest first. */
export function useArtifacts(owner: Owner): Artifact[] {
  return useItems("/api/artifacts", { ...owner, limit: 200, reverse: true }).toReversed();
}

/** Newest first, for a select. */
export function versionsOf(artifacts: Artifact[], kind: Artifact["type"]): [number, string][] {
  return artifacts
    .filter((it) => it.type === kind)
    .reverse()
    .map((it) => [it.id, `v${it.version} · ${it.created_by}`]);
}

export function ArtifactText({ id, contents }: { id: number; contents?: boolean }) {
  return (
    <Loaded query={useGet("/api/artifacts/{id}", { id })}>
      {(it) => <Markdown text={it.content} contents={contents} />}
    </Loaded>
  );
}

export function ArtifactLink({ id }: { id: number }) {
  const artifact = useGet("/api/artifacts/{id}", { id }).data;
  return artifact && <Link href={`/artifacts/${id}`}>{nameOf(artifact)}</Link>;
}

export function ArtifactFold({ artifact, open }: { artifact: Artifact; open?: boolean }) {
  const summary = (
    <>
      <strong className="clip">{t(ARTIFACT[artifact.type])}</strong>
      <Verdict passed={artifact.passed} />
      <span className="grow" />
      <small className="muted clip">
        {artifact.created_by} · <Time at={artifact.created_at} />
      </small>
    </>
  );
  return (
    <Fold look="card" summary={summary} open={open}>
      <ArtifactText id={artifact.id} />
    </Fold>
  );
}

export function Comparison({ from, to }: { from: number; to: number }) {
  const query = useGet("/api/artifacts/{id}/diff/{other}", { id: from, other: to });
  const diff = query.data;
  const files = useMemo(() => {
    if (!diff) return [];
    const count = (sign: string) => diff.patch.slice(diff.patch.indexOf("@@")).split(`\n${sign}`).length - 1;
    const path = `${nameOf(diff.from)} → v${diff.to.version}`;
    return [
      {
        path,
        patch: diff.patch,
        status: "modified" as const,
        added: count("+"),
        removed: count("-"),
        binary: false,
        truncated: false,
      },
    ];
  }, [diff]);
  return (
    <Loaded query={query}>
      {({ patch }) =>
        patch.includes("@@") ? (
          <DiffView files={files} />
        ) : (
          <p className="muted">{t("The two versions are the same.")}</p>
        )
      }
    </Loaded>
  );
}
