//! `--deliver pr`, through the real `gh`.

use std::fs;
use std::os::unix::fs::symlink;

use crate::forge::{Forge, TOKEN};
use crate::harness::*;
use crate::isolation::isolated;

struct Shop {
    world: World,
    forge: Forge,
}

impl Shop {
    async fn new() -> Self {
        let (mut world, forge) = (World::empty(), Forge::default());
        world.variables.insert("HTTP_PROXY", forge.start().await.into());
        world.write("home/config.toml", "watch_interval = '300ms'");
        let rewrite = format!("url.{}/.insteadOf", world.path("").display());
        world
            .repo_at("")
            .git(format!("config --global {} http://github.localhost/shop/", quote(rewrite)));
        world.add_agent("scripted");
        crate::allow(&world, "gh");
        let shop = Self { world, forge };
        shop.sign_in(TOKEN);
        shop
    }

    fn sign_in(&self, token: &str) {
        let hosts = format!("github.localhost:\n  user: tester\n  oauth_token: {token}\n");
        self.world.write("user/.config/gh/hosts.yml", &hosts);
    }

    fn add(&self, name: &str, flags: &str) -> Repo {
        let remote = self.world.remote(name);
        self.world.ok(format!(
            "repo add {name} http://github.localhost/shop/{name}.git --test 'sh test.sh' {flags}"
        ));
        remote
    }

    fn confirm(&self, key: &str) {
        self.world.approve_designs(key);
        self.world.answer(key, PUBLISH, json!({"confirm": true}));
    }

    fn until_open(&self, key: &str) -> Value {
        self.world.wait("it rests with its requests open", || {
            let shown = self.world.run(format!("--json release show {key}")).json();
            assert!(shown["block"].is_null(), "{shown:#}");
            shown["status"] == "publish_in_progress" && shown["health"] == "idle"
        });
        self.world.release_of(key)
    }

    /// Squashes it, as a maintainer would on the forge.
    fn merge(&self, number: usize) -> String {
        let request = self.forge.requests()[number - 1].clone();
        let remote = self.world.repo_at(format!("{}.git", text(&request["repo"])));
        let tree =
            remote.git(format!("merge-tree --write-tree main {}", text(&request["head"]["ref"])));
        let commit = remote.git(format!("commit-tree {tree} -p main -m Squashed"));
        remote.git(format!("update-ref refs/heads/main {commit}"));
        let request = &mut self.forge.requests()[number - 1];
        (request["state"], request["merged_at"]) = (json!("closed"), json!("2027-01-02T12:00:00Z"));
        request["merge_commit_sha"] = json!(commit);
        commit
    }
}

#[test]
fn linked_requests_are_released_once_all_are_merged() {
    isolated(async {
        let shop = Shop::new().await;
        let world = &shop.world;
        let (api, web) = (shop.add("api", "--deliver pr"), shop.add("web", "--deliver pr"));
        let before = [api.tip(), web.tip()];
        world.start_with("pay", "--repo api --repo web --ship");
        shop.confirm("pay");
        let release = shop.until_open("pay");
        assert_eq!([api.tip(), web.tip()], before);
        assert_eq!(api.git("rev-parse release/pay"), release["repos"][0]["release_sha"]);
        let [first, second] = shop.forge.requests().clone().try_into().unwrap();
        assert_eq!((&first["title"], &first["base"]["ref"]), (&json!("Add pay"), &json!("main")));
        assert_contains(text(&first["body"]), "sh test.sh");
        assert_contains(&first["body"], &text(&second["html_url"]));
        assert_contains(&second["body"], &text(&first["html_url"]));
        assert_contains(world.run("ship --resume pay").exits(3).text(), &text(&first["html_url"]));
        world.refused("release cancel pay --reason no", "wrong_state");

        let merged = shop.merge(1);
        world.until("release show pay", |it| it["repos"][0]["published_sha"] == merged);
        assert_eq!(world.requirement("pay")["workflow_status"], "releasing");
        world.ok("daemon restart");
        let other = world.clone_of(&web, "other");
        other.commit("other.md", "Someone else's.\n");
        other.git("push origin main");
        shop.merge(2);
        world.released("pay");

        let repos = &world.release_of("pay")["repos"];
        assert_eq!(
            [&repos[0]["handover"]["differs"], &repos[1]["handover"]["differs"]],
            [false, true]
        );
        assert_contains(world.ok("release show pay").stdout, "differs from what was tested");
        let report = world.items("artifact list --release pay --type delivery_report");
        assert_contains(world.content(&report[0]), "differs from what was tested");
        assert_eq!(shop.forge.requests().len(), 2);
    });
}

/// Kills each daemon at the first of these points that it reaches, and each point only once.
struct Kills(Vec<&'static [&'static str]>);

impl Director for Kills {
    fn reach(&mut self, point: &str) -> Option<String> {
        let at = self.0.iter().position(|words| words.iter().all(|it| point.contains(it)))?;
        self.0.remove(at);
        Some("kill".into())
    }
}

#[test]
fn a_kill_in_the_middle_opens_no_second_request() {
    isolated(async {
        let shop = Shop::new().await;
        let world = &shop.world;
        shop.add("app", "--deliver pr");
        world.start("pay");
        world.approve_designs("pay");
        let gate = world.gate("pay", PUBLISH);
        world.ok("daemon stop");
        let points: [&[_]; _] = [
            &[": after", "\"push\""],
            &[": before", "POST"],
            &[": after", "POST"],
            &["note", "state: Open,"],
        ];
        let kills = world.faults.direct(Kills(points.into()));
        world.run(World::response(&gate, json!({"confirm": true})));
        shop.until_open("pay");
        shop.merge(1);
        world.released("pay");
        world.ok("daemon stop");
        assert_eq!((kills.end().0.len(), shop.forge.requests().len()), (0, 1));
    });
}

#[test]
fn a_protected_branch_a_missing_gh_and_a_closed_request_each_ask_a_person() {
    isolated(async {
        let shop = Shop::new().await;
        let world = &shop.world;
        let app = shop.add("app", "");
        let protect =
            world.script("protect", "test $1 != refs/heads/main || { echo protected; exit 1; }");
        fs::create_dir_all(app.path.join("hooks")).unwrap();
        symlink(protect, app.path.join("hooks/update")).unwrap();
        world.start("pay");
        shop.confirm("pay");
        assert_contains(&world.blocked("pay", "failure")["next"], "repo update app --deliver pr");
        world.ok("repo update app --deliver pr");

        fs::remove_file(world.program("gh")).unwrap();
        assert_contains(&world.refused("release publish pay", "no_client")["next"], "Install");
        crate::allow(world, "gh");
        fs::remove_file(world.path("user/.config/gh/hosts.yml")).unwrap();
        assert_contains(&world.refused("release publish pay", "sign_in")["next"], "gh auth login");
        shop.sign_in("revoked");
        world.refused("release publish pay", "sign_in");
        shop.sign_in(TOKEN);
        world.run("release publish pay").exits(3);

        for number in [1, 2] {
            shop.until_open("pay");
            shop.forge.requests()[number - 1]["state"] = json!("closed");
            let block = world.blocked("pay", "failure");
            assert_eq!(
                (&block["code"], shop.forge.requests().len()),
                (&json!("request_closed"), number)
            );
            if number == 1 {
                world.run("release publish pay").exits(3);
            }
        }
        world.ok("release cancel pay --reason 'Not wanted'");
    });
}

#[test]
fn a_checkout_stands_for_its_remote_and_an_open_request_holds_up_no_other_release() {
    isolated(async {
        let shop = Shop::new().await;
        let world = &shop.world;
        let mine = world.clone_of(&world.remote("app"), "mine");
        mine.git("remote set-url origin http://github.localhost/shop/app.git");
        world.run_in(&mine, "repo add app . --deliver pr --test 'sh test.sh'").exits(0);
        for key in ["pay", "refund"] {
            world.run_in(&mine, format!("ship 'Add {key}' --key {key}")).exits(3);
            shop.confirm(key);
            shop.until_open(key);
        }
        assert_eq!((shop.forge.requests().len(), world.items("repo list").len()), (2, 1));
        assert_eq!(mine.git("for-each-ref --format=%(refname) refs/heads"), "refs/heads/main");
    });
}
