//! Plays a person who does what the product offers, and one who does anything at all.

use std::sync::Arc;

use serde_json::{Value, json};

use super::world::{Dice, World, tip};
use crate::model::*;
use crate::rules::release::{self, ReleaseAction};
use crate::rules::requirement::{self, RequirementAction};
use crate::rules::*;

const MOST_REQUIREMENTS: usize = 4;

impl World {
    /// Takes one step towards publishing everything, and says whether there was one to take.
    pub fn cooperate(&mut self, dice: &mut Dice) -> bool {
        if self.requirements.is_empty() {
            return self.submit(dice);
        }
        if self.work(dice, 0) {
            return true;
        }
        if self.bring_news() {
            return true;
        }
        if let Some(approval) = dice.pick(self.ledger.approvals.clone()) {
            let response = match approval.subject {
                Subject::TestCommandMissing { .. } => {
                    json!({"action": "provide", "command": "make"})
                }
                _ => approval.subject.example(),
            };
            assert!(self.answer(&approval, response), "{}", self.story());
            return true;
        }
        let requirements = self.requirements.iter().filter_map(|it| self.next_for_requirement(it));
        let releases =
            self.releases.iter().filter_map(|it| Some((it.owner(), self.next_for_release(it)?)));
        if let Some((owner, command)) = requirements.chain(releases).next() {
            self.send(&owner, command).unwrap_or_else(|error| panic!("{error}\n{}", self.story()));
            return true;
        }
        if self.has_open_request() {
            // Maintainers take their time.
            if dice.below(4) == 0 {
                self.settle_request(RequestState::Merged, dice);
            }
            return true;
        }
        // The store tells a waiting release when the queue moves.
        let waiting =
            self.releases.iter().filter(|it| it.queue == QueuePlace::Waiting).map(Release::owner);
        dice.pick(waiting).is_some_and(|owner| self.send(&owner, Command::Advance).is_ok())
    }

    fn next_for_requirement(&self, it: &Requirement) -> Option<(Owner, Command)> {
        use RequirementAction as A;
        let actions = requirement::actions(it);
        let command = match actions.first()? {
            A::Accept => RequirementCommand::Accept(Assigned::default()),
            _ if it.block.as_ref().is_some_and(|it| it.reason == BlockReason::Prerequisite) => {
                RequirementCommand::Update(Update { after: Some(Vec::new()), ..Default::default() })
            }
            A::Unblock => RequirementCommand::Unblock(Unblock::default()),
            A::Resume => RequirementCommand::Resume,
            _ if actions.contains(&A::Finish) => RequirementCommand::Finish { message: None },
            // The store tells a waiting requirement when another is over.
            _ if it.waiting_for.iter().any(|key| self.requirement(key).is_closed()) => {
                return Some((it.owner(), Command::Advance));
            }
            _ if !it.waiting_for.is_empty() => return None,
            A::Develop => RequirementCommand::Develop(Develop::default()),
            A::AddToRelease => return Some(self.new_release(vec![it.key.clone()], true)),
            _ => return None,
        };
        Some((it.owner(), Command::Requirement(command)))
    }

    fn next_for_release(&self, it: &Release) -> Option<Command> {
        use ReleaseAction as A;
        let actions = release::actions(it);
        let partly = it.block.as_ref().is_some_and(|it| it.reason == BlockReason::PartlyPublished);
        Some(Command::Release(
            match actions.first().filter(|_| it.queue != QueuePlace::Waiting)? {
                _ if it.awaits_merge() => return None,
                _ if partly && actions.contains(&A::Cancel) => {
                    ReleaseCommand::Cancel { reason: "stuck".into() }
                }
                _ if partly && actions.contains(&A::Reconcile) => ReleaseCommand::Reconcile,
                A::Unblock => ReleaseCommand::Unblock(Unblock::default()),
                A::Publish => ReleaseCommand::Publish(Publish::default()),
                A::Test => ReleaseCommand::Test(RunTests::default()),
                A::Integrate => ReleaseCommand::Integrate(Rebuild::Clean),
                _ => return None,
            },
        ))
    }

    fn new_release(&self, requirements: Vec<Key>, autopilot: bool) -> (Owner, Command) {
        let key = format!("release{}", self.releases.len()).parse().unwrap();
        let create = CreateRelease {
            title: "R".into(),
            requirements,
            autopilot: Some(autopilot),
            ..Default::default()
        };
        (Owner::Release(key), Command::Release(ReleaseCommand::Create(create)))
    }

    fn submit(&mut self, dice: &mut Dice) -> bool {
        let repos =
            [&["api"][..], &["web"], &["api", "web"], &["web", "api"]][dice.below(4) as usize];
        let submit = Submit {
            title: "Change".into(),
            repos: repos.iter().map(|it| it.parse().unwrap()).collect(),
            ship: dice.flip(),
            quick: dice.below(4) == 0,
            autopilot: Some(dice.below(4) > 0),
            ..Default::default()
        };
        let owner = Owner::Requirement(format!("req{}", self.requirements.len()).parse().unwrap());
        self.send(&owner, Command::Requirement(RequirementCommand::Submit(submit.into()))).is_ok()
    }

    fn answer(&mut self, approval: &Approval, response: Value) -> bool {
        let untested = |world: &mut Self| {
            for run in &world.ledger.test_runs {
                let waived = run.repos.iter().filter(|it| it.untested.is_some());
                world
                    .seen
                    .tested
                    .extend(waived.map(|it| (run.id, it.integration.release.tree.clone())));
            }
        };
        if self.send(&approval.owner, Command::Answer(approval.id, response.clone())).is_err() {
            return false;
        }
        match approval.subject {
            Subject::ArtifactFinalization { .. }
                if response.get("technical_design_id").is_some() =>
            {
                self.seen.finals_chosen.insert(approval.owner.key().clone());
            }
            Subject::PublishConfirmation { test_run } if response["confirm"] == json!(true) => {
                untested(self);
                self.seen.confirmed.insert(test_run);
            }
            _ => {}
        }
        true
    }

    /// Most of what this sends is refused, which is part of the test.
    pub fn meddle(&mut self, dice: &mut Dice) {
        let requirement = dice.pick(self.requirements.iter().filter(|it| !it.is_closed()).cloned());
        let release = dice.pick(self.releases.iter().filter(|it| !it.is_closed()).cloned());
        match (dice.below(12), requirement, release) {
            (0..=2, Some(it), _) => self.meddle_with_requirement(&it, dice),
            (3..=6, _, Some(it)) => self.meddle_with_release(&it, dice),
            (7, Some(it), _) if dice.flip() => self.edit(&it.key),
            (7, ..) => {
                let repo = dice.pick(self.targets.keys().cloned()).unwrap();
                self.targets.insert(repo, tip(dice.0).commit);
            }
            (8, ..) => {
                if let Some(job) = dice.pick(self.ledger.jobs.clone()) {
                    let command = if dice.flip() {
                        JobCommand::Retry
                    } else {
                        JobCommand::Cancel { reason: "no".into() }
                    };
                    let _ = self.send(&job.owner, Command::Job(job.id, command));
                }
            }
            (10 | 11, ..) if self.has_open_request() => {
                let state = dice.pick([RequestState::Merged, RequestState::Closed]).unwrap();
                self.settle_request(state, dice);
            }
            (9 | 10, ..) if !self.ledger.approvals.is_empty() => {
                let approval = dice.pick(self.ledger.approvals.clone()).unwrap();
                let response = self.odd_response(&approval, dice);
                self.answer(&approval, response);
            }
            _ if self.requirements.len() < MOST_REQUIREMENTS => drop(self.submit(dice)),
            _ => {}
        }
    }

    fn odd_response(&self, approval: &Approval, dice: &mut Dice) -> Value {
        let design =
            self.ledger.artifacts.iter().rfind(|it| it.owner == approval.owner).map(|it| it.id);
        let responses = match approval.subject.kind() {
            ApprovalKind::PublishConfirmation => vec![
                json!({"confirm": "true"}),
                json!({"confirm": false}),
                json!({"confirm": false, "request_changes": "More."}),
                json!({"confirm": true, "request_changes": "More."}),
            ],
            ApprovalKind::ArtifactFinalization => {
                vec![json!({"request_changes": "More."}), json!({})]
            }
            ApprovalKind::ImplementationBlocker => {
                vec![
                    json!({"action": "block"}),
                    json!({"action": "replan", "technical_design_id": design}),
                ]
            }
            ApprovalKind::TestCommandMissing => {
                vec![json!({"action": "block"}), json!({"action": "waive", "reason": "None."})]
            }
            ApprovalKind::RequirementClarification => {
                vec![json!({"message": "This.", "repos": ["web"]})]
            }
            ApprovalKind::ProviderPermission => vec![json!({"decision": "deny"})],
        };
        dice.pick(responses).unwrap()
    }

    fn unblock(
        &mut self,
        owner: Owner,
        waiver_counts: bool,
        dice: &mut Dice,
        wrap: fn(Unblock) -> Command,
    ) {
        let waive = dice.flip().then(|| "Fine.".to_owned());
        let vouches = waive.is_some() && waiver_counts;
        if self.send(&owner, wrap(Unblock { rounds: None, waive })).is_ok() && vouches {
            self.vouch(&owner);
        }
    }

    fn meddle_with_requirement(&mut self, it: &Requirement, dice: &mut Dice) {
        use RequirementCommand::*;
        let step = dice.pick(it.steps().iter().map(|step| step.plan.id.clone()));
        let command = match dice.below(30) {
            0 => Cancel { reason: "no".into() },
            1 | 2 => Pause,
            3..=5 => Resume,
            6..=8 => Reopen,
            9 | 10 => Finish { message: None },
            11 => Develop(Default::default()),
            20 => Develop(crate::rules::Develop { step: step.clone(), plan_only: true }),
            21 => WaiveStep(crate::rules::WaiveStep {
                step: step.unwrap_or_default(),
                reason: "Not needed.".into(),
            }),
            22 => Change { text: "Otherwise.".into() },
            23..=25 => Update(crate::rules::Update {
                after: dice.pick(self.requirements.iter().map(|it| vec![it.key.clone()])),
                ..Default::default()
            }),
            12 => PrepareWorkspace,
            13 => Accept(Assigned::default()),
            14 => AddRepo(crate::rules::AddRepo { repo: "web".parse().unwrap(), target: None }),
            15 => Update(crate::rules::Update {
                priority: Some(1 + dice.below(3) as u32),
                ..Default::default()
            }),
            18 | 19 => Comment(Comments { message: Some("More.".into()), comments: Vec::new() }),
            16 | 17 if it.design.latest.is_some() => Revise {
                artifact: it.design.latest.unwrap().technical_design_id,
                content: "Mine.".into(),
            },
            _ => {
                let is_final = it.cycle().is_some() && it.steps_left() == 0;
                return self
                    .unblock(it.owner(), is_final, dice, |how| Command::Requirement(Unblock(how)));
            }
        };
        let _ = self.send(&it.owner(), Command::Requirement(command));
    }

    fn meddle_with_release(&mut self, it: &Release, dice: &mut Dice) {
        use ReleaseCommand::*;
        let other = dice.pick(self.requirements.iter().map(|it| it.key.clone())).unwrap();
        let command = match dice.below(18) {
            0 => Cancel { reason: "no".into() },
            1 | 2 => AddRequirement(other),
            3 => RemoveRequirement(other),
            4 => Fold,
            5 => Integrate(dice.pick([Rebuild::Clean, Rebuild::Force, Rebuild::Continue]).unwrap()),
            6 => Test(RunTests {
                command: dice.flip().then(|| "make all".into()),
                ..Default::default()
            }),
            7..=9 => Publish(crate::rules::Publish {
                tested: dice.below(4) == 0,
                dry_run: dice.flip(),
                message: None,
            }),
            10 => Reconcile,
            11 | 12 => DismissBug { bug: BugId(self.ledger.last.bug), reason: "Wrong.".into() },
            13 => Observed {
                revision: it.standing.revision,
                drifts: self.drifts(&it.key).unwrap_or_default(),
            },
            14 => {
                // The release hears of it only later, and a "yes" may come first.
                Arc::make_mut(&mut self.ledger.settings).repos[0].test =
                    Some(format!("make {}", dice.below(9)));
                return;
            }
            15 => {
                let (owner, create) = self.new_release(vec![other], dice.flip());
                return drop(self.send(&owner, create));
            }
            _ => return self.unblock(it.owner(), true, dice, |how| Command::Release(Unblock(how))),
        };
        let _ = self.send(&it.owner(), Command::Release(command));
    }
}
