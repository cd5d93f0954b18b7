//! Action cards. No kind of card answers an approval, waives a gate, publishes or discards work.

use crate::limits::{KIB, excerpt};
use crate::model::*;
use crate::rules::{JobCommand, ReleaseCommand, RequirementCommand, State, Submit, text};
use crate::{Code, Error, Result};

const CARDS: usize = 10;

/// The ordinary command that confirming a card sends.
pub enum Act {
    Job(JobId, JobCommand),
    Requirement(Key, RequirementCommand),
    Release(Key, ReleaseCommand),
    Submit(Box<Submit>),
    /// The card is only a link.
    Nothing,
}

pub fn act_of(it: &Proposal) -> Result<Act> {
    use {ProposalKind as Do, RefKind as On};
    let needs = |what: &str| Error::invalid(format!("`{}` needs {what}.", it.kind));
    if it.kind == Do::Submit {
        let repos = it.repos.clone().filter(|repos| !repos.is_empty() && it.target.is_none());
        return Ok(Act::Submit(Box::new(Submit {
            title: text::title(it.title.as_deref().unwrap_or_default())?,
            description: it
                .description
                .as_deref()
                .map(|it| text::optional("description", it))
                .transpose()?,
            repos: repos.ok_or_else(|| needs("`repos`, and no `target`"))?,
            ship: true,
            ..Submit::default()
        })));
    }
    let target = it.target.as_ref().ok_or_else(|| needs("a `target`"))?;
    let job = |command| Ok(Act::Job(JobId(target.id()?), command));
    let requirement = |command| Ok(Act::Requirement(target.key()?, command));
    let release = |command| Ok(Act::Release(target.key()?, command));
    match (it.kind, target.kind()) {
        (Do::Open, _) => Ok(Act::Nothing),
        (Do::Retry, On::Job) => job(JobCommand::Retry),
        (Do::Cancel, On::Job) => job(JobCommand::Cancel { reason: "Confirmed in a chat".into() }),
        (Do::Unblock, On::Requirement) => {
            requirement(RequirementCommand::Unblock(Default::default()))
        }
        (Do::Accept, On::Requirement) => {
            requirement(RequirementCommand::Accept(Default::default()))
        }
        (Do::Pause, On::Requirement) => requirement(RequirementCommand::Pause),
        (Do::Resume, On::Requirement) => requirement(RequirementCommand::Resume),
        (Do::Assign, On::Requirement) => {
            let assigned = assignment(it).ok_or_else(|| needs("an `agent` and a `role`"))?;
            requirement(RequirementCommand::Assign(assigned))
        }
        (Do::Unblock, On::Release) => release(ReleaseCommand::Unblock(Default::default())),
        (Do::Integrate, On::Release) => release(ReleaseCommand::Integrate(Rebuild::Clean)),
        (kind, on) => Err(Error::invalid(format!("There is no `{kind}` for a {on}.")).next(
            "`retry` and `cancel` take a job. For anything else, `open` leads the user there.",
        )),
    }
}

fn assignment(it: &Proposal) -> Option<Assigned> {
    let mut assigned = Assigned::default();
    *match it.role? {
        Role::Analysis => &mut assigned.analysis_agent,
        Role::Coding => &mut assigned.coding_agent,
        Role::Review => &mut assigned.review_agent,
        Role::Testing => &mut assigned.testing_agent,
        Role::Coordinator => return None,
    } = Some(it.agent.clone()?);
    Some(assigned)
}

/// Its target is known to be in the message's scope.
pub(super) fn propose(state: &mut State, id: JobId, run: RunId, mut it: Proposal) -> Result<()> {
    let job = state.ledger.job(id)?.clone();
    if job.active_run() != Some(run) {
        return Err(Error::new(Code::WrongState, format!("Message {id} is over.")));
    }
    match act_of(&it)? {
        Act::Submit(submit) => {
            (it.title, it.description) = (Some(submit.title), submit.description)
        }
        _ => (it.title, it.description, it.repos) = (None, None, None),
    }
    it.why = it.why.map(|why| text::one_line(&excerpt(&why, KIB)));
    let (cards, words) = (&mut state.talk.message_mut(id)?.cards, it.words());
    // A second attempt at the message proposes the same things again.
    if cards.iter().any(|card| card.proposal.words() == words) {
        return Ok(());
    }
    if cards.len() == CARDS {
        return Err(Error::new(Code::TooLarge, format!("A reply has {CARDS} cards at most.")));
    }
    cards.push(Card { proposal: it, status: CardStatus::Proposed, result: None });
    state.ledger.record_about(&job.owner, "card.proposed", id.0, format!("Proposed: {words}"));
    Ok(())
}

pub(super) fn settle(
    state: &mut State,
    id: JobId,
    number: u32,
    status: CardStatus,
    result: Option<Ref>,
) -> Result<()> {
    let message = state.talk.message_mut(id)?;
    // An act that raced with a dismissal has happened all the same, and the card says so.
    let overtaken =
        status == CardStatus::Done && message.card(number)?.status == CardStatus::Dismissed;
    if !overtaken {
        message.open_card(number)?;
    }
    let card = &mut message.cards[number as usize - 1];
    (card.status, card.result) = (status, result);
    let (name, words) =
        (format!("card.{status}"), format!("{status:?}: {}", card.proposal.words()));
    state.ledger.record_about(&message.chat.owner(), &name, id.0, words);
    Ok(())
}

impl ChatMessage {
    /// Cards count from 1.
    pub fn card(&self, number: u32) -> Result<&Card> {
        number.checked_sub(1).and_then(|it| self.cards.get(it as usize)).ok_or_else(|| {
            Error::new(Code::NotFound, format!("Message {} has no card {number}.", self.id))
                .next(self.chat.owner().command("show"))
        })
    }

    pub fn open_card(&self, number: u32) -> Result<&Card> {
        match self.card(number)? {
            card if card.status == CardStatus::Proposed => Ok(card),
            Card { status, .. } => {
                let message = format!("Card {}.{number} is already {status}.", self.id);
                let error = Error::new(Code::AlreadyAnswered, message).state(status);
                Err(error.next(self.chat.owner().command("show")))
            }
        }
    }
}
