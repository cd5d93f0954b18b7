//! Seeded mutation of text and JSON, for the tests of what reads other programs' output.
//!
//! `FUZZ_SCALE` multiplies the number of cases, and `FUZZ_SEED` chooses others.

use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::{Value, json};

const NUMBERS: &str = "0 1 -1 255 4294967295 4294967296 9223372036854775807 18446744073709551615 \
    99999999999999999999999 253402207200 1.7e308 -0.0";
const PIECES: [&str; 22] = [
    "", " ", "\n", "\r", "\t", "\0", "\u{feff}", "\x1b[", "\x1b]", "é", "好", "🙂", "(", ")", "[",
    "\"", "'", "<", "{", "```", "../", " - ",
];

pub struct Dice(u64);

/// The dice of each case.
pub fn cases(usual: u64) -> impl Iterator<Item = Dice> {
    let setting = |name| std::env::var(name).map_or(1, |it| it.parse::<u64>().expect("a number"));
    let first = setting("FUZZ_SEED") << 32;
    (first..first + usual * setting("FUZZ_SCALE")).map(Dice)
}

impl Dice {
    pub fn below(&mut self, bound: usize) -> usize {
        let mut hasher = DefaultHasher::new();
        self.0.hash(&mut hasher);
        self.0 = hasher.finish();
        self.0 as usize % bound.max(1)
    }

    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.below(items.len())]
    }

    fn number(&mut self) -> &'static str {
        self.pick::<&str>(&NUMBERS.split(' ').collect::<Vec<_>>())
    }

    /// One change to a text. `other` lends it lines.
    pub fn garble(&mut self, text: &mut String, other: &str) {
        let start = text.floor_char_boundary(self.below(text.len() + 1));
        let end = text.floor_char_boundary(start + self.below(12));
        let line = text[..start].rfind('\n').map_or(0, |it| it + 1)
            ..text[start..].find('\n').map_or(text.len(), |it| start + it + 1);
        match self.below(8) {
            0 => text.truncate(start),
            1 => text.replace_range(line, ""),
            2 => text.insert_str(line.start, &text[line].repeat(1 + self.below(3))),
            3 => {
                let lent = other.split_inclusive('\n').skip(self.below(other.lines().count()));
                text.insert_str(line.start, &lent.take(1 + self.below(4)).collect::<String>());
            }
            4 => text.insert_str(start, &self.pick(&PIECES).repeat(self.below(600))),
            5 => text.replace_range(start..end, self.pick::<&str>(&PIECES)),
            _ => {
                if let Some(at) = text[start..].find(|it: char| it.is_ascii_digit()) {
                    text.replace_range(start + at..=start + at, self.number());
                }
            }
        }
    }

    /// One change, at any depth, that leaves it valid JSON.
    pub fn twist(&mut self, value: &mut Value) {
        let mut parts: Vec<&mut Value> = match value {
            Value::Object(fields) => fields.values_mut().collect(),
            Value::Array(items) => items.iter_mut().collect(),
            _ => Vec::new(),
        };
        if !parts.is_empty() && self.below(4) > 0 {
            let part = parts.swap_remove(self.below(parts.len()));
            return self.twist(part);
        }
        *value = match (self.below(9), value.take()) {
            (0..=3, Value::String(mut text)) => {
                self.garble(&mut text, "");
                text.into()
            }
            (0..=5, Value::Number(_)) | (0, _) => self.number().parse().expect("it is JSON"),
            (1 | 4, old) => json!([old, old]),
            (2, old) => json!({"type": old}),
            (3 | 5, _) => json!(self.pick(&PIECES)),
            (6, _) => json!(true),
            (7, _) => json!({}),
            _ => Value::Null,
        };
    }
}
