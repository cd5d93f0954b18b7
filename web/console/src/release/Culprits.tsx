import { post } from "../api/client";
import type { Api } from "../api/types";
import { t } from "../i18n";
import { Button } from "../ui/Button";
import { FormDialog, openDialog } from "../ui/Dialog";
import { useGuard } from "../ui/guard";
import { Finding } from "../ui/layout";
import { Notice } from "../ui/notices";

function naming(culprits: string[]): string {
  return t("{names} breaks the tests|{names} break the tests together", {
    names: culprits.join(", "),
    n: culprits.length,
  });
}

/** What the engine found when it looked for the cause of a red test run. */
export function Blame({ of: { culprits, broken_targets, gave_up, runs } }: { of: Api["Blame"] }) {
  return (
    <>
      {culprits.length > 0 && (
        <Finding tone="bad" title={naming(culprits)}>
          {t("Found in {n} more test run.|Found in {n} more test runs.", { n: runs })}
        </Finding>
      )}
      {broken_targets.length > 0 && (
        <Finding tone="warn" title={t("The target is broken by itself")}>
          {broken_targets.join(", ")}
        </Finding>
      )}
      {gave_up && (
        <Finding tone="plain" title={t("No culprit was found")}>
          {gave_up}
        </Finding>
      )}
    </>
  );
}

function Drop({ name: key }: { name: string }) {
  const guard = useGuard("releases", key);
  return (
    <FormDialog
      title={t("Ship the rest")}
      about={t(
        "The culprits leave the release and keep their work. The rest is integrated and tested again.",
      )}
      action={t("Take them out")}
      submit={() =>
        guard((revision) => post("/api/releases/{key}/drop-culprits", { key }, undefined, revision))
      }
    />
  );
}

export function Culprits({
  release: { key, culprits, actions, requirements, repos },
}: {
  release: Api["ReleaseSummary"];
}) {
  if (!actions.includes("drop_culprits") || culprits.length === requirements.length) return null;
  const title = repos.some((it) => it.conflict)
    ? t("The merge stopped at {names}", { names: culprits.join(", ") })
    : naming(culprits);
  return (
    <Notice tone="bad" title={title}>
      <div>
        <Button run={() => openDialog(<Drop name={key} />)}>{t("Ship the rest")}</Button>
      </div>
    </Notice>
  );
}
