//! Text for a person. Whatever goes in is cleaned, so the only control sequences are our colours.

use std::fmt::Display;
use std::path::Path;
use std::sync::OnceLock;

use console::{Alignment, Style, Term, measure_text_width, pad_str, truncate_str};
use workspace_core::Error;

use super::text::{clean, one_line, reveal};

const LABEL_WIDTH: usize = 12;

/// The `--home` flag that a suggested command needs in order to reach this home.
static HOME_FLAG: OnceLock<String> = OnceLock::new();

pub fn suggest_home(home: &Path) {
    HOME_FLAG.get_or_init(|| format!("--home {}", shell_words::quote(&home.to_string_lossy())));
}

/// The `--server-url` flag that a suggested command needs in order to reach this daemon.
static SERVER_FLAG: OnceLock<String> = OnceLock::new();

pub fn suggest_server(url: &str) {
    SERVER_FLAG.get_or_init(|| format!("--server-url {}", shell_words::quote(url)));
}

fn with_home(hint: &str) -> String {
    let for_server = ["workspace web ", "workspace daemon "].iter().any(|it| hint.contains(it));
    let flags = HOME_FLAG.get().into_iter().chain(SERVER_FLAG.get().filter(|_| !for_server));
    flags.fold(hint.to_owned(), |hint, flag| with_flag(&hint, flag))
}

fn with_flag(hint: &str, flag: &str) -> String {
    let add = |hint: String, before: &str| {
        hint.replace(&format!("{before}workspace "), &format!("{before}workspace {flag} "))
    };
    ["\n", "`", ": "].into_iter().fold(format!("\n{hint}"), add).split_off(1)
}

pub struct Page {
    text: String,
    style: Style,
    /// That of the terminal, if it is one.
    width: Option<usize>,
    /// Where the last list of next steps ends.
    next_end: Option<usize>,
}

impl Page {
    pub fn for_stdout() -> Self {
        Self::new(&Term::stdout(), Style::new())
    }

    pub fn for_stderr() -> Self {
        Self::new(&Term::stderr(), Style::new().for_stderr())
    }

    fn new(term: &Term, style: Style) -> Self {
        Self {
            text: String::new(),
            style,
            next_end: None,
            width: term.size_checked().map(|it| it.1.into()),
        }
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn line(&mut self, text: impl Display) {
        self.styled(|it| it, text);
    }

    pub fn dim(&mut self, text: impl Display) {
        self.styled(Style::dim, text);
    }

    pub fn warn(&mut self, text: impl Display) {
        self.styled(Style::yellow, text);
    }

    pub fn good(&mut self, text: impl Display) {
        self.styled(Style::green, text);
    }

    pub fn heading(&mut self, text: impl Display) {
        self.gap();
        self.styled(Style::bold, text);
    }

    /// White on black in any theme, as a camera needs a QR code.
    pub fn picture(&mut self, text: impl Display) {
        text.to_string()
            .lines()
            .for_each(|line| self.styled(|it| it.white().bright().on_black(), line));
    }

    /// One empty line, except at the top.
    pub fn gap(&mut self) {
        if !matches!(self.text.as_str(), "" | "\n") && !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
    }

    /// Someone else's text, indented so that it cannot pass for ours.
    pub fn quote(&mut self, text: impl Display) {
        for line in clean(text).trim_end().lines() {
            self.line(format!("  {line}").trim_end());
        }
    }

    /// A label and its value. An empty value is left out.
    pub fn field(&mut self, label: &str, value: impl Display) {
        let mut label = one_line(label);
        for line in clean(value).lines() {
            let padded = pad_str(&label, LABEL_WIDTH, Alignment::Left, None);
            self.text += &format!("  {} {line}\n", self.style.clone().dim().apply_to(padded));
            label.clear();
        }
    }

    /// What a person can do now. Calls in a row make one list.
    pub fn next(&mut self, ways: impl IntoIterator<Item = impl Display>) {
        let mut label = if self.next_end == Some(self.text.len()) { "" } else { "Next:" };
        for way in ways {
            for line in clean(with_home(&way.to_string())).lines() {
                self.text += &format!("{:5} {line}\n", self.style.clone().cyan().apply_to(label));
                self.next_end = Some(self.text.len());
                label = "";
            }
        }
    }

    pub fn error(&mut self, error: &Error) {
        let label = self.style.clone().red().bold().apply_to("Error:");
        self.text += &format!("{label} {}\n", clean(&error.message).trim_end());
        self.next(&error.next);
    }

    /// On a terminal the last column is cut to fit, so it is the place for free text.
    pub fn table<const N: usize>(
        &mut self,
        header: [&str; N],
        rows: impl IntoIterator<Item = [String; N]>,
    ) {
        let mut table = vec![header.map(str::to_uppercase)];
        table.extend(rows.into_iter().map(|row| row.map(one_line)));
        let widths: [usize; N] = std::array::from_fn(|column| {
            table.iter().map(|row| measure_text_width(&row[column])).max().unwrap_or(0)
        });
        let fixed: usize = widths[..N - 1].iter().map(|width| width + 2).sum();
        let room = self.width.map_or(usize::MAX, |width| width.saturating_sub(fixed).max(20));
        for (index, row) in table.iter().enumerate() {
            let cells = row[..N - 1].iter().zip(widths);
            let start: String = cells
                .map(|(cell, width)| pad_str(cell, width + 2, Alignment::Left, None))
                .collect();
            let line = start + &truncate_str(&row[N - 1], room, "…");
            if index == 0 { self.dim(line.trim_end()) } else { self.line(line.trim_end()) }
        }
    }

    /// A unified diff. Nothing is hidden: control characters are spelled out.
    pub fn patch(&mut self, patch: &str) {
        for line in patch.lines() {
            let style: fn(Style) -> Style = match line.as_bytes() {
                [b'd', b'i', b'f', b'f', ..] => Style::bold,
                [b'+', ..] => Style::green,
                [b'-', ..] => Style::red,
                [b'@', ..] => Style::cyan,
                _ => |it| it,
            };
            self.styled(style, reveal(line));
        }
    }

    fn styled(&mut self, style: fn(Style) -> Style, text: impl Display) {
        self.text += &format!("{}\n", style(self.style.clone()).apply_to(clean(text)));
    }
}
