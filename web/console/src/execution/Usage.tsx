import { ChartColumn } from "lucide-react";
import { usePages } from "../api/queries";
import type { Api } from "../api/types";
import { t } from "../i18n";
import { compact, day, dollars, duration, tokensOf } from "../i18n/format";
import { useParam } from "../ui/Filters";
import { Empty, Section } from "../ui/layout";
import { Segments } from "../ui/Segments";
import { Named, Table } from "../ui/Table";
import { DAYS, lastDays, UsageChart } from "./UsageChart";

const GROUPS = { day: "Day", requirement: "Requirement", agent: "Agent", run: "Run" } as const;

export function Usage() {
  const by = useParam<Api["UsageGroup"]>("by", "day");
  const pages = usePages("/api/usage", { by: by.value, since: lastDays()[0] });
  const most = Math.max(1, ...(pages.data ?? []).map(tokensOf));
  const name = (it: string) => (by.value === "day" && /^\d{4}-\d\d-\d\d$/.test(it) ? day(it) : it);
  return (
    <>
      <Section title={t("Last {n} days", { n: DAYS })}>
        <UsageChart />
      </Section>
      <Segments of={GROUPS} {...by} />
      <Table
        pages={pages}
        id={(it) => it.name}
        href={by.value === "run" ? (it) => `/runs/${it.name}` : undefined}
        empty={
          <Empty
            icon={ChartColumn}
            title={t("No runs")}
            hint={t("Cost is shown where the provider reports it.")}
          />
        }
        columns={[
          [t(GROUPS[by.value] ?? "Day"), (it) => <Named name={name(it.name)} />],
          [
            t("Share"),
            (it) => <progress className="share" value={tokensOf(it)} max={most} aria-label={name(it.name)} />,
            "wide",
          ],
          [t("Tokens"), (it) => compact(tokensOf(it))],
          [t("Cost"), (it) => it.cost_usd != null && dollars(it.cost_usd)],
          [t("Runs"), (it) => it.runs, "wide"],
          [t("Took"), (it) => duration(it.seconds * 1000), "wide"],
        ]}
      />
    </>
  );
}
