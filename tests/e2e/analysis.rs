//! From a sentence to the final designs.

use crate::harness::*;

#[test]
fn nothing_runs_until_a_person_accepts() {
    let (world, _) = World::with_app();
    let content = "--description 'By card' --criterion 'Cards work' --priority 5";
    let submitted = world.json(format!("req submit 'Add pay' --repo app {content}"));
    assert_eq!((&submitted["description"], &submitted["priority"]), (&json!("By card"), &json!(5)));
    assert_eq!(column(&world.items("events --req add-pay"), "type"), ["requirement.submitted"]);
    assert_eq!(submitted["key"], "add-pay");
    assert_eq!(submitted["workflow_status"], "pending_acceptance");
    assert_eq!(world.items("job list"), [] as [Value; 0]);

    world.ok("req accept add-pay");
    world.gate("add-pay", FINALS);
    assert_eq!(world.agent.kinds(), ["analysis", "analysis_review"]);
    assert_contains(text(&world.agent.lines()[0]["prompt"]), "Cards work");
    assert_eq!(world.requirement("add-pay")["workflow_status"], "analysis_completed");
}

#[test]
fn each_role_gets_the_agent_and_each_review_the_policy_that_was_assigned() {
    let (world, _) = World::with_app();
    let mut flags = String::new();
    for role in ["analysis", "coding", "review"] {
        world.add_agent(role);
        flags += &format!(" --{role}-agent {role}");
    }
    for (kind, passes) in [("analysis", 2), ("development", 3)] {
        world.ok(format!("policy add {kind} --kind {kind} --passes {passes}"));
        flags += &format!(" --{kind}-policy {kind}");
    }
    world.ok("req submit Pay --repo app");
    world.refused("req accept pay --analysis-policy development", "not_found");
    world.ok(format!("req accept pay{flags}"));
    world.approve_designs("pay");
    world.finished("pay");

    let authors = |kind| column(&world.artifacts("pay", kind), "created_by");
    assert_eq!(authors("technical_design"), ["analysis"]);
    assert_eq!(authors("analysis_review"), ["review"; 2]);
    assert_eq!(authors("implementation_plan"), ["coding"]);
    assert_eq!(authors("implementation_review"), ["review"; 3]);
}

#[test]
fn questions_go_to_a_person_and_the_answer_to_the_same_session() {
    let (world, _) = World::with_app();
    let question = json!({"text": "Which currency?", "choices": ["EUR", "USD"]});
    world.agent.once("analysis", move |_| json!({"questions": [question]}));
    world.start("pay");

    let approval = world.gate("pay", "requirement_clarification");
    assert_eq!(approval["suggested"], Value::Null);
    assert_contains(
        world.ok(format!("approval show {}", approval["id"])).stdout,
        "Which currency?",
    );
    world.respond(&approval, json!({"message": "Swiss francs", "priority": 7}));

    world.gate("pay", FINALS);
    let again = &world.agent.runs("analysis")[1];
    assert_eq!(again["session"], "analysis-1");
    assert_contains(text(&again["prompt"]), "Swiss francs");
    assert_eq!(world.requirement("pay")["priority"], 7);
}

#[test]
fn a_failed_review_goes_back_to_the_author_and_the_gate_suggests_the_latest_designs() {
    let (world, _) = World::with_app();
    world.agent.once("analysis", |_| designs("payments"));
    world.agent.once("analysis", |_| designs("payments and refunds"));
    world.agent.once("analysis_review", |_| failed_review("medium", "No refunds"));
    world.start("pay");

    let suggested = world.gate("pay", FINALS)["suggested"].take();
    let runs = world.agent.lines();
    assert_eq!(column(&runs, "kind"), ["analysis", "analysis_review"].repeat(2));
    assert_eq!(column(&runs, "session"), ["null", "null", "analysis-1", "null"]);
    assert_contains(text(&runs[2]["prompt"]), "No refunds");

    let versions = world.artifacts("pay", "technical_design");
    assert_eq!(column(&versions, "version"), ["1", "2"]);
    assert_ne!(versions[0]["sha256"], versions[1]["sha256"]);
    assert_eq!(suggested["technical_design_id"], versions[1]["id"]);
    let diff = world.ok(format!("artifact diff {} {}", versions[0]["id"], versions[1]["id"]));
    assert_contains(diff.stdout, "+The code gains payments and refunds.");
}

#[test]
fn request_changes_starts_another_round_and_the_coder_gets_the_chosen_version() {
    let (world, _) = World::with_app();
    world.agent.once("analysis", |_| designs("a queue"));
    world.agent.once("analysis", |_| designs("a table"));
    world.start("pay");
    let first = world.gate("pay", FINALS);
    world.respond(&first, json!({"request_changes": "Try it without a broker"}));

    let second = world.gate("pay", FINALS);
    assert_eq!(world.agent.kinds(), ["analysis", "analysis_review"].repeat(2));
    assert_contains(text(&world.agent.runs("analysis")[1]["prompt"]), "Try it without a broker");

    let coder = world.agent.hold("implement");
    world.respond(&second, first["suggested"].clone());
    let prompt = coder.arrived().prompt();
    assert_contains(&prompt, "The code gains a queue.");
    assert!(!prompt.contains("gains a table"), "{prompt}");
}

#[test]
fn a_revision_is_a_new_version_that_the_gate_then_suggests() {
    let (world, _) = World::with_app();
    world.start("pay");
    let original = world.gate("pay", FINALS)["suggested"]["technical_design_id"].take();
    world.write("design.md", "\u{feff}# How\r\n\r\nBy hand.");

    let revised = world.json(format!("artifact revise {original} --file design.md"));
    assert_eq!(revised["version"], 2);
    assert_eq!(world.content(&revised), "# How\n\nBy hand.");
    assert_contains(world.content(&json!({"id": original})), "The code gains pay.");
    assert_eq!(world.gate("pay", FINALS)["suggested"]["technical_design_id"], revised["id"]);
}

#[test]
fn a_policy_sets_how_many_reviews_must_pass_and_which_findings_may_stay() {
    let (world, _) = World::with_app();
    world.ok("policy update default-analysis --passes 2 --max-severity medium");
    for severity in ["medium", "high"] {
        let issues = json!([{"severity": severity, "title": "A doubt"}]);
        world.agent.once("analysis_review", move |_| json!({"passed": true, "issues": issues}));
    }
    world.start("pay");
    world.gate("pay", FINALS);

    // The pass of the first version does not count for the second.
    let round = ["analysis", "analysis_review", "analysis_review"];
    assert_eq!(world.agent.kinds(), round.repeat(2));
    assert_eq!(column(&world.agent.runs("analysis_review"), "session"), ["null"; 4]);
}

#[test]
fn running_out_of_rounds_blocks_until_a_person_grants_more() {
    let (world, _) = World::with_app();
    world.agent.on("analysis_review", |_| failed_review("high", "Vague"));
    world.start("pay");
    let block = world.blocked("pay", "review_rounds");
    assert_contains(&block["next"], "req unblock pay --rounds N");
    let requirement = world.requirement("pay");
    assert_eq!(requirement["workflow_status"], "analyzing");
    assert_eq!(requirement["health"], "blocked");
    assert_eq!(world.agent.runs("analysis_review").len(), 3);

    world.ok("req unblock pay --rounds 2");
    world.blocked("pay", "review_rounds");
    assert_eq!(world.agent.runs("analysis_review").len(), 5);

    world.agent.on("analysis_review", |_| passed_review());
    world.ok("req unblock pay --rounds 1");
    world.gate("pay", FINALS);
}

#[test]
fn what_an_analyst_writes_stays_out_of_the_change() {
    let (world, app) = World::with_app();
    world.agent.once("analysis", |job| {
        job.write("notes.md", "scratch");
        job.usual()
    });
    world.start("pay");
    world.ship("pay");
    assert_eq!(app.git("ls-tree --name-only main"), "README.md\npay.txt\ntest.sh");
}
