import { ArrowRight, GitBranch } from "lucide-react";
import type { Api } from "../api/types";
import { t } from "../i18n";
import { Sha } from "../ui/text";

/** The exact commits of one repo in an integration. */
export function Snapshot({
  repo,
  target,
  integration,
}: {
  repo: string;
  target: string;
  integration: Api["Integration"];
}) {
  return (
    <div className="snapshot">
      <div className="row wrap">
        <strong>{repo}</strong>
        <span className="tag grow">
          <GitBranch />
          {target}
        </span>
        <span className="row tight">
          <Sha of={integration.target.commit} />
          <ArrowRight className="muted" />
          <Sha of={integration.release.commit} />
        </span>
      </div>
      <small className="row wrap muted">
        {integration.features.map((it) => (
          <span key={it.requirement}>
            {it.requirement} <Sha of={it.commit} />
          </span>
        ))}
        {integration.by_hand && <span className="warn">{t("With a conflict resolution")}</span>}
        <span className="grow" />
        <span>
          {t("tree")} <Sha of={integration.release.tree} />
        </span>
      </small>
    </div>
  );
}
