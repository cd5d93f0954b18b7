import { FileUp, GitPullRequestArrow, Plus } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { useGet, useItems, usePages } from "../api/queries";
import type { Api } from "../api/types";
import { t } from "../i18n";
import { choices, LANE, MODE, STAGE } from "../i18n/words";
import { Button } from "../ui/Button";
import { openDialog } from "../ui/Dialog";
import { type Filter, Filters, useFilters, useParam, yes } from "../ui/Filters";
import { named, Radios } from "../ui/fields";
import { Empty, Loaded, later, Page } from "../ui/layout";
import { stateChoices } from "../ui/Status";
import { More, Named, Table } from "../ui/Table";
import { Time } from "../ui/text";
import { LaneIcon, Standing, Tags } from "./marks";
import { newRequirement } from "./open";

const Import = later(async () => (await import("./Import")).Import);

/** The filters that requirements and releases share. */
export function useCommonFilters(): Filter[] {
  return [
    [
      "health",
      t("Health"),
      stateChoices("waiting_user_input", "blocked", "failed", "running", "queued", "paused", "idle"),
    ],
    ["mode", t("Mode"), choices(MODE)],
    ["repo", t("Repo"), named(useItems("/api/repos", {}))],
    ["agent", t("Agent"), named(useItems("/api/agents", {}))],
    ["priority", t("Priority"), "number"],
    ["updated_after", t("Updated since"), "date"],
  ];
}

function Card({ of }: { of: Api["RequirementSummary"] }) {
  return (
    <li>
      <Link href={`/requirements/${of.key}`} className="card ticket" data-row="">
        <small className="row muted">
          <span className="clip grow">{of.key}</span>
          <Time at={of.updated_at} />
        </small>
        <strong className="title">{of.title}</strong>
        <span className="row tight wrap">
          <Standing of={of} />
        </span>
        <span className="row wrap tags">
          <Tags of={of} />
        </span>
      </Link>
    </li>
  );
}

function Lane({ view: { lane, count, items, next }, filter }: { view: Api["LaneView"]; filter: object }) {
  const [long, setLong] = useState(false);
  const pages = usePages("/api/requirements", long ? { ...filter, lane } : null);
  return (
    <section className="lane" aria-label={t(LANE[lane])}>
      <h2 className="row">
        <LaneIcon lane={lane} />
        {t(LANE[lane])}
        <span className="count">{count}</span>
      </h2>
      <div className="lane-body">
        <ul className="stack tight">
          {(pages.data ?? items).map((it) => (
            <Card key={it.key} of={it} />
          ))}
        </ul>
        <More of={long ? pages : { more: next ? () => setLong(true) : undefined }} />
      </div>
    </section>
  );
}

function None({ filter }: { filter: object }) {
  if (Object.keys(filter).length)
    return (
      <Empty
        icon={GitPullRequestArrow}
        title={t("Nothing matches")}
        hint={t("Try fewer words or filters.")}
      />
    );
  return (
    <Empty
      icon={GitPullRequestArrow}
      title={t("No requirements yet")}
      hint={t("Press `C`, write one sentence and press Enter.")}
    >
      <Button look="primary" run={newRequirement}>
        {t("Write it")}
      </Button>
    </Empty>
  );
}

function Board({ filter }: { filter: object }) {
  return (
    <Loaded query={useGet("/api/board", { ...filter, limit: 12 }, { keep: true })}>
      {({ items }) =>
        items.some((it) => it.count) ? (
          <div className="board">
            {items.map((it) => (
              <Lane key={it.lane} view={it} filter={filter} />
            ))}
          </div>
        ) : (
          <None filter={filter} />
        )
      }
    </Loaded>
  );
}

function List({ filter }: { filter: object }) {
  return (
    <Table
      pages={usePages("/api/requirements", filter)}
      id={(it) => it.key}
      href={(it) => `/requirements/${it.key}`}
      empty={<None filter={filter} />}
      columns={[
        [t("Requirement"), (it) => <Named name={it.title}>{it.key}</Named>],
        [
          t("Stage"),
          (it) => (
            <span className="badges">
              <Standing of={it} />
            </span>
          ),
        ],
        [
          t("Details"),
          (it) => (
            <span className="row tags">
              <Tags of={it} />
            </span>
          ),
          "wide",
        ],
        [t("Updated"), (it) => <Time at={it.updated_at} />, "wide"],
      ]}
    />
  );
}

export function Requirements() {
  const view = useParam<string>("view", "board");
  const filters: Filter[] = [
    ["lane", t("Column"), choices(LANE)],
    ["workflow_status", t("Stage"), choices(STAGE).filter(([it]) => it !== "pending_test")],
    ...useCommonFilters(),
    ["label", t("Label"), "text"],
    ["due_by", t("Due by"), "date"],
    ["all", t("Archived"), yes(t("Include them"))],
  ];
  const filter = useFilters(filters);
  const actions = (
    <>
      <Button icon={FileUp} label={t("Import")} run={() => openDialog(<Import />)} />
      <Button look="primary" icon={Plus} run={newRequirement}>
        {t("New")}
      </Button>
    </>
  );
  return (
    <Page fill title={t("Requirements")} actions={actions}>
      <Filters filters={filters} search={t("Search requirements")}>
        <Radios
          bare
          look="segments"
          label={t("View")}
          options={[
            ["board", t("Board")],
            ["table", t("Table")],
          ]}
          {...view}
        />
      </Filters>
      {view.value === "board" ? <Board filter={filter} /> : <List filter={filter} />}
    </Page>
  );
}
