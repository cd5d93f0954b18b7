import type { Api, Requirement } from "../api/types";
import { t } from "../i18n";
import { type Draft, read } from "../ui/draft";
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
export function changesOf({ edits }: Pick<Typed, "edits">): Api["Update"] {
  const { title, description, due, tokens, cost } = edits;
  const budget = { tokens: read(tokens, Number), cost_usd: read(cost, Number) };
  return {
    title,
    description,
    due,
    acceptance_criteria: read(edits.acceptance_criteria, lines),
    priority: read(edits.priority, Number),
    labels: read(edits.labels, commas),
    after: read(edits.after, commas),
    budget: (tokens ?? cost) === undefined ? undefined : budget,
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
