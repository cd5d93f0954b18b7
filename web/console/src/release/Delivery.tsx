import { Link } from "wouter";
import { useItems } from "../api/queries";
import type { Release } from "../api/types";
import { t } from "../i18n";
import { Notice } from "../ui/notices";
import { Sha } from "../ui/text";

/** Where a published release went, and its report. */
export function Delivery({ release }: { release: Release }) {
  const [report] = useItems("/api/artifacts", { release: release.key, type: "delivery_report" });
  return (
    <Notice tone="good" title={t("Published")}>
      {release.repos.map(({ name, target, published_sha: sha }) => (
        <p key={name}>
          {name} → {target} {sha && <Sha of={sha} />}
        </p>
      ))}
      <div className="row wrap">
        {report && (
          <Link href={`/artifacts/${report.id}`} className="button">
            {t("Read the delivery report")}
          </Link>
        )}
      </div>
    </Notice>
  );
}
