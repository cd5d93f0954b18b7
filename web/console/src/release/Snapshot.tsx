import { ArrowRight, GitBranch } from "lucide-react";
import { useItems } from "../api/queries";
import type { Api } from "../api/types";
import { t } from "../i18n";
import { DELIVER } from "../i18n/words";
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
  const way = useItems("/api/repos", {}).find((it) => it.name === repo && it.deliver !== "merge")?.deliver;
  return (
    <div className="snapshot">
      <div className="row wrap">
        <strong>{repo}</strong>
        <span className="tag grow">
          <GitBranch />
          {target}
        </span>
        {way && <span className="tag">{t(DELIVER[way])}</span>}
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
        {integration.resolutions.some((it) => it.by_agent) && (
          <span className="warn">{t("With a conflict that an agent resolved")}</span>
        )}
        {(integration.by_hand || integration.resolutions.some((it) => !it.by_agent)) && (
          <span className="warn">{t("With a change made by hand")}</span>
        )}
        <span className="grow" />
        <span>
          {t("tree")} <Sha of={integration.release.tree} />
        </span>
      </small>
    </div>
  );
}
