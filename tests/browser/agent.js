// The scripted agent. It does what `World.script` has laid down for the requirement, and otherwise succeeds.
import { appendFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

const folder = process.argv[2];
const input = createInterface({ input: process.stdin })[Symbol.asyncIterator]();
const read = async () => JSON.parse((await input.next()).value);
const print = (line) => console.log(JSON.stringify(line));
const say = (text) => print({ type: "message", text });

const job = await read();
const key = job.requirement?.key ?? job.requirements?.[0] ?? "chat";
const scriptOf = (name) =>
  existsSync(join(folder, `${name}.json`)) ? JSON.parse(readFileSync(join(folder, `${name}.json`))) : {};
const script = { ...scriptOf("any"), ...scriptOf(key) };
const steps = script.steps ?? [
  { id: "s1", title: "Make the change", files: { [`src/${key}.js`]: "export const done = true;\n" } },
];

/** True once for each requirement. */
function first(what) {
  const mark = join(folder, `${key}.${what}`);
  if (existsSync(mark)) return false;
  writeFileSync(mark, "");
  return true;
}

function write(files = {}) {
  for (const [name, content] of Object.entries(files)) {
    const path = join(job.repos[0].path, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
  }
}

/** Works until the test lets it go, and repeats what a person tells it meanwhile. */
async function hold() {
  for (let line = 1; line <= (script.flood ?? 0); line++) say(`line ${line}`);
  for (const text of script.says ?? []) say(text);
  (async () => {
    for await (const line of input) say(`Heard: ${JSON.parse(line).text}`);
  })();
  while (!existsSync(join(folder, `${key}.go`))) await sleep(100);
}

function review() {
  const finding = script.findings?.[job.kind];
  if (finding && (finding.always || first(job.kind))) {
    const { always, ...issue } = finding;
    return { passed: false, summary: `${issue.title}.`, issues: [{ severity: "high", ...issue }] };
  }
  return { passed: true, summary: "Every acceptance criterion is met, and has a test." };
}

async function ask(summary, id = 1) {
  print({ type: "permission", id, tool: "shell", summary });
  return (await read()).decision;
}

/** Asks to run each command, and writes its files. */
async function work() {
  const answers = [];
  for (const [id, command] of script.commands.entries())
    answers.push(`${command}: ${await ask(command, id)}`);
  write(steps[0].files);
  return { reply: answers.join(", "), actions: [] };
}

async function implement() {
  if (script.blocker && first("blocker")) return { blocker: script.blocker };
  if (script.permission && first("permission")) say(`The answer was ${await ask(script.permission)}.`);
  write(steps.find((it) => it.id === job.step?.id)?.files ?? steps[0].files);
  return { summary: `Done: ${job.step?.title}.` };
}

/** Makes only the fixes whose words have reached it. */
function fix() {
  for (const [words, files] of Object.entries(script.fixes ?? {}))
    if (job.prompt.includes(words)) write(files);
  return { summary: "Fixed as asked." };
}

const ANSWERS = {
  analysis: () =>
    script.questions && first("questions")
      ? { questions: script.questions }
      : {
          requirement_design:
            (script.design ?? "# The change\n\nAs the title says.\n") +
            (first("design") ? "" : (script.revised ?? "")),
          technical_design: script.technical ?? "# The way\n\nOne small module.\n",
          small: Boolean(script.small),
        },
  plan: () => ({ steps: steps.map(({ files, ...step }) => step) }),
  analysis_review: review,
  step_review: review,
  final_review: review,
  implement,
  investigate: () => ({ summary: "Nothing stands in the way." }),
  // The answer to a blocker comes as a fix of work that is not written yet.
  fix: script.blocker ? implement : fix,
  bugfix: fix,
  resolve_conflict: () => ({ blocker: "Both sides mean something else." }),
  infer_test_command: () => ({ command: null }),
  test: () => ({
    passed: job.test.passed,
    report: "Each acceptance criterion has a test.",
    bugs:
      job.test.passed || !script.bug
        ? []
        : [{ requirement: key, repo: job.repos[0].name, severity: "high", ...script.bug }],
  }),
  chat: () => ({ reply: script.reply ?? "All is well.", actions: script.actions ?? [] }),
  work_chat: work,
};

appendFileSync(join(folder, `${key}.prompts`), job.prompt);
print({ type: "session", id: job.session ?? job.job });
print({ type: "usage", input_tokens: 9000 + job.prompt.length, output_tokens: 1400, cost_usd: 0.06 });
if (script.crashes === job.kind) {
  console.error("The model's endpoint refused the connection.");
  process.exit(1);
}
if (script.litters === job.kind && first("litter")) write({ "src/cart.js": "// Changed by the tester.\n" });
if (script.holds?.includes(job.step?.id ?? job.kind)) await hold();
print({ type: "result", output: await ANSWERS[job.kind]() });
process.exit(0);
