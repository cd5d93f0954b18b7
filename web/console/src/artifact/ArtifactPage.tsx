import { Download } from "lucide-react";
import { useGet } from "../api/queries";
import type { Api } from "../api/types";
import { t } from "../i18n";
import { Button } from "../ui/Button";
import { download } from "../ui/download";
import { Facts, Loaded, Page } from "../ui/layout";
import { Verdict } from "../ui/Status";
import { Moment, OwnerLink, Sha } from "../ui/text";
import { Markdown, nameOf } from "./parts";

function save({ content, requirement, release, type, version }: Api["ArtifactDetail"]) {
  download(`${requirement ?? release}-${type}-v${version}.md`, content);
}

export function ArtifactPage({ id }: { id: number }) {
  return (
    <Loaded query={useGet("/api/artifacts/{id}", { id })}>
      {(it) => (
        <Page
          title={nameOf(it)}
          parent={["/execution/artifacts", t("Artifacts"), `#${id}`]}
          badges={<Verdict passed={it.passed} />}
          actions={
            <Button icon={Download} run={() => save(it)}>
              {t("Save as Markdown")}
            </Button>
          }
        >
          <div className="with-aside">
            <div className="card">
              <Markdown text={it.content} contents />
            </div>
            <Facts
              rows={[
                [t("Belongs to"), <OwnerLink key="owner" of={it} />],
                [t("Step"), it.step],
                [t("By"), it.created_by],
                [t("When"), <Moment key="when" at={it.created_at} />],
                ["SHA-256", <Sha key="hash" of={it.sha256} />],
              ]}
            />
          </div>
        </Page>
      )}
    </Loaded>
  );
}
