//! What a chat message may read. Every scoped read passes `within`, and nothing else decides.

use rusqlite::params_from_iter;

use super::page::{Order, Query};
use super::rows::{Row, encode, select};
use super::{Page, Paging, Reader};
use crate::model::*;
use crate::{Code, Error, Result};

const ATTACHED: usize = 20;

/// A kind's table, the column that names a row, and the requirements or releases that it is of.
fn layout(kind: RefKind) -> (&'static str, &'static str, &'static [&'static str]) {
    const REQUIREMENT: &str = "'requirement:' || requirement";
    const RELEASE: &str = "'release:' || release";
    match kind {
        RefKind::Requirement => {
            (Requirement::TABLE, "key", &["'release:' || (body ->> 'release')"])
        }
        RefKind::Release => (Release::TABLE, "key", &[]),
        RefKind::Job => (Job::TABLE, "id", &["owner"]),
        RefKind::Run => (Run::TABLE, "id", &["owner"]),
        RefKind::Approval => (Approval::TABLE, "id", &["owner"]),
        RefKind::Artifact => (Artifact::TABLE, "id", &["owner"]),
        RefKind::TestRun => (TestRun::TABLE, "id", &[RELEASE]),
        RefKind::Bug => (Bug::TABLE, "id", &[REQUIREMENT, RELEASE]),
    }
}

impl Reader<'_> {
    /// The rows whose `name` is in the scope, or one of whose `owners` is in it whole.
    fn within(&self, scope: &ChatScope, name: &str, owners: &[&str]) -> Result<Query> {
        if scope.workspace {
            return Ok(Query::default());
        }
        let mut now = ChatScope { whole: Vec::new(), ..scope.clone() };
        for it in &scope.whole {
            now.whole.extend(self.is_whole(scope, it)?.then(|| it.clone()));
        }
        let among =
            |what: &str, list| format!("{what} IN (SELECT value FROM json_each(?, '$.{list}'))");
        let ways = ["attached", "related"].map(|list| among(name, list)).into_iter();
        let ways: Vec<_> = ways.chain(owners.iter().map(|it| among(it, "whole"))).collect();
        Ok(Query::default().value(&format!("({})", ways.join(" OR ")), Some(encode(&now)?)))
    }

    fn rows_within(&self, scope: &ChatScope, kind: RefKind) -> Result<Query> {
        let (_, name, owners) = layout(kind);
        // A requirement that joins a release later does not join the scope with it.
        let owners = if kind == RefKind::Requirement { &[] } else { owners };
        self.within(scope, &format!("'{kind}:' || {name}"), owners)
    }

    /// Adds to what a person attached the things that are needed to understand it.
    pub fn scope_of(&self, attached: &[Ref], workspace: bool) -> Result<ChatScope> {
        if attached.len() > ATTACHED {
            let message = format!("A message has {ATTACHED} things attached at most.");
            return Err(
                Error::new(Code::TooLarge, message).next("Let it read the whole workspace.")
            );
        }
        let mut scope = ChatScope { workspace, attached: attached.into(), ..ChatScope::default() };
        attached.iter().try_for_each(|it| self.relate(it, &mut scope))?;
        scope.related.extend(scope.whole.iter().cloned());
        scope.related.retain(|it| !attached.contains(it));
        for list in [&mut scope.attached, &mut scope.related, &mut scope.whole] {
            list.sort();
            list.dedup();
        }
        Ok(scope)
    }

    fn relate(&self, it: &Ref, ChatScope { related, whole, .. }: &mut ChatScope) -> Result<()> {
        match it.kind() {
            RefKind::Requirement => {
                whole.push(it.clone());
                if let Some(key) = self.requirement(&it.key()?)?.release {
                    // A release's own rows tell of all its members.
                    let alone = self.release(&key)?.members.len() == 1;
                    if alone { whole } else { related }.push(Ref::new(RefKind::Release, key));
                }
            }
            RefKind::Release => {
                let members = self.release(&it.key()?)?.members;
                whole.push(it.clone());
                whole.extend(members.iter().map(|key| Ref::new(RefKind::Requirement, key)));
            }
            kind @ (RefKind::Job | RefKind::Run) => {
                let id =
                    if kind == RefKind::Run { self.get::<Run>(it.id()?)?.job.0 } else { it.id()? };
                let job: Job = self.get(id)?;
                related.push(Ref::new(RefKind::Job, id));
                related.extend(job.runs.iter().map(|run| Ref::new(RefKind::Run, run)));
                related.extend(Ref::of(&job.owner));
            }
            RefKind::Approval => {
                let approval: Approval = self.get(it.id()?)?;
                related.extend(Ref::of(&approval.owner));
                related.extend(evidence(&approval.subject));
            }
            RefKind::Artifact => drop(self.get::<Artifact>(it.id()?)?),
            RefKind::TestRun => {
                let run: TestRun = self.get(it.id()?)?;
                let bugs: Vec<Bug> = select(
                    self.0,
                    "release = ? AND test_run = ?",
                    (run.release.as_str(), run.id.0),
                )?;
                related.extend(run.report.map(|id| Ref::new(RefKind::Artifact, id)));
                related.extend(bugs.iter().map(|bug| Ref::new(RefKind::Bug, bug.id)));
            }
            RefKind::Bug => {
                related.push(Ref::new(RefKind::TestRun, self.get::<Bug>(it.id()?)?.test_run));
            }
        }
        Ok(())
    }

    /// What is out of scope is refused in the same words as what does not exist.
    pub fn check_within(&self, scope: &ChatScope, it: &Ref) -> Result<()> {
        let (table, name, _) = layout(it.kind());
        let named = format!("{name} = ? COLLATE NOCASE AND {name} = ?");
        let Query { conditions, values } =
            self.rows_within(scope, it.kind())?.text(&named, Some(it.name()));
        let sql = format!("SELECT 1 FROM {table} WHERE {conditions} TRUE");
        if self.0.prepare_cached(&sql)?.exists(params_from_iter(values))? {
            return Ok(());
        }
        Err(out_of_scope(scope, it))
    }

    /// For what tells of all the work of a requirement or a release, such as its diff.
    pub fn check_whole(&self, scope: &ChatScope, it: &Ref) -> Result<()> {
        self.check_within(scope, it)?;
        if self.is_whole(scope, it)? {
            return Ok(());
        }
        let message = format!("Only a part of {it} is in this message's scope.");
        Err(Error::new(Code::Forbidden, message).next("Ask the user to attach it."))
    }

    /// A release that has gained a member since tells of work that is outside the scope.
    pub fn is_whole(&self, scope: &ChatScope, it: &Ref) -> Result<bool> {
        let members = if it.kind() == RefKind::Release {
            self.release(&it.key()?)?.members
        } else {
            Vec::new()
        };
        let holds = |key| scope.holds_whole(&Ref::new(RefKind::Requirement, key));
        Ok(scope.holds_whole(it) && members.iter().all(holds))
    }

    /// Newest first. `T` is the type of `list.kind`.
    pub fn list_within<T: Row>(
        &self,
        scope: &ChatScope,
        list: &ListArgs,
        paging: Paging,
    ) -> Result<Page<T>> {
        list.of.iter().try_for_each(|it| self.check_within(scope, it))?;
        let states =
            "body ->> 'status', body ->> 'stage', body ->> '$.standing.health', body ->> 'kind'";
        self.rows_within(scope, list.kind)?
            .text(&format!("? IN ({})", layout(list.kind).2.join(", ")), list.of.as_ref())
            .text(&format!("? IN ({states})"), list.state.as_ref())
            .search("body ->> 'title'", &list.search)?
            .page(self, Order::NewestFirst, paging)
    }

    /// Newest first.
    pub fn events_within(
        &self,
        scope: &ChatScope,
        of: Option<&Ref>,
        paging: Paging,
    ) -> Result<Page<Event>> {
        // `job.failed` with the subject 3 is about `job:3`.
        let subject = "substr(body ->> 'type', 1, instr(body ->> 'type', '.') - 1) || ':' || (body ->> 'subject')";
        of.iter().try_for_each(|it| self.check_within(scope, it))?;
        // This decides nothing. It only lets the index leave out the events of other entities.
        let named = [&scope.attached, &scope.related].into_iter().flatten();
        let near = match of {
            Some(it) => Some(self.entities([it])?),
            None => (!scope.workspace).then(|| self.entities(named)).transpose()?,
        };
        self.within(scope, subject, &["entity"])?
            .value("entity IN (SELECT value FROM json_each(?))", near)
            .text(&format!("? IN (entity, {subject})"), of)
            .page(self, Order::NewestFirst, paging)
    }

    /// The entities that can have events about these things, as a JSON list.
    fn entities<'a>(&self, things: impl IntoIterator<Item = &'a Ref>) -> Result<String> {
        let mut all = Vec::new();
        for it in things {
            all.push(Some(it.to_string()));
            let (table, name, owners) = layout(it.kind());
            for owner in owners {
                let sql = format!("SELECT {owner} FROM {table} WHERE {name} = ? COLLATE NOCASE");
                all.extend(self.column::<Option<String>>(&sql, [it.name()])?);
            }
        }
        encode(&all)
    }

    /// The run that best explains why something stands as it does.
    pub fn run_to_diagnose(&self, scope: &ChatScope, it: &Ref) -> Result<Option<RunId>> {
        self.check_within(scope, it)?;
        let runs = || {
            let runs = self.rows_within(scope, RefKind::Run)?;
            Ok::<_, Error>(match it.kind() {
                RefKind::Run => runs.value("id = ?", Some(it.id()?)),
                RefKind::Job => runs.value("job = ?", Some(it.id()?)),
                _ => runs.text("owner = ?", Some(it)),
            })
        };
        let newest = Paging { limit: Some(1), ..Paging::default() };
        // A failure that a later attempt got past is not what stops it.
        let unmended =
            "status = 'failed' AND (SELECT status FROM jobs WHERE id = job) != 'succeeded'";
        for query in [runs()?.when(true, unmended), runs()?] {
            if let Some(run) = query.page::<Run>(self, Order::NewestFirst, newest)?.items.pop() {
                return Ok(Some(run.id));
            }
        }
        Ok(None)
    }
}

fn evidence(subject: &Subject) -> Vec<Ref> {
    let artifact = |id: &ArtifactId| Ref::new(RefKind::Artifact, id);
    match subject {
        Subject::ArtifactFinalization { latest, .. } => latest.ids().iter().map(artifact).collect(),
        Subject::ImplementationBlocker { blocker, .. } => vec![artifact(blocker)],
        Subject::TestCommandMissing { test_run, .. }
        | Subject::PublishConfirmation { test_run, .. } => {
            vec![Ref::new(RefKind::TestRun, test_run)]
        }
        _ => Vec::new(),
    }
}

fn out_of_scope(scope: &ChatScope, it: &Ref) -> Error {
    if scope.workspace {
        return Error::new(Code::NotFound, format!("There is no {it}."))
            .next("List what there is.");
    }
    Error::new(Code::NotFound, format!("There is no {it} in this message's scope."))
        .next("If it exists, the user can attach it, or choose the whole workspace.")
}
