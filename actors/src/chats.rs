//! The handle for chats, and the two things about a turn that die with its run: the capability
//! that its tools show, and the reply as it is being written.

use dashmap::DashMap;
use tokio::sync::watch;
use workspace_core::model::*;
use workspace_core::rules::chat::*;
use workspace_core::rules::{Command, Idempotency, Origin};
use workspace_core::{Code, Error, Result};

use crate::Engine;
use crate::tree::Tree;

pub struct ChatsHandle(pub(crate) Engine);

#[derive(Default)]
pub(crate) struct Turns {
    pub capabilities: DashMap<String, (JobId, RunId)>,
    pub drafts: DashMap<JobId, String>,
    pub drafted: watch::Sender<()>,
}

impl ChatsHandle {
    pub async fn create(&self, new: NewChat, origin: Origin) -> Result<ChatId> {
        let scope = self.scope(new.about.iter().cloned().collect(), false).await?;
        if matches!(new.intent, Some(Intent::Diagnose | Intent::Repair)) {
            self.0.agents().detect_if_none(None).await?;
        }
        let command = Command::Chat(ChatCommand::Create(new, scope));
        let origin = Origin { revision: None, ..origin };
        loop {
            let id = self.0.store().read(|it| it.next_chat()).await?;
            match self.0.tree.send(&id.owner(), command.clone(), origin.clone()).await {
                // Another caller was first to that number.
                Err(error) if error.code == Code::Duplicate => {}
                // A repeated request gets the chat of the first.
                receipt => return Ok(receipt?.owner.chat().unwrap_or(id)),
            }
        }
    }

    pub async fn update(&self, id: ChatId, fields: ChatFields, origin: Origin) -> Result<()> {
        self.0.store().get::<Chat>(id.0).await?;
        self.0.tree.send(&id.owner(), Command::Chat(ChatCommand::Update(fields)), origin).await?;
        Ok(())
    }

    pub async fn send(&self, id: ChatId, message: NewMessage, origin: Origin) -> Result<JobId> {
        self.0.store().get::<Chat>(id.0).await?;
        let scope = self.scope(message.context, message.workspace).await?;
        self.0.agents().detect_if_none(None).await?;
        let command = Command::Chat(ChatCommand::Send(message.text, scope));
        let receipt = self.0.tree.send(&id.owner(), command, origin).await?;
        receipt.job.ok_or_else(|| Error::internal("a message without a job"))
    }

    /// Sends the card's command as the person's own. However often it is confirmed, and wherever a
    /// crash falls, the command is applied once.
    pub async fn confirm(&self, id: JobId, card: u32, origin: Origin) -> Result<()> {
        if self.0.store().is_replay(origin.idempotency.clone()).await? {
            return Ok(());
        }
        let message = self.0.store().get::<ChatMessage>(id.0).await?;
        let proposal = &message.open_card(card)?.proposal;
        let key = format!("card {id}.{card}");
        let idempotency = Some(Idempotency { fingerprint: key.clone(), key });
        let (engine, once) = (&self.0, Origin { revision: None, idempotency, ..origin.clone() });
        let mut result = proposal.target.clone();
        match act_of(proposal)? {
            Act::Job(job, command) => drop(engine.send_to_job(job, command, once).await?),
            Act::Requirement(key, command) => {
                drop(engine.requirement(key).send(command, once).await?)
            }
            Act::Release(key, command) => drop(engine.release(key).send(command, once).await?),
            Act::Submit(submit) => result = Ref::of(&engine.submit(*submit, once).await?.owner),
            Act::Nothing => {}
        }
        let done = ChatCommand::Settle { message: id, card, status: CardStatus::Done, result };
        self.settle(&message, done, origin).await
    }

    pub async fn dismiss(&self, id: JobId, card: u32, origin: Origin) -> Result<()> {
        let status = CardStatus::Dismissed;
        let dismissed = ChatCommand::Settle { message: id, card, status, result: None };
        self.settle(&self.0.store().get::<ChatMessage>(id.0).await?, dismissed, origin).await
    }

    /// The scope that a capability opens, for as long as its run lasts.
    pub async fn admit(&self, capability: &str) -> Result<ChatScope> {
        Ok(self.holder(capability).await?.0.scope)
    }

    pub async fn propose(&self, capability: &str, proposal: Proposal) -> Result<()> {
        let (message, run) = self.holder(capability).await?;
        propose(&self.0.tree, &message, run, proposal).await
    }

    /// The reply to a message as far as it is written, redacted.
    pub fn draft(&self, message: JobId) -> Option<String> {
        self.0.tree.turns.drafts.get(&message).map(|it| it.clone())
    }

    pub fn watch_drafts(&self) -> watch::Receiver<()> {
        self.0.tree.turns.drafted.subscribe()
    }

    async fn holder(&self, capability: &str) -> Result<(ChatMessage, RunId)> {
        let over = || {
            Error::new(Code::Unauthorized, "This capability is not that of a running message.")
                .next("Each message gets its own.")
        };
        let (id, run) = *self.0.tree.turns.capabilities.get(capability).ok_or_else(over)?;
        // It ends with the commit of a cancel, and not only once the agent has been stopped.
        let job: Job = self.0.store().get(id.0).await?;
        job.active_run().filter(|it| *it == run).ok_or_else(over)?;
        Ok((self.0.store().get::<ChatMessage>(id.0).await?, run))
    }

    async fn settle(&self, message: &ChatMessage, how: ChatCommand, origin: Origin) -> Result<()> {
        let origin = Origin { revision: None, ..origin };
        self.0.tree.send(&message.chat.owner(), Command::Chat(how), origin).await.map(drop)
    }

    async fn scope(&self, attached: Vec<Ref>, workspace: bool) -> Result<ChatScope> {
        self.0.store().read(move |it| it.scope_of(&attached, workspace)).await
    }
}

pub(crate) async fn propose(
    tree: &Tree,
    message: &ChatMessage,
    run: RunId,
    proposal: Proposal,
) -> Result<()> {
    if let Some(target) = proposal.target.clone() {
        let scope = message.scope.clone();
        tree.store.read(move |it| it.check_within(&scope, &target)).await?;
    }
    let command = ChatCommand::Propose { message: message.id, run, proposal: proposal.into() };
    tree.report(&message.chat.owner(), Command::Chat(command)).await.map(drop)
}
