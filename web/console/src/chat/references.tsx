import { Link } from "wouter";
import type { Api } from "../api/types";
import { type Phrase, t } from "../i18n";

const KINDS: Record<Api["RefKind"], [name: Phrase, hasPage: boolean]> = {
  requirement: ["Requirement", true],
  release: ["Release", true],
  job: ["Job", true],
  run: ["Run", true],
  approval: ["Approval", true],
  artifact: ["Artifact", true],
  test_run: ["Test run", false],
  bug: ["Bug", false],
};

function read(reference: string) {
  const [kind = "", id = ""] = reference.split(":");
  const [name, hasPage] = KINDS[kind as Api["RefKind"]] ?? [];
  return { name: name ? `${t(name)} ${id}` : reference, href: hasPage ? `/${kind}s/${id}` : undefined };
}

export const nameOf = (reference: string) => read(reference).name;

/** What the page at an address shows, if it shows one thing. */
export function referenceAt(address: string): string | undefined {
  const [, kind = "", id] = /^\/(\w+)s\/([^/]+)/.exec(address) ?? [];
  return kind in KINDS ? `${kind}:${id}` : undefined;
}

export function Reference({ to, look }: { to: string; look?: string }) {
  const { name, href } = read(to);
  const text = <span className="clip">{name}</span>;
  return href ? (
    <Link href={href} className={look}>
      {text}
    </Link>
  ) : (
    <span className={look}>{text}</span>
  );
}
