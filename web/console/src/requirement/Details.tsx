import type { Api, Requirement } from "../api/types";
import { t } from "../i18n";
import type { Draft } from "../ui/draft";
import { Input, TextArea } from "../ui/fields";
import { commas, lines } from "../ui/text";

/** The fields that a new requirement and an edited one share, as they are typed. */
export function detailsOf(it?: Requirement) {
  return {
    title: it?.title ?? "",
    description: it?.description ?? "",
    acceptance_criteria: it?.acceptance_criteria.join("\n") ?? "",
    priority: String(it?.priority ?? 100),
    labels: it?.labels.join(", ") ?? "",
    due: it?.due ?? "",
    after: it?.after.join(", ") ?? "",
    tokens: String(it?.budget.tokens ?? ""),
    cost: String(it?.budget.cost_usd ?? ""),
    attachments: it?.attachments ?? [],
  };
}

type Typed = Draft<ReturnType<typeof detailsOf>>;

/** Only what a person touched, so that an edit never undoes another one made meanwhile. */
export function changesOf({ values, has }: Pick<Typed, "values" | "has">): Api["Update"] {
  const touched = <T,>(name: Exclude<keyof typeof values, "attachments">, read: (text: string) => T) =>
    has(name) ? read(values[name]) : undefined;
  return {
    title: touched("title", String),
    description: touched("description", String),
    acceptance_criteria: touched("acceptance_criteria", lines),
    priority: touched("priority", Number),
    labels: touched("labels", commas),
    due: touched("due", String),
    after: touched("after", commas),
    budget:
      has("tokens") || has("cost")
        ? { tokens: touched("tokens", Number), cost_usd: touched("cost", Number) }
        : undefined,
  };
}

export function Details({ draft: { bind } }: { draft: Pick<Typed, "bind"> }) {
  return (
    <>
      <TextArea
        label={t("Acceptance criteria")}
        hint={t("One on each line.")}
        {...bind("acceptance_criteria")}
      />
      <div className="columns">
        <Input
          label={t("Priority")}
          hint={t("Lower goes first.")}
          type="number"
          min={1}
          required
          {...bind("priority")}
        />
        <Input label={t("Labels")} hint={t("Separated by commas.")} {...bind("labels")} />
        <Input label={t("Due date")} type="date" {...bind("due")} />
        <Input label={t("Start after")} hint={t("Keys of requirements.")} {...bind("after")} />
        <Input label={t("Budget in tokens")} type="number" min={0} {...bind("tokens")} />
        <Input label={t("Budget in dollars")} type="number" min={0} step="any" {...bind("cost")} />
      </div>
    </>
  );
}
