//! Git as people have it set up.

use workspace_core::work::repo;

use crate::world::*;

const APP: &[&str] = &["app"];

#[tokio::test]
async fn the_identity_is_the_one_that_git_resolves_in_the_checkout() {
    let world = World::with_checkout(Mode::AiNative);
    world.sh(".", "git config --global --remove-section user");
    let located = repo::Located {
        url: world.repo("app").url,
        kind: RepoKind::Git,
        checkout: true,
        branch: None,
    };
    let checked = repo::check_identity(&world.machine, &located, &Toolchain::default()).await;
    assert!(
        refused(checked, Code::GitIdentity, "name and email").next.unwrap().contains("git config")
    );
    world.requirement("pay", APP);
    refused(world.prepare("pay", Purpose::Create).await, Code::GitIdentity, "`app`");

    world.sh(".", "git config -f work.inc user.email work@example.com; git -C app config user.name 'A \"B\" C'");
    world.sh(".", "git config --global includeIf.gitdir:app/.git.path work.inc");
    world.sh("app", "echo private >> .git/info/exclude");
    world.integrated(APP, "touch pay private").await;
    world.publish().await.unwrap();
    let authors =
        world.sh("app", "git log --format='%an %ce' main~..main | uniq; test ! -e private");
    assert_eq!(authors, "A \"B\" C work@example.com");
}

#[tokio::test]
async fn hooks_apply_wherever_they_are_kept() {
    for (folder, configure, setup) in [
        ("app/.git/hooks", "true", None),
        ("app/.hooks", "git config core.hooksPath .hooks", None),
        ("app/.hooks", "git add .; git commit -qm Hooks", Some("git config core.hooksPath .hooks")),
    ] {
        let world = World::with_checkout(Mode::AiNative);
        script(
            world.root.join(folder).join("pre-commit"),
            "touch cache; ! git grep --cached FIXME -- new",
        );
        world.sh("app", configure);
        world.configure("app", |repo| repo.setup = setup.map(String::from));
        let worktree = world.start("pay").await;
        world.sh(&worktree, "echo FIXME > new");
        let refusal = Outcome::HookRefused { repo: id("app"), output: "new:FIXME".into() };
        assert_eq!(world.commit("pay").await, Ok(refusal), "{configure}");
        world.sh(&worktree, "echo done > new");
        world.commit("pay").await.unwrap();
        assert_eq!(world.sh(&worktree, "git diff --name-only origin/main HEAD"), "new");
    }
}

#[tokio::test]
async fn message_and_push_hooks_guard_merges_and_the_publish() {
    let world = World::with_checkout(Mode::AiNative);
    world.configure("app", |repo| repo.setup = Some("touch linter.log".into()));
    let hooks = world.root.join("app/.git/hooks");
    script(hooks.join("commit-msg"), "test -e linter.log && ! grep WIP \"$1\"");
    world.integrated(APP, "touch pay").await;
    world.state().release.as_mut().unwrap().message = Some("WIP".into());
    refused(world.publish().await, Code::Git, "refused the commit message");
    world.state().release.as_mut().unwrap().message = Some("Ship it".into());
    script(hooks.join("pre-push"), "echo not on a Friday; exit 1");
    refused(world.publish().await, Code::PushRefused, "not on a Friday");
    world.sh(hooks, "rm pre-push");
    world.publish().await.unwrap();
    assert_eq!(world.sh("app", "git log -1 --format=%s"), "Ship it");
}

#[tokio::test]
async fn every_commit_is_signed_or_not_made() {
    let world = World::with_checkout(Mode::AiNative);
    world.sh("app", "git config commit.gpgsign true; git config gpg.format ssh; git config user.signingkey ~/key");
    let worktree = world.start("pay").await;
    world.sh(&worktree, "touch pay");
    refused(world.commit("pay").await, Code::Signing, "signing failed");

    world.sh(".", "ssh-keygen -q -t ed25519 -N '' -f key");
    world.develop("pay", APP, "true").await;
    world.release(&["pay"]);
    world.sh(".", "mv key locked");
    refused(world.integrate(Rebuild::Clean).await, Code::Signing, "signing failed");
    world.sh(".", "mv locked key");
    world.build(Rebuild::Clean).await.unwrap();
    world.sh(".", "mv key locked");
    refused(world.publish().await, Code::Signing, "signing failed");
    world.sh(".", "mv locked key");
    world.publish().await.unwrap();
    let signatures =
        "for c in $(git rev-list main~..main); do git cat-file commit $c | grep -c ^gpgsig; done";
    assert_eq!(world.sh("app", signatures), "1\n1\n1");
}

#[tokio::test]
async fn shallow_and_sha256_checkouts_can_be_published_to() {
    for make in [
        "git -C full commit -q --allow-empty -m Second; git clone -q --depth 1 \"file://$PWD/full\" app",
        "git init -q --object-format=sha256 app; git -C app commit -q --allow-empty -m First",
    ] {
        let world = World::new(Mode::AiNative);
        world.checkout("full");
        world.sh(".", make);
        world.register("app", world.root.join("app"), true);
        world.integrated(APP, "echo paid > pay").await;
        world.publish().await.unwrap();
        assert_eq!(world.sh("app", "git status --short; cat pay"), "paid", "{make}");
    }
}

#[tokio::test]
async fn submodules_are_checked_out_and_their_work_is_not_thrown_away() {
    let world = World::with_checkout(Mode::AiNative);
    world.remote("lib");
    // The URL is relative to the checkout's own remote.
    world.sh(
        ".",
        "mkdir server; mv lib.git server; git -C app remote add origin \"$PWD/server/app.git\"",
    );
    world.sh(
        "app",
        "git -c protocol.file.allow=always submodule -q add ../lib.git lib; git commit -qm Lib",
    );
    world.sh("app", "git submodule -q deinit lib");
    world.configure("app", |repo| repo.setup = Some("touch lib/built".into()));
    let worktree = world.start("pay").await;
    world.sh(&worktree, "touch lib/mine");
    refused(world.commit("pay").await, Code::Dirty, "changes: lib/mine.");
    world.sh(&worktree, "rm lib/mine; echo changed > lib/b.txt");
    refused(world.commit("pay").await, Code::Dirty, "lib");
    world.sh(worktree.join("lib"), "git commit -qam Changed");
    world.commit("pay").await.unwrap();
    refused(world.run("pay", Task::Cleanup).await, Code::Dirty, "unpushed work: lib");
    world.sh(worktree.join("lib"), "git push -q origin HEAD:main");
    world.integrated(APP, "true").await;
    world.sh(world.worktree(RELEASE, "app"), "echo dirt > lib/b.txt");
    world.build(Rebuild::Force).await.unwrap();
    assert_eq!(
        world.sh(world.worktree(RELEASE, "app"), "git status --short; cat lib/b.txt"),
        "changed"
    );
    world.publish().await.unwrap();
    assert_eq!(
        world.sh("app", "git rev-parse main:lib"),
        world.sh("server/lib.git", "git rev-parse main")
    );
}

#[tokio::test]
async fn lfs_content_is_checked_out_and_pushed() {
    for checkout in [true, false] {
        let world = World::new(Mode::AiNative);
        world.remote("app");
        world.sh(
            "app",
            "git lfs install --local; git lfs track '*.bin'; echo old > old.bin; git add .",
        );
        world.sh("app", "git commit -qm Large; git remote set-url origin \"$HOME/app.git\"; git push -q origin main");
        if checkout {
            world.register("app", world.root.join("app"), true);
        }
        world.integrated(APP, "grep -x old old.bin; echo new > new.bin").await;
        world.publish().await.unwrap();
        if !checkout {
            world.sh("app", "git pull -q origin main");
        }
        assert_eq!(
            world.sh("app", "git status --short; cat new.bin; git show :new.bin | grep -c ^oid"),
            "new\n1"
        );
        assert_eq!(
            world.sh("app.git", "find lfs/objects -type f | grep -c ."),
            if checkout { "1" } else { "2" }
        );
    }
}

#[tokio::test]
async fn a_missing_lfs_program_is_named() {
    let world = World::with_checkout(Mode::Manual);
    world.sh("app", "echo '*.bin filter=lfs' > .gitattributes; git add .; git commit -qm Large");
    world.sh(".", "mkdir bin; ln -s \"$(command -v git)\" \"$(command -v sh)\" bin");
    let path = [("PATH".to_owned(), world.root.join("bin").display().to_string())];
    world.configure("app", |repo| repo.toolchain = std::collections::BTreeMap::from(path).into());
    world.requirement("pay", APP);
    refused(world.prepare("pay", Purpose::Create).await, Code::Git, "`git-lfs`");
    assert_eq!(world.sh(world.mirror("app"), "git branch"), "");
}

#[tokio::test]
async fn an_ssh_remote_is_reached_as_the_users_url_rewrites_say() {
    let world = World::new(Mode::Manual);
    world.remote("app");
    // This stands in for ssh: it notes the host, and runs the command here.
    script(world.root.join("ssh"), "echo $1 ${2%% *} >> \"$HOME/dialled\"; cd; sh -c \"$2\"");
    world.sh(".", "git config --global core.sshCommand '\"$HOME/ssh\"'; git config --global ssh.variant simple");
    world.sh(".", "git config --global url.read:.insteadOf short:; git config --global url.write:.pushInsteadOf short:");
    world.configure("app", |repo| repo.url = "short:app.git".into());
    world.integrated(APP, "touch pay").await;
    world.publish().await.unwrap();
    assert_eq!(world.sh(".", "sort -u dialled"), "read git-upload-pack\nwrite git-receive-pack");
    assert_eq!(world.sh("app.git", "git ls-tree --name-only main pay"), "pay");
}

#[tokio::test]
async fn a_push_hook_that_setup_installs_guards_a_manual_release() {
    let world = World::with_checkout(Mode::Manual);
    script(world.root.join("pre-push"), "echo $1 $(cut -d' ' -f3) >> \"$HOME/pushes\"");
    let setup = "mkdir -p .hooks; cp \"$HOME/pre-push\" .hooks; git config core.hooksPath .hooks";
    world.configure("app", |repo| repo.setup = Some(setup.into()));
    world.integrated(APP, "touch pay").await;
    world.publish().await.unwrap();
    let expected =
        "origin refs/heads/feature/pay\norigin refs/heads/release/rel\norigin refs/heads/main";
    assert_eq!(world.sh(".", "cat pushes"), expected);
}

#[tokio::test]
async fn a_signer_that_waits_gets_a_deadline() {
    let mut world = World::with_checkout(Mode::AiNative);
    script(world.root.join("signer"), "sleep 600");
    world.sh("app", "git config commit.gpgsign true; git config gpg.program \"$HOME/signer\"");
    world.sh(world.start("pay").await, "touch pay");
    world.limit_git(std::time::Duration::from_secs(3));
    refused(world.commit("pay").await, Code::Signing, "waiting for input");
}
