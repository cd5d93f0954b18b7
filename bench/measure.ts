// Timing, interleaving and printing.

export async function timed(work: () => unknown): Promise<number> {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

export function quantile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.floor((values.length - 1) * share)] ?? Number.NaN;
}

/** Each contender's median, from rounds in which they take turns. */
export async function interleaved<T>(
  rounds: number,
  all: T[],
  once: (it: T, round: number) => Promise<number>,
) {
  const samples = all.map((): number[] => []);
  for (let round = 0; round < rounds; round++) {
    for (const [place, it] of all.entries()) samples[place]?.push(await once(it, round));
  }
  return samples.map((it) => quantile(it, 0.5));
}

export const figure = (value: number): string => Number(value.toPrecision(3)).toLocaleString("en");

export function line(...cells: string[]): void {
  console.log(`| ${cells.join(" | ")} |`);
}

export function header(...cells: string[]): void {
  console.log();
  line(...cells);
  line(...cells.map(() => "---"));
}

function row(
  name: string,
  unit: string,
  [ours = Number.NaN, ...others]: number[],
  ratio: string,
  goal: string,
  met: boolean,
) {
  const shown = (it: number) => `${figure(it)} ${unit}`.trim();
  line(name, shown(ours), others.map(shown).join("; "), ratio, goal, met ? "met" : "**missed**");
}

/** The first figure is ours, and is to be so many times lower than the lowest of the others. */
export function faster(name: string, figures: number[], goal: number): void {
  const ratio = Math.min(...figures.slice(1)) / Number(figures[0]);
  row(name, "ms", figures, `${figure(ratio)}x faster`, `${goal}x`, ratio >= goal);
}

/** The first figure is ours, and may be so many times the second. */
export function within(name: string, figures: number[], goal: number, unit = "ms"): void {
  const ratio = Number(figures[0]) / Number(figures[1]);
  row(name, unit, figures, `${figure(ratio)}x as much`, `at most ${goal}x`, ratio <= goal);
}

/** The first figure is ours, and has a bound of its own. */
export function under(name: string, figures: number[], goal: number, unit: string): void {
  const ratio = Math.min(...figures.slice(1)) / Number(figures[0]);
  const shown = Number.isFinite(ratio) ? `${figure(ratio)}x less` : "";
  row(name, unit, figures, shown, `at most ${goal} ${unit}`.trim(), Number(figures[0]) <= goal);
}
