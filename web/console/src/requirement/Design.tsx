import { Pencil, PencilRuler } from "lucide-react";
import { Link, useSearchParams } from "wouter";
import { post } from "../api/client";
import { useGet } from "../api/queries";
import type { Api, Artifact, Requirement } from "../api/types";
import { ArtifactText, Comparison, Markdown, nameOf, useArtifacts, versionsOf } from "../artifact/parts";
import { t } from "../i18n";
import { Button } from "../ui/Button";
import { useDraft } from "../ui/draft";
import { useParam } from "../ui/Filters";
import { Form } from "../ui/Form";
import { Select, TextArea } from "../ui/fields";
import { Empty, Loaded } from "../ui/layout";
import { announce } from "../ui/notices";
import { Badge, Verdict } from "../ui/Status";
import { Sha, Time } from "../ui/text";

const isReview = (it: Artifact) => it.type === "analysis_review";

/** A round is what its authors wrote and the reviews of that. */
function roundsOf(artifacts: Artifact[]): Artifact[][] {
  const rounds: Artifact[][] = [];
  for (const it of artifacts) {
    const round = rounds.at(-1);
    if (round && (isReview(it) || !round.some((other) => isReview(other) || other.type === it.type)))
      round.push(it);
    else rounds.push([it]);
  }
  return rounds;
}

function Editor({ from, close }: { from: Api["ArtifactDetail"]; close: (shown: number) => void }) {
  const draft = useDraft(`revision ${from.id} ${from.sha256}`, { content: from.content });
  const { content } = draft.values;
  async function submit() {
    const saved = await post("/api/artifacts/{id}/revise", { id: from.id }, { content });
    announce(t("Saved as {name}", { name: nameOf(saved) }));
    close(saved.id);
  }
  return (
    <Form
      action={t("Save as a new version")}
      draft={draft}
      disabled={content === from.content}
      submit={submit}
      beside={<Button run={() => close(from.id)}>{t("Close")}</Button>}
    >
      <div className="editor">
        <TextArea label="Markdown" className="mono" rows={20} autoFocus {...draft.bind("content")} />
        <div className="field wide">
          <span>{t("Preview")}</span>
          <Markdown text={content} />
        </div>
      </div>
    </Form>
  );
}

function Reader({ of, shown, artifacts }: { of: Requirement; shown: Artifact; artifacts: Artifact[] }) {
  const [params, setParams] = useSearchParams();
  const against = useParam("against");
  const text = useGet("/api/artifacts/{id}", { id: shown.id });
  const revisable = !isReview(shown) && of.actions.includes("revise");
  const revising = revisable && params.has("revise");
  const others = versionsOf(artifacts, shown.type).filter(([id]) => id !== shown.id && !isReview(shown));
  return (
    <div className="card flush">
      <div className="toolbar">
        <h2>{nameOf(shown)}</h2>
        <small className="muted grow clip byline">
          {shown.created_by} · <Time at={shown.created_at} /> · <Sha of={shown.sha256} />
        </small>
        {others.length > 0 && !revising && (
          <Select
            bare
            label={t("Compare with")}
            options={[["", t("Compare with")], ...others.map(([id, name]) => [String(id), name] as const)]}
            {...against}
          />
        )}
        {revisable && !revising && (
          <Button icon={Pencil} run={() => setParams({ show: String(shown.id), revise: "1" })}>
            {t("Revise")}
          </Button>
        )}
      </div>
      <div className="padded">
        {revising && (
          <Loaded query={text}>
            {(it) => <Editor key={it.id} from={it} close={(id) => setParams({ show: String(id) })} />}
          </Loaded>
        )}
        {!revising &&
          (against.value ? (
            <Comparison from={Number(against.value)} to={shown.id} />
          ) : (
            <ArtifactText id={shown.id} contents />
          ))}
      </div>
    </div>
  );
}

export function Design({ of }: { of: Requirement }) {
  const artifacts = useArtifacts({ requirement: of.key }).filter(
    (it) => it.type.endsWith("_design") || isReview(it),
  );
  const { finals, latest } = of.design ?? {};
  const wanted = Number(useParam("show").value) || (finals ?? latest)?.requirement_design_id;
  const shown = artifacts.find((it) => it.id === wanted);
  if (!latest) {
    return (
      <Empty
        look="card"
        icon={PencilRuler}
        title={t("No design yet")}
        hint={t(
          "The analyst writes a requirement design and a technical design, and another agent reviews them.",
        )}
      />
    );
  }
  const rounds = roundsOf(artifacts).map((inside, index) => ({ number: index + 1, inside }));
  return (
    <div className="with-index">
      <nav className="index" aria-label={t("Rounds")}>
        {rounds.reverse().map(({ number, inside }) => (
          <div key={number}>
            <small className="muted">{t("Round {n}", { n: number })}</small>
            {inside.map((it) => (
              <Link
                key={it.id}
                href={`/requirements/${of.key}/design?show=${it.id}`}
                data-row=""
                aria-current={it === shown || undefined}
              >
                <span className="clip grow">{nameOf(it)}</span>
                <Verdict passed={it.passed} />
                {Object.values(finals ?? {}).includes(it.id) && <Badge tone="busy">{t("Final")}</Badge>}
              </Link>
            ))}
          </div>
        ))}
      </nav>
      {shown && <Reader of={of} shown={shown} artifacts={artifacts} />}
    </div>
  );
}
