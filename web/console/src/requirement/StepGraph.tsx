import { Graph, layout } from "@dagrejs/dagre";
import { useMemo } from "react";
import { t } from "../i18n";
import type { Bound } from "../ui/draft";
import { isDone, type Step, type StepState } from "./steps";

const [WIDTH, HEIGHT] = [208, 76];

type Point = { x: number; y: number };

function arrange(steps: [id: string, after: string[]][]) {
  const graph = new Graph().setGraph({ rankdir: "LR", nodesep: 14, ranksep: 44, marginx: 16, marginy: 16 });
  for (const [id] of steps.toReversed()) graph.setNode(id, { width: WIDTH, height: HEIGHT });
  // The layout puts the edge that it got last on top.
  for (const [id, after] of steps.toReversed()) for (const earlier of after) graph.setEdge(earlier, id, {});
  layout(graph);
  const at = (id: string): Point => graph.node(id);
  const edges = graph.edges().map((edge) => {
    // The points between the ends lead the line around the steps that it passes.
    const between: Point[] = graph.edge(edge).points.slice(2, -2);
    const points = [
      { x: at(edge.v).x + WIDTH / 2, y: at(edge.v).y },
      ...between,
      { x: at(edge.w).x - WIDTH / 2, y: at(edge.w).y },
    ];
    const path = points.map(({ x, y }, index) => {
      const from = points[index - 1];
      return from ? `C${(from.x + x) / 2} ${from.y} ${(from.x + x) / 2} ${y} ${x} ${y}` : `M${x} ${y}`;
    });
    return { id: `${edge.v} ${edge.w}`, from: edge.v, path: path.join("") };
  });
  const { width, height } = graph.graph();
  return { at, edges, size: { width, height } };
}

export function StepGraph({
  steps,
  state,
  chosen,
}: {
  steps: Step[];
  state: (step: Step) => StepState;
  chosen: Bound<string>;
}) {
  // Progress changes a step's state, not its place.
  const shape = JSON.stringify(steps.map((it) => [it.id, it.depends_on]));
  const { at, edges, size } = useMemo(() => arrange(JSON.parse(shape)), [shape]);
  const done = new Set(steps.filter(isDone).map((it) => it.id));
  return (
    <section className="graph card flush" aria-label={t("Step graph")}>
      <div style={size}>
        <svg {...size} aria-hidden="true">
          {edges.map((it) => (
            <path key={it.id} d={it.path} className={done.has(it.from) ? "open" : undefined} />
          ))}
        </svg>
        {steps.map((step) => {
          const { word, tone, icon: Icon } = state(step);
          const { x, y } = at(step.id);
          return (
            <button
              key={step.id}
              type="button"
              className="node"
              title={step.title}
              aria-pressed={step.id === chosen.value}
              style={{ left: x - WIDTH / 2, top: y - HEIGHT / 2, width: WIDTH, height: HEIGHT }}
              onClick={() => chosen.onChange(step.id)}
            >
              <small className="muted clip">{[step.id, ...step.headings].join(" · ")}</small>
              <strong className="clip">{step.title}</strong>
              <small className={`row tight ${tone}`}>
                <Icon />
                {t(word)}
              </small>
            </button>
          );
        })}
      </div>
    </section>
  );
}
