//! The demo's scripted agent: a hidden mode of the binary that speaks the `command` protocol.
//!
//! It keeps no state. What it does follows from the job and from the files in front of it, so the
//! story survives a restart and whatever a visitor answers at the gates.

use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};
use workspace_core::model::JobKind;

use super::sample::{BILL, TESTS};
use super::stories::{self, Step};

/// The binary's first argument in this mode.
pub const MODE: &str = "__demo-agent";

const REQUIREMENT_DESIGN: &str = include_str!("script/requirement.md");
const TECHNICAL_DESIGN: &str = include_str!("script/technical.md");
/// The criterion that the first draft of the design lacks.
const NOBODY: &str = "- `split 0 10.00` is refused with \"at least one person must pay\".";

const DEAF: &str = "Changed nothing: a script cannot act on your words.";

const SPLIT: &str = r#"split() {
    people=$1 && shift
    [ "$people" -ge 1 ] || { echo "at least one person must pay" >&2 && exit 2; }
    total=$(sum "$@") person=0
    while [ "$person" -lt "$people" ]; do
        money $((total / people))
        person=$((person + 1))
    done
}

"#;
const SHARE: &str = "money $((total / people))";
const FAIR_SHARE: &str = "# The first few people pay one of the cents that are left over.
        money $((total / people + (person < total % people)))";
const SPLIT_TESTS: &str = r#"check "25.00 25.00 25.00 25.00" split 4 61.50 38.50
check "at least one person must pay" split 0 10.00
"#;
const FAIR_TEST: &str = "check \"33.34 33.33 33.33\" split 3 100.00\n";

#[derive(Deserialize)]
struct Job {
    kind: JobKind,
    job: String,
    session: Option<String>,
    prompt: String,
    repos: Vec<Worktree>,
    requirement: Option<Named>,
    step: Option<Named>,
    test: Option<TestRun>,
}

#[derive(Deserialize)]
struct Named {
    #[serde(alias = "id")]
    key: String,
}

#[derive(Deserialize)]
struct Worktree {
    path: PathBuf,
}

#[derive(Deserialize)]
struct TestRun {
    passed: bool,
}

pub fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(cause) => {
            eprintln!("The scripted agent failed: {cause}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> io::Result<()> {
    let job: Job =
        serde_json::from_str(&io::stdin().lines().next().ok_or(ErrorKind::UnexpectedEof)??)?;
    print(json!({"type": "session", "id": job.session.as_ref().unwrap_or(&job.job)}))?;
    let output = play(&job)?;
    print(json!({"type": "result", "output": output}))
}

fn play(job: &Job) -> io::Result<Value> {
    // The coordinator has no repo.
    let repo = job.repos.first().map_or(Path::new("."), |it| &it.path);
    if let Some(Named { key }) = job.requirement.as_ref().filter(|it| it.key != super::KEY)
        && let Some(output) = tell(job, key, repo)?
    {
        return Ok(output);
    }
    Ok(match job.kind {
        JobKind::Analysis => {
            let added = if job.session.is_some() { NOBODY } else { "" };
            json!({
                "requirement_design": format!("{REQUIREMENT_DESIGN}{added}"),
                "technical_design": TECHNICAL_DESIGN,
            })
        }
        JobKind::AnalysisReview if job.prompt.contains(NOBODY) => {
            passed("Every case has a criterion.")
        }
        JobKind::AnalysisReview => failed(
            "Splitting between 0 people would divide by zero",
            "No criterion says what `split 0 10.00` does.",
            "Refuse it with a message.",
        ),
        JobKind::Plan => json!({"steps": [{
            "id": "s1",
            "title": "Add the split command",
            "instructions": "Add `split` to bill.sh, with a test for each criterion.",
        }]}),
        JobKind::Investigate | JobKind::ResolveConflict => {
            json!({"blocker": "The scripted agent has no script for this."})
        }
        JobKind::Implement => {
            code(repo, SPLIT, SPLIT_TESTS)?;
            json!({"summary": "Added `split`, with two tests."})
        }
        JobKind::Fix | JobKind::Bugfix if is_fair(&three_shares(repo)?) => {
            json!({"summary": DEAF})
        }
        JobKind::Fix | JobKind::Bugfix => {
            code(repo, &SPLIT.replace(SHARE, FAIR_SHARE), &format!("{SPLIT_TESTS}{FAIR_TEST}"))?;
            json!({"summary": "The cents that are left over now go to the first people."})
        }
        JobKind::StepReview | JobKind::FinalReview => match three_shares(repo)? {
            shares if is_fair(&shares) => passed(&format!("100.00 splits into {shares}.")),
            shares => failed(
                &format!("A cent goes missing: 100.00 splits into {shares}"),
                "The tests pass only because their bill divides evenly. Try `split 3 100.00`.",
                "Hand out the cents that are left over, and test that.",
            ),
        },
        JobKind::Test => json!({
            "passed": job.test.as_ref().is_some_and(|it| it.passed),
            "report": "The verdict is that of test.sh, which the engine ran.",
        }),
        JobKind::InferTestCommand => json!({"command": super::sample::TEST_COMMAND}),
        JobKind::Chat | JobKind::WorkChat => {
            json!({"reply": "The demo's agent only follows a script. Codex or Claude Code would answer here."})
        }
    })
}

/// Plays one of the [`stories`]. `None` for a job that is the same in all of them.
fn tell(job: &Job, key: &str, repo: &Path) -> io::Result<Option<Value>> {
    let story = stories::of(key);
    Ok(Some(match (job.kind, story.question) {
        (JobKind::Analysis, Some((text, choices))) if !job.prompt.contains(text) => {
            json!({"questions": [{"text": text, "choices": choices}]})
        }
        (JobKind::Analysis, _) => json!({
            "requirement_design": story.requirement_design(),
            "technical_design": story.technical_design(key),
        }),
        (JobKind::Plan, _) => {
            let plan = |it: &Step| json!({"id": it.id, "title": it.title, "depends_on": it.after});
            json!({"steps": story.steps.iter().map(plan).collect::<Value>()})
        }
        (JobKind::Implement, _) => {
            let asked = job.step.as_ref().map(|it| it.key.as_str());
            let step = story.steps.iter().find(|it| Some(it.id) == asked);
            // The one step of a quick requirement is none of the plan's.
            write(step.unwrap_or(&story.steps[0]), key, repo)?;
            json!({"summary": "Wrote the files that the script holds."})
        }
        (JobKind::Fix | JobKind::Bugfix, _) => json!({"summary": DEAF}),
        (JobKind::AnalysisReview | JobKind::StepReview | JobKind::FinalReview, _) => {
            passed("The script has no finding for this one.")
        }
        _ => return Ok(None),
    }))
}

fn write(step: &Step, key: &str, repo: &Path) -> io::Result<()> {
    let file = step.file.replace("{key}", key);
    // The tip is slow, so that a visitor finds an agent at work.
    let pause = Duration::from_secs(if key == stories::TIP.key { 5 } else { 0 });
    for text in
        ["Reading `bill.sh`.".into(), format!("Writing `{file}`."), "Reading it over.".into()]
    {
        print(json!({"type": "message", "text": text}))?;
        std::thread::sleep(pause);
    }
    let path = repo.join(file);
    std::fs::create_dir_all(path.parent().unwrap_or(repo))?;
    std::fs::write(path, step.content)
}

/// Writes the sample's files with a `split` function and its tests.
fn code(repo: &Path, function: &str, tests: &str) -> io::Result<()> {
    let bill = BILL
        .replace("case $1 in\n", &format!("{function}case $1 in\n"))
        .replace("\n*)", "\nsplit) shift && split \"$@\" ;;\n*)");
    std::fs::write(repo.join("bill.sh"), bill)?;
    std::fs::write(repo.join("test.sh"), TESTS.replace("\nfor more", &format!("\n{tests}for more")))
}

/// What the code in the worktree makes of a bill that does not divide evenly.
fn three_shares(repo: &Path) -> io::Result<String> {
    let mut split = Command::new("sh");
    let shares = split.args(["bill.sh", "split", "3", "100.00"]).current_dir(repo).output()?.stdout;
    Ok(String::from_utf8_lossy(&shares).trim().replace('\n', " + "))
}

fn is_fair(shares: &str) -> bool {
    shares == "33.34 + 33.33 + 33.33"
}

fn passed(summary: &str) -> Value {
    json!({"passed": true, "summary": summary})
}

fn failed(title: &str, evidence: &str, suggestion: &str) -> Value {
    let issue =
        json!({"severity": "high", "title": title, "evidence": evidence, "suggestion": suggestion});
    json!({"passed": false, "summary": format!("{title}."), "issues": [issue]})
}

fn print(line: Value) -> io::Result<()> {
    writeln!(io::stdout(), "{line}")
}
