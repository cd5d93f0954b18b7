//! A populated database of each format still opens whole.
//!
//! `formats/N.sql` is a dump of format N. Once a format is released its dump never changes.
//! `UPDATE_SNAPSHOTS=1 cargo test --test unattended formats` writes that of the current format.

use std::fmt::Write;
use std::fs;
use std::path::PathBuf;

use rusqlite::Connection;

use crate::harness::*;

fn dump_file(format: u32) -> PathBuf {
    project(&format!("tests/unattended/formats/{format}.sql"))
}

fn strings(database: &Connection, sql: &str) -> Vec<String> {
    let mut statement = database.prepare(sql).unwrap();
    statement.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
}

fn pragma(database: &Connection, name: &str) -> u32 {
    database.pragma_query_value(None, name, |row| row.get(0)).unwrap()
}

fn open(world: &World) -> Connection {
    fs::create_dir_all(world.path("home")).unwrap();
    Connection::open(world.path("home/workspace.db")).unwrap()
}

fn schema(database: &Connection) -> Vec<String> {
    let sql = "SELECT sql FROM sqlite_schema WHERE name NOT LIKE 'sqlite_%'
        ORDER BY type = 'trigger', rowid";
    strings(database, sql)
}

fn tables(database: &Connection) -> Vec<String> {
    let sql = "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite_%'";
    strings(database, sql)
}

/// Work of every kind, at rest.
fn populate(world: &World) {
    let attachment = quote(world.write("sketch.txt", "a sketch"));
    world.agent.once("implement", |job| {
        job.print(json!({"type": "message", "text": "Writing."}));
        job.print(json!({"type": "usage", "input_tokens": 9, "output_tokens": 2, "cost_usd": 0.5}));
        job.write("bug.txt", "BROKEN");
        job.usual()
    });
    world.agent.once("bugfix", |job| {
        job.write("bug.txt", "mended");
        job.usual()
    });
    world.agent.once("step_review", |_| failed_review("high", "Off by one"));
    world.start_with("shipped", &format!("--repo app --ship --label money --attach {attachment}"));
    world.ship("shipped");
    world.until("release show shipped", |it| it["operation"].is_null());
    world.start("tested");
    world.approve_designs("tested");
    world.gate("tested", PUBLISH);
    world.ok("req create 'By hand' --key manual --repo app");
    world.ok("req submit Dropped --repo app");
    world.ok("req cancel dropped --reason 'Not needed'");
    world.agent.once("chat", |_| json!({"reply": "All is well.", "actions": []}));
    world.ok(format!("chat send {} 'How is it going?'", text(&world.json("chat new")["id"])));
    world.agent.once("analysis", |job| {
        job.print(json!({"type": "rate_limited", "retry_at": "2999-01-01T00:00:00Z"}));
        Value::Null
    });
    world.start("waiting");
    world.wait("it waits", || world.run("doctor").stdout.contains("usage limit"));
    world.ok("daemon stop");
}

fn dump(world: &World) -> String {
    let (database, mut dump) = (open(world), String::from("PRAGMA foreign_keys = OFF;\nBEGIN;\n"));
    for name in ["application_id", "user_version"] {
        writeln!(dump, "PRAGMA {name} = {};", pragma(&database, name)).unwrap();
    }
    // The triggers come after the rows, which hold their effects already.
    let (triggers, others): (Vec<_>, Vec<_>) =
        schema(&database).into_iter().partition(|it| it.starts_with("CREATE TRIGGER"));
    others.iter().for_each(|sql| writeln!(dump, "{sql};").unwrap());
    for table in tables(&database) {
        // This leaves out the generated columns.
        let columns = strings(&database, &format!("SELECT name FROM pragma_table_info('{table}')"));
        let values: Vec<_> = columns.iter().map(|it| format!("quote(\"{it}\")")).collect();
        let rows = format!("SELECT {} FROM {table}", values.join(" || ', ' || "));
        for row in strings(&database, &rows) {
            writeln!(dump, "INSERT INTO {table} VALUES ({row});").unwrap();
        }
    }
    triggers.iter().for_each(|sql| writeln!(dump, "{sql};").unwrap());
    let folder = |path: PathBuf| path.components().as_path().display().to_string();
    let dump = dump.replace(&folder(world.program("")), "/nonexistent/bin");
    dump.replace(&folder(world.path("")), "/nonexistent") + "COMMIT;\n"
}

#[test]
fn a_database_of_each_format_opens_whole() {
    let (new, _) = World::with_app();
    let (current, current_schema) = (pragma(&open(&new), "user_version"), schema(&open(&new)));
    if std::env::var_os("UPDATE_SNAPSHOTS").is_some() {
        populate(&new);
        fs::write(dump_file(current), dump(&new)).unwrap();
    }
    let stale = "add a migration; or, if the format is not released yet, run this test with \
        UPDATE_SNAPSHOTS=1";
    for format in 1..=current {
        let world = World::empty();
        let database = open(&world);
        database.execute_batch(&fs::read_to_string(dump_file(format)).expect(stale)).unwrap();
        let count = |table: &str| strings(&database, &format!("SELECT '' FROM {table}")).len();
        let lists = [
            ("req list --all", "requirements"),
            ("approval list --all", "approvals"),
            ("job list", "jobs"),
            ("bug list", "bugs"),
        ];
        let counts = lists.map(|(_, table)| count(table));

        let checkup = world.run("--json doctor").json();
        assert_eq!(checkup["checks"][0]["status"], "ok", "{stale}: {checkup:#}");
        assert!(schema(&database) == current_schema, "the schema has changed: {stale}");
        assert_eq!(lists.map(|(line, _)| world.items(line).len()), counts);
        assert!(counts.iter().all(|count| *count > 0));
        assert_eq!(world.entries("home/backups").len(), usize::from(format < current));

        let shipped = world.requirement("shipped");
        assert_eq!(shipped["workflow_status"], "released");
        let attachment =
            format!("api GET /api/attachments/{}", text(&shipped["attachments"][0]["id"]));
        assert_eq!(world.json(attachment)["text"], "a sketch");
        for artifact in world.items("artifact list --req shipped") {
            assert!(!world.content(&artifact).is_empty());
        }
        assert!(world.release_of("tested")["approval"].is_i64());
    }
}
