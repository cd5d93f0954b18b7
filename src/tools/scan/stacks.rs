//! The stacks that are known, and the commands of each. No install rewrites a lock file.

use super::{Folder, node, python};

pub struct Commands {
    pub setup: Option<String>,
    pub test: Option<String>,
}

type Detect = fn(&Folder) -> Option<Commands>;

pub const STACKS: [(&str, Detect); 9] = [
    ("rust", cargo),
    ("go", go),
    ("python", python::detect),
    ("node", node::detect),
    ("maven", maven),
    ("gradle", gradle),
    ("ruby", ruby),
    ("php", php),
    ("dotnet", dotnet),
];

/// Whether a change to a file of this name calls for `setup` again. Manifests count, since not
/// every repo has a lock file.
pub fn decides_dependencies(name: &str) -> bool {
    const NAMES: &str = "package.json package-lock.json npm-shrinkwrap.json pnpm-lock.yaml \
        pnpm-workspace.yaml Cargo.toml go.mod go.sum go.work pyproject.toml setup.py setup.cfg \
        Pipfile pom.xml build.gradle build.gradle.kts Gemfile composer.json packages.lock.json \
        Directory.Packages.props Package.resolved";
    const ENDINGS: [&str; 6] = [".lock", ".lockb", ".lockfile", ".gemspec", ".csproj", ".fsproj"];
    NAMES.split(' ').any(|it| it == name)
        || ENDINGS.iter().any(|it| name.ends_with(it))
        || name.contains("requirements") && name.ends_with(".txt")
}

fn cargo(folder: &Folder) -> Option<Commands> {
    let manifest = folder.toml("Cargo.toml")?;
    let locked = if folder.has("Cargo.lock") { " --locked" } else { "" };
    let workspace = &manifest["workspace"];
    let whole = workspace["members"].is_array() && workspace["default-members"].is_null();
    let scope = if whole { " --workspace" } else { "" };
    // Fetching lets a coder that has no network build.
    let fetches = folder.text("Cargo.lock").map_or_else(
        || whole || ["dependencies", "dev-dependencies"].iter().any(|it| filled(&manifest[it])),
        |lock| lock.contains("\nsource = "),
    );
    Some(Commands {
        setup: fetches.then(|| format!("cargo fetch{locked}")),
        test: Some(format!("cargo test{scope}{locked} --no-fail-fast")),
    })
}

fn go(folder: &Folder) -> Option<Commands> {
    let packages = match (folder.has("go.work"), folder.has("go.mod")) {
        (true, _) => "$(go list -m -f '{{.Path}}/...')",
        (false, true) => "./...",
        (false, false) => return None,
    };
    let downloads = folder.has("go.sum") && !folder.has("vendor/modules.txt");
    Some(Commands {
        setup: downloads.then(|| "go mod download".into()),
        // Without -v, go does not say how many tests passed.
        test: Some(format!("go test -v {packages}")),
    })
}

fn maven(folder: &Folder) -> Option<Commands> {
    let program = if folder.has("mvnw") { "sh ./mvnw" } else { "mvn" };
    let test = Some(format!("{program} -B test"));
    folder.has("pom.xml").then_some(Commands { setup: None, test })
}

fn gradle(folder: &Folder) -> Option<Commands> {
    let scripts = ["build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"];
    let program = if folder.has("gradlew") { "./gradlew" } else { "gradle" };
    // Without cleanTest, tests that are up to date write no report.
    let test = Some(format!("{program} --no-daemon --continue cleanTest test"));
    // A project that has both builds one thing twice.
    let own = scripts.iter().any(|it| folder.has(it)) && !folder.has("pom.xml");
    own.then_some(Commands { setup: None, test })
}

fn ruby(folder: &Folder) -> Option<Commands> {
    let gems = folder.text("Gemfile")?;
    let frozen = if folder.has("Gemfile.lock") { "BUNDLE_FROZEN=true " } else { "" };
    let runner = if folder.has(".rspec") || gems.contains("rspec") {
        Some("rspec")
    } else if folder.has("bin/rails") {
        Some("rails test")
    } else {
        let tested = folder.paths().any(|it| it.starts_with("test/") && it.ends_with(".rb"));
        (tested && folder.has("Rakefile")).then_some("rake test")
    };
    Some(Commands {
        setup: Some(format!("{frozen}bundle install")),
        test: runner.map(|it| format!("{frozen}bundle exec {it}")),
    })
}

fn php(folder: &Folder) -> Option<Commands> {
    let manifest = folder.json("composer.json")?;
    let configured = ["phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml"];
    let test = if !manifest["scripts"]["test"].is_null() {
        Some("composer test")
    } else if manifest["require-dev"]["pestphp/pest"].is_string() {
        Some("vendor/bin/pest")
    } else {
        configured.iter().any(|it| folder.has(it)).then_some("vendor/bin/phpunit")
    };
    // Even with no dependencies, the install writes the autoloader.
    let setup = Some("composer install --no-interaction".into());
    Some(Commands { setup, test: test.map(Into::into) })
}

fn dotnet(folder: &Folder) -> Option<Commands> {
    let find = |ending: &&str| folder.paths().find(|it| !it.contains('/') && it.ends_with(ending));
    let project = [".sln", ".slnx", ".csproj", ".fsproj"].iter().find_map(find)?;
    let project = shell_words::quote(&format!("./{project}")).into_owned();
    let locked = folder.paths().any(|it| it.ends_with("packages.lock.json"));
    let mode = if locked { " --locked-mode" } else { "" };
    Some(Commands {
        setup: Some(format!("dotnet restore {project}{mode}")),
        test: Some(format!("dotnet test {project} --no-restore")),
    })
}

pub fn make(folder: &Folder) -> Option<Commands> {
    let text = ["GNUmakefile", "makefile", "Makefile"].iter().find_map(|it| folder.text(it))?;
    let rules = text.lines().filter(|it| !it.starts_with(['\t', '#']));
    let tested = rules.filter_map(|it| it.split_once(':')).any(|(targets, rest)| {
        let assignment = targets.contains('=') || rest.trim_start_matches(':').starts_with('=');
        !assignment && targets.split_whitespace().any(|it| it == "test")
    });
    tested.then(|| Commands { setup: None, test: Some("make test".into()) })
}

/// Whether a manifest's table or list has an entry.
pub fn filled(value: &serde_json::Value) -> bool {
    value.as_object().is_some_and(|it| !it.is_empty())
        || value.as_array().is_some_and(|it| !it.is_empty())
}
