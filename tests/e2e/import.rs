//! `req import`: designs and a plan that are agreed already.

use crate::harness::*;
use crate::plan::{own_file, plan};

fn agreed(steps: Value) -> Value {
    let mut file = designs("refunds");
    file["requirement"] = json!({"title": "支付", "key": "pay", "repos": ["app"], "ship": true});
    file["steps"] = steps["steps"].clone();
    file
}

#[test]
fn an_import_skips_analysis_and_planning_but_not_the_finals_gate() {
    let (world, app) = World::with_app();
    world.agent.on("implement", own_file);
    let file = format!("\u{feff}{:#}", agreed(plan(&[("a", &[]), ("b", &["a"])])));
    let utf16: Vec<u8> =
        file.replace('\n', "\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect();
    std::fs::write(world.path("pay.json"), utf16).unwrap();
    assert_eq!(world.json("req import pay.json")["title"], "支付");
    world.gate("pay", FINALS);
    assert!(world.agent.lines().is_empty());

    world.ship("pay");
    assert_eq!(app.read("b.txt"), "a.txt\n");
    let kinds = world.agent.kinds().join(" ");
    assert_eq!(kinds, "implement step_review implement step_review final_review test");
}

#[test]
fn a_wrong_import_names_the_file_and_the_cause_and_saves_nothing() {
    let (world, _) = World::with_app();
    let with = |field: &str, value: Value| {
        let mut file = agreed(plan(&[("a", &[])]));
        file[field] = value;
        file.to_string()
    };
    for (content, code, cause) in [
        ("{".into(), "invalid", "line 1"),
        (with("colour", json!(1)), "invalid", "colour"),
        (with("technical_design", json!(" ")), "invalid", "technical_design"),
        (with("requirement", json!({"title": "X", "repos": ["nope"]})), "not_found", "nope"),
        (agreed(plan(&[("a", &["b"]), ("b", &["a"])])).to_string(), "invalid", "cycle"),
        (agreed(plan(&[("a", &["z"])])).to_string(), "invalid", "z"),
    ] {
        world.write("bad.json", &content);
        let error = world.refused("req import bad.json", code);
        assert_contains(&error["message"], "bad.json");
        assert_contains(&error["message"], cause);
    }
    assert!(world.items("req list --all").is_empty());
}

#[test]
fn the_published_schema_is_current() {
    let schema = World::empty().json("req import --schema");
    assert_published("docs/import.schema.json", &format!("{schema:#}\n"));
}
