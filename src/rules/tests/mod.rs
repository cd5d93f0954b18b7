//! Drives the rules with random commands, agents and git, and checks the product's promise.

mod engine;
mod forge;
mod people;
mod world;

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::model::*;
use crate::rules::release::{self, ReleaseAction};
use crate::rules::requirement::{self, RequirementAction};
use world::{Dice, World};

/// Every push and pull request is checked against what people, reviews and tests really saw: see
/// `World::check_promise`.
#[test]
fn nothing_unapproved_is_published_and_no_state_is_a_dead_end() {
    let config = Config {
        cases: 400,
        rng_seed: RngSeed::Fixed(2027),
        failure_persistence: None,
        ..Config::default()
    };
    let (pushes, requests) = (Cell::new(0), RefCell::new(BTreeSet::new()));
    let moves = prop::collection::vec(any::<u64>(), 0..400);
    let result = TestRunner::new(config).run(
        &(5..60u64, 0..3usize, moves),
        |(mischief, by_request, moves)| {
            let mut world = World::new(by_request);
            for roll in moves {
                let dice = &mut Dice(roll);
                match dice.below(100) {
                    n if n >= mischief => drop(world.cooperate(dice)),
                    n if n % 2 == 0 => world.meddle(dice),
                    _ => world.misbehave(dice),
                }
                check_ways_on(&world);
            }
            pushes.set(pushes.get() + world.pushes);
            requests.borrow_mut().append(&mut world.seen.requests);

            // From wherever that led, the allowed actions alone must see everything through.
            let finished = (0..1000).any(|roll| !world.cooperate(&mut Dice(roll)));
            assert!(finished, "it never comes to an end:\n{}", world.story());
            assert!(
                world.requirements.iter().all(Requirement::is_closed),
                "a dead end:\n{}",
                world.story()
            );
            Ok(())
        },
    );
    result.unwrap();
    assert_eq!(requests.borrow().len(), 4, "not every state of a pull request came up");
    assert!(pushes.get() > 500, "only {} pushes were made amid mischief", pushes.get());
}

fn check_ways_on(world: &World) {
    let moving = |it: &Standing| {
        matches!(it.health, Health::Queued | Health::Running | Health::WaitingUserInput)
    };
    for it in world.requirements.iter().filter(|it| !it.is_closed()) {
        use RequirementAction::*;
        let way_on = [Accept, Unblock, Resume, Develop, Finish, AddToRelease];
        let allowed = way_on.iter().any(|action| requirement::actions(it).contains(action));
        // A cancelled prerequisite is dropped with an update.
        let allows_update =
            !it.waiting_for.is_empty() && requirement::actions(it).contains(&Update);
        let in_release = it.status == RequirementStatus::Ready && it.release.is_some();
        assert!(
            moving(&it.standing) || allowed || in_release || it.block.is_some() && allows_update,
            "{} is stuck:\n{}",
            it.key,
            world.story()
        );
        assert!(it.block.as_ref().is_none_or(|block| !block.next.is_empty()));
    }
    for it in world.releases.iter().filter(|it| !it.is_closed()) {
        let allowed = release::actions(it).iter().any(|action| *action != ReleaseAction::Cancel);
        assert!(moving(&it.standing) || allowed, "{} is stuck:\n{}", it.key, world.story());
        let is_head = |it: &Release| it.queue == QueuePlace::Head;
        let heads = world.releases.iter().filter(|it| is_head(it));
        let heads = heads.filter(|other| release::share_a_target(it, other)).count();
        assert!(!is_head(it) || heads == 1, "two heads:\n{}", world.story());
    }
}
