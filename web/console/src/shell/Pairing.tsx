import { deviceName, pair, refusal } from "../api/session";
import { language, loadLanguage, t } from "../i18n";
import icon from "../icon.svg";
import { Button } from "../ui/Button";
import { useDraft } from "../ui/draft";
import { Form } from "../ui/Form";
import { Input } from "../ui/fields";
import { Problem } from "../ui/notices";
import { Copyable } from "../ui/text";

export function Pairing() {
  const draft = useDraft(null, { code: "", label: "" });
  const refused = refusal.use();
  const english = language.get() === "en";
  function submit() {
    refusal.set(null);
    return pair(draft.values.code, draft.values.label);
  }
  return (
    <main className="pairing">
      <div className="card stack">
        <img src={icon} alt="" width={40} height={40} />
        <h1>{t("Pair this device")}</h1>
        <p className="muted">
          {t("Run this on the machine where workspace runs, and enter the code that it shows.")}
        </p>
        <Copyable>workspace web pair</Copyable>
        <Form action={t("Pair")} submit={submit}>
          <Input
            label={t("Pairing code")}
            className="code"
            required
            autoFocus
            autoComplete="one-time-code"
            autoCapitalize="characters"
            spellCheck={false}
            {...draft.bind("code")}
          />
          <Input
            label={t("Name of this device")}
            placeholder={deviceName()}
            maxLength={100}
            {...draft.bind("label")}
          />
          {refused && <Problem error={refused} />}
        </Form>
      </div>
      <Button look="ghost" run={() => loadLanguage(english ? "zh-CN" : "en")}>
        {english ? "简体中文" : "English"}
      </Button>
    </main>
  );
}
