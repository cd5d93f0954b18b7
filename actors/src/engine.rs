//! The handles that front ends hold. Writes go through them, and reads go straight to the store.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use ractor::{Actor, ActorRef};
use serde_json::Value;
use workspace_core::faults::Faults;
use workspace_core::model::*;
use workspace_core::rules::settings::SettingsChange;
use workspace_core::rules::*;
use workspace_core::store::{Change, Store};
use workspace_core::upkeep::gc::Sweep;
use workspace_core::{Code, Error, Machine, Result, work};

use crate::root::Root;
use crate::tree::Tree;
use crate::{AgentsHandle, ChatsHandle, ReposHandle, operation, watch};

/// A running supervision tree. Cheap to clone.
#[derive(Clone)]
pub struct Engine {
    pub(crate) tree: Arc<Tree>,
    root: ActorRef<Change>,
}

#[derive(Clone, Default)]
pub struct Options {
    pub faults: Faults,
    /// Jobs only queue, until [`Engine::begin_dispatch`].
    pub no_dispatch: bool,
}

impl Engine {
    /// Opens the home's database, and goes on with whatever was unfinished.
    /// The caller must hold the home's lock.
    pub async fn start(machine: Machine, Options { faults, no_dispatch }: Options) -> Result<Self> {
        let (path, hook) = (machine.home.database(), faults.clone());
        let opening = tokio::task::spawn_blocking(move || Store::open(&path, hook));
        workspace_core::process::end_strays(machine.home.root().into()).await;
        if let Err(error) = workspace_core::git::clear_locks(machine.home.mirrors()).await {
            tracing::warn!(%error, "could not clear a stale git lock");
        }
        let (store, mut changes) = opening.await??;
        let tree = Arc::new(Tree::new(machine, store, faults));
        tree.dispatch.store(!no_dispatch, Ordering::SeqCst);
        let (root, _) = Actor::spawn(None, Root, tree.clone()).await.map_err(Error::internal)?;
        let listener = root.clone();
        tokio::spawn(async move {
            while let Some(change) = changes.recv().await
                && listener.cast(change).is_ok()
            {}
        });
        Ok(Self { tree, root })
    }

    /// Ends every run, keeping its session. The next start resumes them.
    pub async fn stop(&self) {
        let _ = self.root.stop_and_wait(None, None).await;
    }

    /// Removes what is no longer needed, or only says what that is.
    pub async fn collect(&self, dry_run: bool) -> Result<Sweep> {
        crate::upkeep::collect(self.tree.clone(), dry_run).await
    }

    pub fn dispatches(&self) -> bool {
        self.tree.dispatch.load(Ordering::SeqCst)
    }

    pub fn begin_dispatch(&self) {
        if !self.tree.dispatch.swap(true, Ordering::SeqCst) {
            // To a pool this is a change of its capacity.
            let _ = self.root.cast(Change::Settings);
        }
    }

    pub fn store(&self) -> &Store {
        &self.tree.store
    }

    pub fn machine(&self) -> &Machine {
        &self.tree.machine
    }

    pub fn requirement(&self, key: Key) -> RequirementHandle {
        RequirementHandle { tree: self.tree.clone(), owner: Owner::Requirement(key) }
    }

    pub fn release(&self, key: Key) -> ReleaseHandle {
        ReleaseHandle { tree: self.tree.clone(), owner: Owner::Release(key) }
    }

    pub fn chats(&self) -> ChatsHandle {
        ChatsHandle(self.clone())
    }

    pub fn repos(&self) -> ReposHandle {
        ReposHandle(self.tree.clone())
    }

    pub fn agents(&self) -> AgentsHandle {
        AgentsHandle(self.tree.clone())
    }

    /// For agents, pools and policies. Repos have a mirror too, so they go through [`Self::repos`].
    pub async fn configure(&self, change: SettingsChange, origin: Origin) -> Result<()> {
        self.tree.store.configure(change, origin).await
    }

    pub async fn submit(&self, submit: Submit, origin: Origin) -> Result<Receipt> {
        if submit.accept.is_some() {
            self.agents().detect_if_none(submit.repos.first()).await?;
        }
        let (key, title) = (submit.key.clone(), submit.title.clone());
        let command = Command::Requirement(RequirementCommand::Submit(submit.into()));
        self.create(Owner::Requirement, key, &title, command, origin).await
    }

    pub async fn create_release(&self, create: CreateRelease, origin: Origin) -> Result<Receipt> {
        let (key, title) = (create.key.clone(), create.title.clone());
        let command = Command::Release(ReleaseCommand::Create(create));
        self.create(Owner::Release, key, &title, command, origin).await
    }

    async fn create(
        &self,
        owner: fn(Key) -> Owner,
        key: Option<Key>,
        title: &str,
        command: Command,
        origin: Origin,
    ) -> Result<Receipt> {
        let origin = Origin { revision: None, ..origin };
        let mut next = key.clone().unwrap_or_else(|| Key::from_title(title));
        loop {
            match self.tree.send(&owner(next), command.clone(), origin.clone()).await {
                Err(error) if error.code == Code::Duplicate && key.is_none() => {
                    let wanted = owner(Key::from_title(title));
                    next = self.store().read(move |it| it.free_key(&wanted)).await?;
                }
                result => return result,
            }
        }
    }

    pub async fn answer(&self, id: ApprovalId, response: Value, origin: Origin) -> Result<Receipt> {
        let approval: Approval = self.store().get(id.0).await?;
        self.tree.send(&approval.owner, Command::Answer(id, response), origin).await
    }

    pub async fn send_to_job(
        &self,
        id: JobId,
        command: JobCommand,
        origin: Origin,
    ) -> Result<Receipt> {
        let job: Job = self.store().get(id.0).await?;
        self.tree.send(&job.owner, Command::Job(id, command), origin).await
    }

    /// The receipt names the new version.
    pub async fn revise(&self, id: ArtifactId, content: String, origin: Origin) -> Result<Receipt> {
        let artifact: Artifact = self.store().get(id.0).await?;
        let Owner::Requirement(key) = artifact.owner else {
            let message = format!("Artifact {id} is not a design, so it is read-only.");
            return Err(Error::invalid(message));
        };
        let revise = RequirementCommand::Revise { artifact: id, content };
        self.requirement(key).send(revise, origin).await
    }

    pub async fn dismiss_bug(&self, id: BugId, reason: String, origin: Origin) -> Result<Receipt> {
        let release = self.store().read(move |it| {
            // A bug follows its requirement into another release.
            let bug: Bug = it.get(id.0)?;
            Ok(it.requirement(&bug.requirement)?.release.unwrap_or(bug.release))
        });
        self.release(release.await?)
            .send(ReleaseCommand::DismissBug { bug: id, reason }, origin)
            .await
    }
}

pub struct RequirementHandle {
    tree: Arc<Tree>,
    owner: Owner,
}

impl RequirementHandle {
    pub async fn send(&self, command: RequirementCommand, origin: Origin) -> Result<Receipt> {
        if matches!(command, RequirementCommand::Accept(_)) {
            let key = self.owner.key().clone();
            let requirement = self.tree.store.read(move |it| it.requirement(&key)).await?;
            AgentsHandle(self.tree.clone())
                .detect_if_none(requirement.repos.first().map(|it| &it.repo))
                .await?;
        }
        self.tree.send(&self.owner, Command::Requirement(command), origin).await
    }
}

pub struct ReleaseHandle {
    tree: Arc<Tree>,
    owner: Owner,
}

impl ReleaseHandle {
    pub async fn send(&self, command: ReleaseCommand, origin: Origin) -> Result<Receipt> {
        self.tree.send(&self.owner, Command::Release(command), origin).await
    }

    /// Fetches, and makes the release stale if git no longer matches what was integrated.
    pub async fn refresh(&self) -> Result<()> {
        watch::look(&self.tree, &self.owner).await
    }

    /// Fetches, and compares what the targets hold with what was tested.
    pub async fn verify(&self) -> Result<work::Verification> {
        let scope = operation::scope(&self.tree, &self.owner).await?;
        work::verification(&operation::context(&self.tree, None), &scope).await
    }

    /// What a forced integration would discard.
    pub async fn losses(&self) -> Result<Vec<String>> {
        let scope = operation::scope(&self.tree, &self.owner).await?;
        work::losses(&operation::context(&self.tree, None), &scope).await
    }
}
