import { post } from "../api/client";
import { t } from "../i18n";
import { useDraft } from "../ui/draft";
import { Form } from "../ui/Form";
import { Input } from "../ui/fields";

/** Words for an agent in the middle of its run. */
export function Steering({ job: id }: { job: number }) {
  const draft = useDraft(`steer ${id}`, { text: "" });
  const label = t("Tell the agent something while it works");
  return (
    <div className="steering">
      <Form
        action={t("Steer")}
        draft={draft}
        disabled={!draft.values.text.trim()}
        submit={() => post("/api/jobs/{id}/steer", { id }, draft.values)}
      >
        <Input bare label={label} placeholder={label} {...draft.bind("text")} />
      </Form>
    </div>
  );
}
