//! Holds the reads that every page and transition makes to their indexes.

use jiff::Timestamp;
use rusqlite::Connection;
use rusqlite::trace::{TraceEvent, TraceEventCodes};

use super::*;
use crate::model::*;
use crate::rules::{Command, Origin, Request, RequirementCommand, Submit};

/// Tables that grow with use. The others hold settings.
const GROWING: &str = "requirements releases jobs runs run_events approvals operations artifacts \
    test_runs bugs events release_members requirement_repos";

fn with_one_requirement(folder: &Path) -> (Connection, Request) {
    let connection = open::writer(&folder.join("db")).unwrap();
    let (key, now): (Key, _) = ("pay".parse().unwrap(), Timestamp::now());
    let it = Requirement::new(RequirementId(1), key, "Pay".into(), Mode::AiNative, now);
    rows::put(&connection, &Requirement { ship: true, ..it.clone() }).unwrap();
    let command = Command::Requirement(RequirementCommand::Submit(Box::<Submit>::default()));
    (connection, Request { owner: it.owner(), command, origin: Origin::default() })
}

/// The steps of the plans of all that `read` ran, each with its statement.
fn plans(
    connection: &mut Connection,
    read: impl FnOnce(&Connection) -> Result<()>,
) -> Vec<(String, String)> {
    let (send, ran) = std::sync::mpsc::channel();
    let note = move |event: TraceEvent| {
        if let TraceEvent::Stmt(statement, _) = event {
            send.send(statement.sql().into_owned()).ok();
        }
    };
    connection.trace_v2(TraceEventCodes::SQLITE_TRACE_STMT, Some(note)).unwrap();
    read(connection).unwrap();
    let ran: Vec<_> = ran.try_iter().collect();
    let steps = |sql: String| {
        let mut plan = connection.prepare(&format!("EXPLAIN QUERY PLAN {sql}")).unwrap();
        // With no values bound, as when it was compiled.
        let steps = plan.raw_query().mapped(|row| Ok((row.get(3)?, sql.clone())));
        steps.map(Result::unwrap).collect::<Vec<_>>()
    };
    ran.into_iter().flat_map(steps).collect()
}

#[test]
fn no_hot_read_scans_a_table_that_grows() {
    let folder = tempfile::tempdir().unwrap();
    let (mut connection, request) = with_one_requirement(folder.path());
    let page = Paging::default();
    let of = OwnerFilter { requirement: Some(request.owner.key().clone()), release: None };
    let lane = RequirementFilter { lane: Some(Lane::Design), ..RequirementFilter::default() };
    let named = Ref::of(&request.owner).unwrap();
    let steps = plans(&mut connection, |connection| {
        let it = Reader(connection);
        load::state(connection, Arc::default(), &request)?;
        it.requirements(&lane, page)?;
        it.count_requirements(&lane)?;
        it.requirement_tallies()?;
        it.blocked_requirements()?;
        it.stuck_releases()?;
        it.live_releases()?;
        it.waiting_requirements()?;
        it.headings([&request.owner].into_iter())?;
        it.usage(&request.owner)?;
        it.approvals(&OwnerFilter::default(), &ApprovalFilter::default(), page)?;
        it.approvals(&of, &ApprovalFilter::default(), page)?;
        it.jobs(&of, &JobFilter::default(), page)?;
        it.artifacts(&of, &ArtifactFilter::default(), page)?;
        it.events(&of, page)?;
        it.events(&OwnerFilter::default(), Paging { cursor: Some(1), ..page })?;
        it.ready_jobs(Role::Coding, Timestamp::now(), 4)?;
        it.active_jobs(Role::Coding)?;
        it.running_jobs()?;
        it.running_operations(None)?;
        it.running_operations(Some(&request.owner))?;
        it.loads()?;
        for workspace in [false, true] {
            let scope = it.scope_of(std::slice::from_ref(&named), workspace)?;
            it.events_within(&scope, Some(&named).filter(|_| workspace), page)?;
            it.run_to_diagnose(&scope, &named)?;
        }
        it.last_event().map(drop)
    });
    assert!(steps.iter().any(|(step, _)| step.contains("requirements_lane")), "{steps:#?}");

    // A partial index holds only the rows that are open.
    let partial = "SELECT name FROM sqlite_schema WHERE type = 'index' AND sql LIKE '% WHERE %'";
    let mut partial = connection.prepare(partial).unwrap();
    let partial: Vec<String> = partial.query_map([], |row| row.get(0)).unwrap().flatten().collect();
    let scans = |(step, _): &&(String, String)| {
        let table = step.strip_prefix("SCAN ").and_then(|it| it.split(' ').next());
        table.is_some_and(|table| GROWING.split(' ').any(|it| it == table))
            && !partial.iter().any(|index| step.ends_with(index))
    };
    assert_eq!(steps.iter().filter(scans).collect::<Vec<_>>(), Vec::<&(String, String)>::new());
}
