//! The requirements that stand beside the split in the console. Each adds files of its own to the
//! sample, so that a visitor can publish them in any order.

pub struct Story {
    pub key: &'static str,
    pub title: &'static str,
    /// What the design promises.
    pub promise: &'static str,
    /// Asked before the first design, with its likely answers.
    pub question: Option<(&'static str, [&'static str; 2])>,
    pub steps: &'static [Step],
}

pub struct Step {
    pub id: &'static str,
    pub title: &'static str,
    pub after: &'static [&'static str],
    pub file: &'static str,
    pub content: &'static str,
}

pub const TIP: Story = Story {
    key: "tip",
    title: "Add a tip to the bill",
    promise: "`bill.sh tip 10 61.50 38.50` prints 110.00: the total with a tip of 10 percent.",
    question: None,
    steps: &[
        Step {
            id: "s1",
            title: "Add the tip command",
            after: &[],
            file: "commands/tip.sh",
            content: "percent=$1 && shift\ntotal=$(sum \"$@\")\n\n\
                # Half a cent or more is rounded up.\n\
                money $((total + (total * percent + 50) / 100))\n",
        },
        Step {
            id: "s2",
            title: "Test the usual tips",
            after: &["s1"],
            file: "tests/tip.sh",
            content: "check \"110.00\" tip 10 61.50 38.50\ncheck \"20.00\" tip 0 20.00\n",
        },
        Step {
            id: "s3",
            title: "Test the rounding",
            after: &["s1"],
            file: "tests/tip-rounding.sh",
            content: "check \"0.06\" tip 10 0.05\ncheck \"0.04\" tip 10 0.04\n",
        },
        Step {
            id: "s4",
            title: "Describe it",
            after: &["s2", "s3"],
            file: "docs/tip.md",
            content: "# tip\n\n`sh bill.sh tip PERCENT AMOUNT...` prints the total with a tip.\n",
        },
    ],
};

pub const ROUND: Story = Story {
    key: "round-up",
    title: "Round the total up to a whole amount",
    promise: "`bill.sh round 12.01` prints 13.00, and a whole amount stays as it is.",
    question: None,
    steps: &[
        Step {
            id: "s1",
            title: "Add the round command",
            after: &[],
            file: "commands/round.sh",
            content: "money $((($(sum \"$@\") + 99) / 100 * 100))\n",
        },
        Step {
            id: "s2",
            title: "Test it",
            after: &["s1"],
            file: "tests/round.sh",
            content: "check \"13.00\" round 12.01\ncheck \"12.00\" round 12.00\n",
        },
    ],
};

pub const CURRENCY: Story = Story {
    key: "currency",
    title: "Show the total with its currency",
    promise: "`bill.sh in EUR 12.50` prints 12.50 EUR. The script builds this whatever you answered.",
    question: Some((
        "Where does the currency go?",
        ["After the amount: 12.50 EUR", "Before it: EUR 12.50"],
    )),
    steps: &[Step {
        id: "s1",
        title: "Add the in command",
        after: &[],
        file: "commands/in.sh",
        content: "currency=$1 && shift\necho \"$(money \"$(sum \"$@\")\") $currency\"\n",
    }],
};

pub const RECEIPT: Story = Story {
    key: "receipt",
    title: "Print a receipt",
    promise: "`bill.sh receipt AMOUNT...` prints each amount on a line, and then the total.",
    question: None,
    steps: &[Step {
        id: "s1",
        title: "Add the receipt command",
        after: &[],
        file: "commands/receipt.sh",
        content: "printf '%10s\\n' \"$@\" ---------- \"$(money \"$(sum \"$@\")\")\"\n",
    }],
};

/// For whatever a visitor submits. `{key}` keeps two of them apart.
const UNKNOWN: Story = Story {
    key: "",
    title: "Your own requirement",
    promise: "A script cannot read your words, so it only leaves a note. Codex or Claude Code would build it.",
    question: None,
    steps: &[Step {
        id: "s1",
        title: "Leave a note",
        after: &[],
        file: "notes/{key}.md",
        content: "A real agent would have written the code.\n",
    }],
};

pub const ALL: [&Story; 4] = [&TIP, &ROUND, &CURRENCY, &RECEIPT];

pub fn of(key: &str) -> &'static Story {
    ALL.into_iter().find(|it| it.key == key).unwrap_or(&UNKNOWN)
}

impl Story {
    pub fn requirement_design(&self) -> String {
        format!(
            "# {}\n\n{}\n\n## Acceptance criteria\n\n- The above holds.\n- `sh test.sh` still passes.\n",
            self.title, self.promise
        )
    }

    pub fn technical_design(&self, key: &str) -> String {
        let row = |it: &Step| format!("| `{}` | {} |\n", it.file.replace("{key}", key), it.title);
        let rows: String = self.steps.iter().map(row).collect();
        format!(
            "# New files only\n\n`bill.sh` finds a command by its file.\n\n| File | Purpose |\n| --- | --- |\n{rows}"
        )
    }
}
