use super::*;

struct Tree(Vec<(String, Vec<u8>)>);

/// A path that starts with `!` is ignored by git.
impl Files for Tree {
    fn paths(&self) -> Vec<String> {
        self.0.iter().map(|it| it.0.clone()).filter(|it| !it.starts_with('!')).collect()
    }

    fn read(&self, path: &str) -> Option<Vec<u8>> {
        self.0.iter().find(|it| it.0 == path).map(|it| it.1.clone())
    }

    fn ignored(&self) -> Vec<String> {
        self.0.iter().filter_map(|it| it.0.strip_prefix('!')).map(Into::into).collect()
    }
}

/// Each of `files` is `path` or `path=text`.
fn tree(files: &[&str], encode: fn(&str) -> Vec<u8>) -> Tree {
    let files = files.iter().map(|it| it.split_once('=').unwrap_or((it, "")));
    Tree(files.map(|(path, text)| (path.into(), encode(text))).collect())
}

/// An empty command stands for none. However the files were saved, the result is the same.
#[track_caller]
fn check(files: &[&str], setup: &str, test: &str) {
    fn windows(text: &str) -> String {
        format!("\u{feff}{}", text.replace('\n', "\r\n"))
    }
    let encodings: [fn(&str) -> Vec<u8>; 3] = [
        |it| it.into(),
        |it| windows(it).into(),
        |it| windows(it).encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    for encode in encodings {
        let tree = tree(files, encode);
        let found = (scan(&tree).setup.unwrap_or_default(), infer_test(&tree).unwrap_or_default());
        assert_eq!(found, (setup.into(), test.into()));
    }
}

const APP: &str = r#"package.json={"scripts":{"test":"jest"},"devDependencies":{"jest":"1"}}"#;

#[test]
fn node() {
    check(&[APP], "npm install --no-package-lock", "npm test");
    check(&[APP, "package-lock.json"], "npm ci", "npm test");
    check(
        &[APP, "pnpm-lock.yaml", "package-lock.json"],
        "pnpm install --frozen-lockfile",
        "pnpm test",
    );
    check(&[APP, "yarn.lock"], "yarn install --frozen-lockfile", "yarn test");
    check(&[APP, "yarn.lock=#\n__metadata:\n"], "yarn install --immutable", "yarn test");
    check(
        &[APP, "pnpm-workspace.yaml"],
        "pnpm install --no-lockfile",
        "pnpm --config.verify-deps-before-run=false test",
    );
    check(&[APP, "bun.lock"], "bun install --frozen-lockfile", "bun run test");
    check(
        &[r#"package.json={"packageManager":"pnpm@9.0.0","dependencies":{"a":"1"}}"#, "yarn.lock"],
        "pnpm install --no-lockfile",
        "",
    );
    check(
        &[r#"package.json={"scripts":{"test":"node --test"},"dependencies":{}}"#],
        "",
        "npm test",
    );
    check(
        &[r#"package.json={"scripts":{"test":"echo \"Error: no test specified\" && exit 1"}}"#],
        "",
        "",
    );
    check(&["package.json=[not json"], "", "");
    check(
        &[r#"package.json={"workspaces":["p/*"]}"#, "package-lock.json", &format!("p/a/{APP}")],
        "npm ci",
        "npm test --workspaces --if-present",
    );
}

#[test]
fn rust_and_go() {
    check(&["Cargo.toml=[package]\n"], "", "cargo test --no-fail-fast");
    check(
        &["Cargo.toml=[workspace]\nmembers=['a']\n", "Cargo.lock=[[package]]\nsource = 'r'\n"],
        "cargo fetch --locked",
        "cargo test --workspace --locked --no-fail-fast",
    );
    check(&["go.mod"], "", "go test -v ./...");
    check(&["go.mod", "go.sum"], "go mod download", "go test -v ./...");
}

#[test]
fn python() {
    let (plain, classes) =
        ("tests/test_a.py=def test_a(): pass", "tests/test_a.py=import unittest");
    check(&[plain], "", "python3 -m pytest");
    check(&[classes], "", "python3 -m unittest discover -s tests");
    check(&[classes, "tests/__init__.py"], "", "python3 -m unittest discover");
    check(&["a_test.py=import unittest"], "", "python3 -m unittest discover -p '*test*.py'");
    check(&[classes, "requirements-dev.txt=pytest\n"], "", "python3 -m pytest");
    check(&[classes, "test_b.py=import unittest"], "", "python3 -m pytest");
    check(&["manage.py", "shop/tests.py"], "", "python3 manage.py test");
    check(&["pyproject.toml", "a.py"], "", "");
    check(
        &["pyproject.toml", "src/a/__init__.py", plain],
        "",
        "PYTHONPATH=src${PYTHONPATH:+:$PYTHONPATH} python3 -m pytest",
    );
    check(
        &["pyproject.toml=[project.optional-dependencies]\ntest=['pytest']\n", "uv.lock", plain],
        "uv sync --frozen --extra test",
        "uv run --frozen --extra test python -m pytest",
    );
    check(
        &["pyproject.toml", "pdm.lock", plain],
        "PDM_IGNORE_ACTIVE_VENV=1 pdm sync",
        "PDM_IGNORE_ACTIVE_VENV=1 pdm run python -m pytest",
    );
    check(
        &["pyproject.toml", "poetry.lock", plain],
        &format!("{} install -n", python::POETRY),
        &format!("{} run python -m pytest", python::POETRY),
    );
}

#[test]
fn other_stacks() {
    check(&["pom.xml"], "", "mvn -B test");
    check(&["build.gradle.kts", "gradlew"], "", "./gradlew --no-daemon --continue cleanTest test");
    check(&["Gemfile=gem 'rspec'"], "bundle install", "bundle exec rspec");
    check(
        &["composer.json={}", "phpunit.xml"],
        "composer install --no-interaction",
        "vendor/bin/phpunit",
    );
    check(
        &["My App.sln"],
        "dotnet restore './My App.sln'",
        "dotnet test './My App.sln' --no-restore",
    );
    check(&["Makefile=all:\n\tcc a.c\ncheck test: all\n\t./a.out\n"], "", "make test");
    check(&["Makefile=test := 1\n.PHONY: test\nunit-test:\n"], "", "");
    check(&["README.md"], "", "");
}

#[test]
fn several_stacks() {
    check(&["go.mod", APP, "package-lock.json"], "npm ci", "go test -v ./... && npm test");
    check(&["go.mod", "Makefile=test:\n", "examples/a/Cargo.toml"], "", "go test -v ./...");
    check(&["go.mod", "tests/test_cli.py=import unittest"], "", "go test -v ./...");
    check(
        &["api/go.mod", &format!("my web/{APP}"), "my web/package-lock.json", "docs/Cargo.toml"],
        "(cd './my web' && npm ci)",
        "(cd ./api && go test -v ./...) && (cd './my web' && npm test)",
    );
}

#[test]
fn instruction_and_env_files() {
    let files = [
        "go.mod",
        "AGENTS.md",
        "api/CLAUDE.md",
        "vendor/x/AGENTS.md",
        ".env.example",
        "!.env",
        "!api/.env.local",
        "!node_modules/x/.env",
        "!build.log",
    ];
    let found = scan(&tree(&files, |it| it.into()));
    assert_eq!(found.stacks, ["go"]);
    assert_eq!(found.instruction_files, ["AGENTS.md", "api/CLAUDE.md"]);
    assert_eq!(found.env_files, [".env", "api/.env.local"]);
}
