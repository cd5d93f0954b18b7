import { useGet } from "../api/queries";
import { t } from "../i18n";
import { day, duration, spent, today, tokensOf } from "../i18n/format";

export const DAYS = 30;

export function lastDays(): string[] {
  const date = (back: number) => new Date(Date.parse(today()) - back * 86_400_000).toISOString().slice(0, 10);
  return Array.from({ length: DAYS }, (_, index) => date(DAYS - 1 - index));
}

/** Tokens by day. The table on the usage page has the same figures as text. */
export function UsageChart({ low }: { low?: boolean }) {
  const days = lastDays();
  const report = useGet("/api/usage", { by: "day", since: days[0], limit: DAYS + 1 }).data;
  if (!report) return null;
  const { total, items } = report;
  const most = Math.max(1, ...items.map(tokensOf));
  return (
    <div className="card stack tight">
      <div className="row wrap">
        <strong className="grow">{spent(total)}</strong>
        <small className="muted">
          {t("{n} run|{n} runs", { n: total.runs })}
          {!low && ` · ${duration(total.seconds * 1000)}`}
        </small>
      </div>
      <div className={`chart ${low ? "low" : ""}`} role="img" aria-label={t("Tokens by day")}>
        {days.map((date) => {
          const used = items.find((it) => it.name === date) ?? {};
          return (
            <div
              key={date}
              title={`${day(date)}: ${spent(used)}`}
              style={{ height: `${(100 * tokensOf(used)) / most}%`, opacity: tokensOf(used) ? 1 : 0 }}
            />
          );
        })}
      </div>
      {!low && (
        <small className="row muted">
          <span className="grow">{day(days[0] ?? "")}</span>
          {day(today())}
        </small>
      )}
    </div>
  );
}
