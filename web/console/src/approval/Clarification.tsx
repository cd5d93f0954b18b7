import { useGet, useItems } from "../api/queries";
import type { Api } from "../api/types";
import { t } from "../i18n";
import { Attachments, idsOf } from "../requirement/Attachments";
import { read } from "../ui/draft";
import { Form } from "../ui/Form";
import { Input, named, Picks, Radios, TextArea } from "../ui/fields";
import { Fold } from "../ui/layout";
import { lines } from "../ui/text";
import { type Asked, respond, useAnswerDraft } from "./respond";

export function Clarification({ approval, subject: { questions } }: Asked<"requirement_clarification">) {
  const requirement = useGet(
    "/api/requirements/{key}",
    approval.requirement ? { key: approval.requirement } : null,
  ).data;
  const repos = useItems("/api/repos", {});
  const draft = useAnswerDraft(approval, {
    answers: questions.map(() => ""),
    attachments: [] as Api["Attachment"][],
    description: requirement?.description ?? "",
    criteria: requirement?.acceptance_criteria.join("\n") ?? "",
    repos: requirement?.repos.map((it) => it.name) ?? [],
    priority: String(requirement?.priority ?? ""),
  });
  const { answers, attachments } = draft.values;
  const { description, criteria, repos: chosen, priority } = draft.edits;
  const submit = () =>
    respond(approval, {
      message:
        questions.length === 1
          ? answers.join("")
          : questions.map((it, index) => `${it.text}\n${answers[index]}`).join("\n\n"),
      attachments: idsOf(attachments),
      description,
      acceptance_criteria: read(criteria, lines),
      repos: chosen,
      priority: read(priority, Number),
    });
  return (
    <Form action={t("Send the answer")} draft={draft} submit={submit}>
      {questions.map(({ text, choices = [] }, index) => {
        const value = answers[index] ?? "";
        const onChange = (answer: string) => draft.set({ answers: answers.with(index, answer) });
        if (!choices.length)
          return (
            <div key={text} className="question open">
              <TextArea label={text} required value={value} onChange={onChange} />
            </div>
          );
        const chosen = choices.includes(value);
        return (
          <div key={text} className="stack tight question">
            <Radios
              label={text}
              options={choices.map((it, place) => [it, it, place ? undefined : t("Recommended")])}
              value={value}
              onChange={onChange}
            />
            <Input
              bare
              label={t("Or in your own words")}
              placeholder={t("Or in your own words")}
              required={!chosen}
              value={chosen ? "" : value}
              onChange={onChange}
            />
          </div>
        );
      })}
      {requirement && <Attachments {...draft.bind("attachments")} />}
      {requirement && (
        <Fold summary={t("Also change the requirement")}>
          <TextArea label={t("Description")} {...draft.bind("description")} />
          <TextArea
            label={t("Acceptance criteria")}
            hint={t("One on each line.")}
            {...draft.bind("criteria")}
          />
          <Picks label={t("Repos")} options={named(repos)} {...draft.bind("repos")} />
          <Input label={t("Priority")} type="number" min={1} required {...draft.bind("priority")} />
        </Fold>
      )}
    </Form>
  );
}
