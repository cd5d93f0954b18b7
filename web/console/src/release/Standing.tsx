import type { Api } from "../api/types";
import { t } from "../i18n";
import { STAGE } from "../i18n/words";
import { Badge, Health, Status } from "../ui/Status";

export function Standing({ of }: { of: Api["ReleaseSummary"] }) {
  const partly = of.block && of.repos.some((it) => it.published_sha);
  const going = of.status === "publish_in_progress" && !partly;
  const stage = going ? "releasing" : of.status === "integrated" && of.workflow_status;
  return (
    <>
      {stage ? <Badge>{t(STAGE[stage])}</Badge> : <Status of={of.status} />}
      {of.mode === "manual" && <Badge>{t("Manual")}</Badge>}
      {of.status !== "integrating" && of.status !== "failed" && <Health of={of.health} />}
      {of.behind && <Badge>{t("After {keys}", { keys: of.behind })}</Badge>}
    </>
  );
}
