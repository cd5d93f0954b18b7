import { MessagesSquare, Stethoscope, Wrench } from "lucide-react";
import { post } from "../api/client";
import type { Api } from "../api/types";
import { t } from "../i18n";
import { preference } from "../store";
import { Button } from "../ui/Button";

/** The side panel. With no `chat` it shows a new one. */
export const panel = preference<{ open: boolean; chat?: number }>("panel", { open: false });

export const togglePanel = () => panel.set({ ...panel.get(), open: !panel.get().open });

export async function openChat(chat: Api["NewChat"]) {
  panel.set({ open: true, chat: (await post("/api/chats", {}, chat)).id });
}

/** Ways to take something that has failed to the coordinator. `about` is `KIND:ID`. */
export function AskAbout({ about }: { about: string }) {
  return (
    <>
      <Button look="ghost" icon={MessagesSquare} run={() => openChat({ about, intent: "ask" })}>
        {t("Ask")}
      </Button>
      <Button look="ghost" icon={Stethoscope} run={() => openChat({ about, intent: "diagnose" })}>
        {t("Diagnose")}
      </Button>
      <Button look="ghost" icon={Wrench} run={() => openChat({ about, intent: "repair" })}>
        {t("Repair")}
      </Button>
    </>
  );
}
