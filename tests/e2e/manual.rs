//! The manual: its generated pages are current, its commands exist, and its links lead somewhere.

use std::fmt::Write;
use std::fs;
use std::path::PathBuf;

use crate::harness::*;

fn pages() -> Vec<(PathBuf, String)> {
    let docs = fs::read_dir(project("docs")).unwrap().map(|it| it.unwrap().path());
    let pages = docs.filter(|it| it.extension().is_some_and(|it| it == "md"));
    let read = |path| (PathBuf::clone(&path), fs::read_to_string(path).unwrap());
    pages.chain([project("README.md")]).map(read).collect()
}

fn describe(world: &World, command: &str, page: &mut String) {
    let help = world.ok(format!("{command} --help")).stdout;
    let listed =
        help.split("\n\n").find_map(|it| it.strip_prefix("Commands:\n")).unwrap_or_default();
    let names = listed.lines().filter_map(|it| it.strip_prefix("  ")?.split(' ').next());
    // They are the same everywhere, so only the top says them.
    let own = match help.split_once("Global options:").filter(|_| !command.is_empty()) {
        Some((before, after)) => format!("{before}{}", &after[after.find("Examples:").unwrap()..]),
        None => help.clone(),
    };
    let own: Vec<_> = own.lines().map(str::trim_end).collect();
    let level = "#".repeat(command.matches(' ').count().clamp(1, 2) + 1);
    write!(page, "\n{level} workspace{command}\n\n```text\n{}\n```\n", own.join("\n")).unwrap();
    for name in names.filter(|it| !["", "help"].contains(it)) {
        describe(world, &format!("{command} {name}"), page);
    }
}

#[test]
fn the_command_reference_is_current() {
    let mut page = "# Command reference\n\nGenerated from `--help`.\n".to_owned();
    describe(&World::empty(), "", &mut page);
    assert_published("docs/commands.md", &page);
}

#[test]
fn the_api_reference_is_current() {
    let document = World::empty().json("api GET /api/openapi.json");
    let mut groups = std::collections::BTreeMap::<_, String>::new();
    for (path, methods) in document["paths"].as_object().unwrap() {
        for (method, it) in methods.as_object().unwrap() {
            let (method, summary) =
                (method.to_uppercase(), text(&it["summary"]).replace('\n', " "));
            let rows = groups.entry(text(&it["tags"][0])).or_default();
            writeln!(rows, "| `{method} {path}` | {summary} |").unwrap();
        }
    }
    let mut page =
        "# API reference\n\nGenerated from [the OpenAPI document](../web/openapi.json), which has \
        each route's fields.\n[Web service](web.md) says how to call it.\n"
            .to_owned();
    for (group, rows) in groups {
        write!(page, "\n## {group}\n\n| Route | Does |\n| --- | --- |\n{rows}").unwrap();
    }
    assert_published("docs/api.md", &page);
}

#[test]
fn each_command_in_the_manual_exists_with_its_flags() {
    let (world, mut count) = (World::empty(), 0);
    for (path, page) in pages() {
        let blocks = page.split("```sh\n").skip(1).map(|it| it.split("```").next().unwrap());
        for line in blocks.flat_map(str::lines).filter_map(|it| it.strip_prefix("workspace ")) {
            let words = shell_words::split(line).unwrap();
            let words = words.iter().take_while(|it| !["|", ">", "&&"].contains(&it.as_str()));
            // The flags before it are read first, and nothing runs.
            let output = Output::of(world.tool("workspace").args(words).arg("--help"));
            let is_placeholder = output.stderr.contains("invalid value");
            assert!(output.status == Some(0) || is_placeholder, "{}: {output}", path.display());
            count += 1;
        }
    }
    assert!(count > 30);
}

#[test]
fn each_link_in_the_manual_leads_somewhere() {
    for (path, page) in pages() {
        let links = page.split("](").skip(1).map(|it| it.split(')').next().unwrap());
        for link in links.filter(|it| !it.starts_with("http")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let found = fs::read(&target).unwrap_or_else(|_| panic!("{}: {link}", path.display()));
            let mut found = String::from_utf8_lossy(&found).to_lowercase();
            found.retain(|it| !it.is_ascii_punctuation() || "#-_".contains(it));
            let mut headings = found.lines().filter_map(|it| Some(it.split_once("# ")?.1));
            let has_anchor = anchor.is_empty() || headings.any(|it| it.replace(' ', "-") == anchor);
            assert!(has_anchor, "{}: {link}", path.display());
        }
    }
}

#[test]
fn there_is_a_man_page_for_each_command() {
    let world = World::empty();
    world.ok("man man1");
    let page = fs::read_to_string(world.path("man1/workspace-release-publish.1")).unwrap();
    assert_contains(page, r"\-\-dry\-run");
    assert!(world.entries("man1").contains(&"workspace.1".to_owned()));
}
