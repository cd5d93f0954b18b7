//! Each driver against a program that prints a garbled version of a sound run.

use std::fs;
use std::sync::Arc;

use super::*;
use crate::fuzz::{Dice, cases};
use crate::home::Home;
use crate::limits::{EXCERPT_BYTES, KIB};
use crate::process::Launcher;

/// Plays a script to a driver. Checks what the engine relies on, and gives the run's end.
async fn play(provider: Provider, script: String) -> RunEnd {
    let root = tempfile::tempdir().unwrap();
    let folder = root.path().to_owned();
    fs::write(folder.join("script"), script).unwrap();
    let environment = Environment::default().with("HOME", &folder).with("TMPDIR", &folder);
    let machine = Machine {
        home: Home::new(&folder),
        config: Arc::default(),
        launcher: Launcher::new(concat!(env!("CARGO_MANIFEST_DIR"), "/src/tools/bare-keeper.sh")),
        environment: Arc::new(environment.clone()),
    };
    let command = Some("/bin/sh -c 'exec /bin/cat \"$HOME/script\"'".into());
    let agent = Agent { command, ..Agent::new("fuzzed".parse().unwrap(), provider) };
    let assignment =
        Assignment::new(JobId(1), JobKind::Implement, folder.clone(), folder.join("raw"));
    let assignment = Assignment { prompt: "Build it.".into(), environment, ..assignment };
    let ((signals, mut heard), (_controls, inbox)) = (mpsc::channel(8), mpsc::unbounded_channel());
    let listen = async {
        let mut total = Usage::default();
        while let Some(signal) = heard.recv().await {
            match signal {
                Signal::Said(_, text) => assert!(text.len() <= EXCERPT_BYTES + 100),
                Signal::Session(id) => assert!((1..=KIB).contains(&id.len())),
                Signal::Usage(usage) => total.add(usage),
                _ => {}
            }
        }
        // SQLite fails a sum that overflows, and JSON has no infinity.
        assert!(total.input_tokens.max(total.output_tokens) < 1 << 40, "{total:?}");
        assert!(total.cost_usd.is_none_or(|it| (0.0..1e9).contains(&it)), "{total:?}");
    };
    let work = run(&machine, &agent, assignment, signals, inbox, CancellationToken::new());
    tokio::join!(work, listen).0
}

fn garbled(dice: &mut Dice, sound: &str) -> String {
    let mut lines: Vec<Value> = sound.lines().map(|it| it.parse().unwrap()).collect();
    for _ in 0..=dice.below(6) {
        let (place, copy) = (dice.below(lines.len()), dice.pick(&lines).clone());
        match dice.below(6) {
            0 => lines.insert(place, copy),
            _ => dice.twist(&mut lines[place]),
        }
    }
    let mut script = lines.iter().map(|it| format!("{it}\n")).collect();
    if dice.below(4) == 0 {
        dice.garble(&mut script, sound);
    }
    script
}

/// The runs in `samples` are parted by empty lines. The first succeeds, and the rest are other
/// endings of it, which replace its last line.
async fn fuzz(provider: Provider, samples: &str) {
    let (sound, endings) = samples.split_once("\n\n").unwrap();
    let end = play(provider, format!("{sound}\n")).await;
    assert_eq!(end, RunEnd::Output(json!({"summary": "Done."})));
    let start = sound.rsplit_once('\n').unwrap().0;
    let mut runs: Vec<_> = endings.split("\n\n").map(|end| format!("{start}\n{end}")).collect();
    runs.push(sound.into());
    for mut dice in cases(150) {
        let sound = dice.pick(&runs);
        let script = garbled(&mut dice, sound);
        let played = tokio::spawn(Box::pin(play(provider, script.clone()))).await;
        assert!(played.is_ok(), "after:\n{script}");
    }
}

#[tokio::test]
async fn codex() {
    fuzz(Provider::Codex, include_str!("samples/codex.txt")).await;
}

#[tokio::test]
async fn claude() {
    fuzz(Provider::Claude, include_str!("samples/claude.txt")).await;
}

#[tokio::test]
async fn acp() {
    fuzz(Provider::Acp, include_str!("samples/acp.txt")).await;
}

#[tokio::test]
async fn command() {
    fuzz(Provider::Command, include_str!("samples/command.txt")).await;
}
