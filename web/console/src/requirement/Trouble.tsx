import { navigate } from "wouter/use-browser-location";
import { post } from "../api/client";
import type { Api } from "../api/types";
import { t } from "../i18n";
import { BlockNotice } from "../ui/BlockNotice";
import { Button } from "../ui/Button";
import { openDialog } from "../ui/Dialog";
import { Notice } from "../ui/notices";
import { Edit } from "./dialogs";

/** What has stopped a requirement, and the ways on. */
export function Trouble({ requirement }: { requirement: Api["RequirementSummary"] }) {
  const { key, status, health, actions } = requirement;
  const uncleaned = status === "cleanup_pending" && health !== "running";
  return (
    <>
      {uncleaned && (
        <Notice tone="warn" title={t("Pushed, but not cleaned up")}>
          <p>
            {t(
              "Every repo is committed and pushed. Only the worktrees remain, and a retry removes nothing that is unsaved.",
            )}
          </p>
          {actions.includes("finish") && (
            <div>
              <Button run={() => post("/api/requirements/{key}/finish", { key }, {})}>
                {t("Retry the clean-up")}
              </Button>
            </div>
          )}
        </Notice>
      )}
      <BlockNotice
        kind="requirement"
        of={uncleaned ? { ...requirement, ways_on: [] } : requirement}
        commands={{
          "req update": [t("Edit"), () => openDialog(<Edit name={key} />)],
          "artifact revise": [t("Revise"), () => navigate(`/requirements/${key}/design?revise=1`)],
        }}
        unblock={(how) => post("/api/requirements/{key}/unblock", { key }, how)}
      />
    </>
  );
}
