//! npm, pnpm, Yarn and Bun.

use super::Folder;
use super::stacks::{Commands, filled};

struct Manager {
    name: &'static str,
    locks: &'static [&'static str],
    /// The install when a lock file is tracked, and the one when none is.
    install: [&'static str; 2],
    test: &'static str,
}

const NPM: Manager = Manager {
    name: "npm",
    locks: &["package-lock.json", "npm-shrinkwrap.json"],
    install: ["npm ci", "npm install --no-package-lock"],
    test: "npm test",
};

/// npm is last, since its lock file is the one that gets committed by accident.
const MANAGERS: [Manager; 4] = [
    Manager {
        name: "pnpm",
        locks: &["pnpm-lock.yaml"],
        install: ["pnpm install --frozen-lockfile", "pnpm install --no-lockfile"],
        test: "pnpm test",
    },
    Manager {
        name: "yarn",
        locks: &["yarn.lock"],
        install: ["yarn install --frozen-lockfile", "yarn install --no-lockfile"],
        test: "yarn test",
    },
    Manager {
        name: "bun",
        locks: &["bun.lock", "bun.lockb"],
        install: ["bun install --frozen-lockfile", "bun install --no-save"],
        // `bun test` is Bun's own runner, not the script.
        test: "bun run test",
    },
    NPM,
];

/// Yarn 2 and later cannot run a script without a lock file and an install.
const BERRY_INSTALL: [&str; 2] = ["yarn install --immutable", "yarn install --no-immutable"];

pub fn detect(folder: &Folder) -> Option<Commands> {
    let manifest = folder.json("package.json")?;
    let declared = manifest["packageManager"].as_str().unwrap_or_default();
    let (name, version) = declared.split_once('@').unwrap_or((declared, ""));
    let is_locked = |manager: &&Manager| manager.locks.iter().any(|it| folder.has(it));
    let name = if name.is_empty() && folder.has("pnpm-workspace.yaml") { "pnpm" } else { name };
    let named = MANAGERS.iter().find(|it| it.name == name);
    let manager = named.or_else(|| MANAGERS.iter().find(is_locked)).unwrap_or(&NPM);

    let berry = manager.name == "yarn"
        && (folder.has(".yarnrc.yml")
            || !version.is_empty() && !version.starts_with("1.")
            || folder.text("yarn.lock").is_some_and(|it| it.contains("\n__metadata:")));
    let [frozen, loose] = if berry { BERRY_INSTALL } else { manager.install };
    let lists = ["dependencies", "devDependencies", "optionalDependencies", "peerDependencies"];
    let installs = berry
        || lists.iter().any(|it| filled(&manifest[it]))
        || filled(&manifest["workspaces"])
        || folder.has("pnpm-workspace.yaml");

    let script = manifest["scripts"]["test"].as_str().unwrap_or_default();
    let test = if is_test(script) {
        Some(manager.test)
    } else {
        let own_runner = manager.name == "bun" && folder.paths().any(|it| it.contains(".test."));
        own_runner.then_some("bun test").or_else(|| members_test(folder, manager, &manifest))
    };
    // Before a script pnpm installs again by itself, and that would write a lock file.
    let test = test.map(|test| match test.strip_prefix("pnpm ") {
        Some(rest) if !is_locked(&manager) => {
            format!("pnpm --config.verify-deps-before-run=false {rest}")
        }
        _ => test.into(),
    });
    Some(Commands {
        setup: installs.then(|| if is_locked(&manager) { frozen } else { loose }.into()),
        test,
    })
}

/// `npm init` writes a script that only complains.
fn is_test(script: &str) -> bool {
    !script.trim().is_empty() && !script.contains("no test specified")
}

fn members_test(
    folder: &Folder,
    manager: &Manager,
    manifest: &serde_json::Value,
) -> Option<&'static str> {
    let command = match manager.name {
        "pnpm" if folder.has("pnpm-workspace.yaml") => "pnpm -r --no-bail test",
        "npm" if filled(&manifest["workspaces"]) => "npm test --workspaces --if-present",
        _ => return None,
    };
    let members = folder.paths().filter(|it| it.ends_with("/package.json"));
    let mut manifests = members.filter_map(|it| folder.json(it));
    manifests.any(|it| it["scripts"]["test"].as_str().is_some_and(is_test)).then_some(command)
}
