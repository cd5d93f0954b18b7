//! Turns a job into what its agent is handed: the prompt, the folders and the environment.

mod attached;
mod chat;
mod scrutiny;
mod view;

use std::collections::BTreeMap;
use std::sync::LazyLock;

use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{AutoEscape, UndefinedBehavior};

pub use self::chat::Turn;
use crate::home::Home;
use crate::model::*;
use crate::process::Environment;
use crate::provider::{AssignedRepo, Assignment, Extras};
use crate::store::Reader;
use crate::work::Scope;
use crate::{Code, Error, Machine, Result, tools};

/// Everything from the database that one run's prompt is made of.
pub struct Briefing {
    pub scope: Scope,
    pub job: Job,
    pub run: Run,
    texts: BTreeMap<ArtifactId, String>,
    /// Open and dismissed ones.
    bugs: Vec<Bug>,
    attached: Vec<attached::Attached>,
    /// For a work chat.
    turn: Option<Turn>,
}

impl Briefing {
    pub fn load(
        reader: &Reader,
        home: &Home,
        scope: Scope,
        job: JobId,
        run: RunId,
    ) -> Result<Self> {
        let job: Job = reader.get(job.0)?;
        let (mut texts, mut bugs) = (BTreeMap::new(), Vec::new());
        for requirement in requirements(&scope) {
            let designs = view::designs(requirement)
                .map(|it| [it.requirement_design_id, it.technical_design_id]);
            for id in designs.into_iter().flatten().chain(requirement.work(job.part()).findings) {
                texts.insert(id, reader.artifact_text(id)?);
            }
            bugs.extend(reader.live_bugs(&requirement.key)?);
        }
        if let Scope::Release { release, .. } = &scope
            && let Some(id) = release.resolving.findings
        {
            texts.insert(id, reader.artifact_text(id)?);
        }
        let attached = attached::load(reader, home, requirements(&scope))?;
        let turn = job.owner.chat().map(|_| Turn::load(reader, job.id, run)).transpose()?;
        Ok(Self { turn, scope, job, run: reader.get(run.0)?, attached, texts, bugs })
    }

    /// Blocks: it reads diffs and instruction files from git.
    pub fn assignment(&self, machine: &Machine, settings: &Settings) -> Result<Assignment> {
        let (home, job, owner) = (&machine.home, &self.job, self.scope.owner());
        let names: Vec<_> = match &self.scope {
            Scope::Requirement(it) => it.repos.iter().map(|it| &it.repo).collect(),
            Scope::Release { release, .. } => {
                // A resolver may write, so it gets only the repos that conflict.
                let wanted = |it: &&ReleaseRepo| it.conflict.is_some() || !job.kind.writes();
                release.repos.iter().filter(wanted).map(|it| &it.repo).collect()
            }
        };
        let assigned = |name: &RepoName| AssignedRepo {
            name: name.clone(),
            path: home.worktree(&owner, name),
            mirror: home.mirror(name),
        };
        // A job about one repo sees only that one.
        let wanted = |name: &&RepoName| job.repo.as_ref().is_none_or(|only| only == *name);
        let repos: Vec<_> = names.into_iter().filter(wanted).map(assigned).collect();
        let first = repos.first().ok_or_else(|| Error::internal("a job without a repo"))?;
        let (requirement, members, tests_passed) = match &self.scope {
            Scope::Requirement(it) => (Some(it), Vec::new(), None),
            Scope::Release { release, test_run, .. } => {
                let run = test_run.as_ref().filter(|_| job.kind == JobKind::Test);
                (None, release.members.clone(), run.map(|run| release.is_green(run)))
            }
        };
        let prompt = self.render(settings, &repos)?;
        Ok(Assignment {
            folder: if repos.len() == 1 { first.path.clone() } else { home.folder(&owner) },
            exclusive: home.folder(&owner),
            requirement: requirement.map(|it| (it.key.clone(), it.title.clone())),
            step: requirement
                .and_then(|it| it.step(job.part()))
                .map(|it| (it.plan.id.clone(), it.plan.title.clone())),
            requirements: members,
            tests_passed,
            environment: tools::environment(machine, settings.repo(&first.name)?, &first.path)?,
            extras: Extras {
                images: self.images(),
                conversation: self.turn.is_some(),
                ..Extras::default()
            },
            repos,
            ..bare_assignment(machine, job, &self.run, prompt)
        })
    }

    /// A session keeps its images, and only the analysis is handed more on the way.
    fn images(&self) -> Vec<std::path::PathBuf> {
        let wanted = self.job.session.is_none() || self.job.kind == JobKind::Analysis;
        let images = self.attached.iter().filter(|it| wanted && it.text.is_none());
        images.map(|it| it.path.clone()).collect()
    }

    fn render(&self, settings: &Settings, repos: &[AssignedRepo]) -> Result<String> {
        let name = match (self.job.kind, &self.scope) {
            (JobKind::FinalReview, Scope::Release { .. }) => "release_review",
            (JobKind::WorkChat, _) => "work_chat",
            (JobKind::ResolveConflict, Scope::Release { .. }) => "resolve_conflict",
            (kind, _) if kind.writes() => "coding",
            (JobKind::StepReview | JobKind::FinalReview, _) => "code_review",
            (kind, _) => kind.into(),
        };
        let mut view = view::of(self, settings, repos)?;
        view["turn"] = self.turn.as_ref().map(Turn::view).into();
        render(name, &view)
    }
}

fn requirements(scope: &Scope) -> &[Requirement] {
    match scope {
        Scope::Requirement(it) => std::slice::from_ref(it),
        Scope::Release { members, .. } => members,
    }
}

/// What every job's assignment has, whatever the job is about.
fn bare_assignment(machine: &Machine, job: &Job, run: &Run, prompt: String) -> Assignment {
    let folder = machine.home.folder(&job.owner);
    Assignment {
        session: job.session.as_ref().map(|it| it.id.clone()),
        attempt: job.attempt,
        prompt,
        environment: Environment::clone(&machine.environment),
        ..Assignment::new(job.id, job.kind, folder, machine.home.raw_output(run.id))
    }
}

/// A real CLI's session already holds the background. A `command` agent may keep nothing.
fn is_resumed(job: &Job, run: &Run) -> bool {
    job.session.is_some() && run.provider != Provider::Command
}

/// Why the job's last answer was refused.
fn rejection(job: &Job) -> Option<&String> {
    job.error.as_ref().filter(|it| it.code == Code::InvalidOutput).map(|it| &it.message)
}

fn render(name: &str, view: &serde_json::Value) -> Result<String> {
    let text = TEMPLATES.get_template(name).and_then(|it| it.render(Serde(view)));
    text.map_err(|cause| Error::internal(format!("The {name} prompt is broken: {cause:#}")))
}

static TEMPLATES: LazyLock<minijinja::Environment<'static>> = LazyLock::new(|| {
    macro_rules! templates {
        ($($name:literal),+) => { [$(($name, include_str!(concat!("templates/", $name, ".md")))),+] };
    }
    let mut all = minijinja::Environment::new();
    let syntax = SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build();
    all.set_syntax(syntax.expect("the default delimiters are valid"));
    all.set_undefined_behavior(UndefinedBehavior::Strict);
    all.set_auto_escape_callback(|_| AutoEscape::None);
    for (name, source) in templates!(
        "parts",
        "conversation",
        "chat",
        "work_chat",
        "analysis",
        "analysis_review",
        "plan",
        "investigate",
        "coding",
        "code_review",
        "release_review",
        "resolve_conflict",
        "infer_test_command",
        "test"
    ) {
        all.add_template(name, source).expect("the built-in templates are valid");
    }
    all
});
