import { ShieldAlert } from "lucide-react";
import { useEffect } from "react";
import { welcome } from "../api/client";
import { enter } from "../api/session";
import { language, t } from "../i18n";
import { Coded } from "../ui/text";
import { Pairing } from "./Pairing";
import { Shell } from "./Shell";

export function App() {
  const known = welcome.use();
  useEffect(() => {
    // A pairing link that is pasted into an open tab changes only the fragment.
    const again = () => enter();
    addEventListener("hashchange", again);
    return () => removeEventListener("hashchange", again);
  }, []);
  return (
    <div className="app" key={language.use()}>
      {known?.insecure && (
        <p className="banner bad" role="alert">
          <ShieldAlert />
          <span>
            <Coded>
              {t(
                "Insecure connection: anyone on this network can read and change what is sent. Restart with `--tls-self-signed`.",
              )}
            </Coded>
          </span>
        </p>
      )}
      {known?.paired ? <Shell /> : <Pairing />}
    </div>
  );
}
