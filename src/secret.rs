//! Finds credentials in text, so that none is stored, shown or committed.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::Range;

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};
use regex::regex;
use serde_json::Value;

use crate::model::Repo;
use crate::process::Environment;
use crate::{Machine, tools};

/// What stands in the place of a secret.
pub const MARK: &str = "[redacted]";

/// Cheap to clone. Building one reads the repos' copied files.
#[derive(Clone)]
pub struct Redactor {
    known: AhoCorasick,
}

impl Redactor {
    pub fn for_repo(machine: &Machine, repo: &Repo) -> Self {
        Self::for_repos(machine, [repo])
    }

    pub fn for_repos<'a>(machine: &Machine, repos: impl IntoIterator<Item = &'a Repo>) -> Self {
        let mut known = Known::default();
        known.add_environment(&machine.environment);
        for repo in repos {
            known.add_urls(&repo.url);
            for (path, text) in tools::copied_settings(repo) {
                known.add_file(&path, &text);
            }
        }
        known.finish()
    }

    /// Borrows exactly when the text holds no secret.
    pub fn redact<'t>(&self, text: &'t str) -> Cow<'t, str> {
        mask(text, self.find(text).collect())
    }

    /// Where the secrets are, in no order. They may overlap.
    pub fn find(&self, text: &str) -> impl Iterator<Item = Range<usize>> {
        let known = self.known.find_iter(text).map(|it| it.range());
        known.chain(tokens(text)).chain(url_credentials(text))
    }

    pub fn redact_json(&self, value: &mut Value) {
        match value {
            Value::String(text) => {
                if let Cow::Owned(redacted) = self.redact(text) {
                    *text = redacted;
                }
            }
            Value::Array(items) => items.iter_mut().for_each(|it| self.redact_json(it)),
            Value::Object(fields) => {
                if fields.keys().any(|name| matches!(self.redact(name), Cow::Owned(_))) {
                    let old = std::mem::take(fields).into_iter();
                    fields.extend(old.map(|(name, it)| (self.redact(&name).into_owned(), it)));
                }
                fields.values_mut().for_each(|it| self.redact_json(it));
            }
            Value::Null | Value::Bool(_) | Value::Number(_) => {}
        }
    }
}

/// A remote's URL, fit to show. Over HTTP the user name goes too, since it is often the token.
pub fn redact_url(url: &str) -> String {
    let user =
        regex!(r"(?i)^(?:https?://([^/]*|[^/:]*:[0-9]*[^0-9/][^@]*)@|[a-z+]+://[^/:]*:([^/]*)@)");
    let user = user.captures(url).and_then(|it| it.get(1).or(it.get(2))).map(|it| it.range());
    mask(url, user.into_iter().chain(url_credentials(url)).collect()).into_owned()
}

fn tokens(text: &str) -> impl Iterator<Item = Range<usize>> {
    let forms = regex!(
        r"(?x-u)
    \b(?: gh[pousr]_\w{30,} | github_pat_\w{30,} | glpat-[\w-]{20,}     # GitHub, GitLab
        | sk-(?:ant|proj|svcacct|admin|or)-[\w-]{20,} | sk-[[:alnum:]]{32,}     # model vendors
        | hf_[[:alnum:]]{34,}
        | (?:AKIA|ASIA)[A-Z0-9]{16}\b | AIza[\w-]{35} | ya29\.[\w-]{30,}        # AWS, Google
        | xox[abeprs]-\d[\w-]{15,} | [sr]k_live_\w{16,} | SG\.[\w-]{22}\.[\w-]{43}
        | npm_[[:alnum:]]{36} | pypi-AgE[\w-]{40,}
        | eyJ\w{10,}\.eyJ[\w-]{10,}\.[\w-]{16,} )                               # JWT
    | \]\n [[:alnum:]+/=\s\\]{16,} -----END\ [A-Z\ ]*PRIVATE\ KEY(?:\ BLOCK)?-----  # after a cut's mark
    # A key's lines may be indented, escaped, in a diff, or cut off. A mention has none.
    | -----BEGIN\ [A-Z\ ]*PRIVATE\ KEY(?:\ BLOCK)?-----
      (?: (?: (?:[\s+-]|\\[rn])+
              (?:[[:alnum:]+/=]{16,} | (?:Proc-Type|DEK-Info|Version):\ [\w,.\ -]+) )+
          (?: (?:[\s+-]|\\[rn])+ (?:[[:alnum:]+/=]+(?:[\s+-]|\\[rn])+){0,2}
              END\ [A-Z\ ]*PRIVATE\ KEY(?:\ BLOCK)?----- )?
        | \s*\z )"
    );
    forms.find_iter(text).map(|it| it.range())
}

fn url_credentials(text: &str) -> impl Iterator<Item = Range<usize>> {
    let credential = regex!(
        r#"(?x)
        ://([[:word:]-]{20,})(?::x-oauth-basic|:)?@
        | ://[^\s/:"'?\#\[]*:([^\s/"'?\#]+)@
        | [?&](?:(?:access_|private_|auth_)?token|api_?key|password|client_secret)
          =([[:word:].~%+-]{12,})"#
    );
    let found = credential.captures_iter(text).filter_map(|it| it.iter().skip(1).flatten().next());
    found.filter(|it| !is_placeholder(it.as_str())).map(|it| it.range())
}

fn mask(text: &str, mut secrets: Vec<Range<usize>>) -> Cow<'_, str> {
    if secrets.is_empty() {
        return Cow::Borrowed(text);
    }
    secrets.sort_by_key(|it| it.start);
    let (mut masked, mut done) = (String::with_capacity(text.len()), 0);
    for secret in secrets {
        if secret.start >= done {
            masked.extend([&text[done..secret.start], MARK]);
        }
        done = done.max(secret.end);
    }
    Cow::Owned(masked + &text[done..])
}

/// The values that are secret on this machine, whatever their form.
#[derive(Default)]
struct Known(BTreeSet<String>);

impl Known {
    fn add_environment(&mut self, environment: &Environment) {
        for (name, value) in environment.variables() {
            let (name, value) = (name.to_string_lossy(), value.to_string_lossy());
            if is_credential_name(&name) || Environment::is_model_key(&name) {
                self.add(&value);
            }
            self.add_urls(&value);
        }
    }

    /// Reads `name=value` and `name: value`, which covers dotenv, INI, TOML, YAML and JSON.
    fn add_file(&mut self, path: &str, text: &str) {
        let settings = regex!(
            r#"(?x) ([[:word:].-]+) ["']? [\ \t]* [=:] [\ \t]*
            (?: "((?:[^"\\]|\\.)*)" | '([^']*)' | ([^\s{\[/]\S*|/[^\s/]\S*) )"#
        );
        for setting in settings.captures_iter(text) {
            let Some(value) = setting.iter().skip(2).flatten().next() else { continue };
            let unlabelled = tools::is_env_file(path) && looks_random(value.as_str());
            if unlabelled || is_credential_name(&setting[1]) {
                self.add(value.as_str());
            }
        }
        // A file that is one key, or the lines of a PEM key, which may be printed one by one.
        if text.contains("PRIVATE KEY-----") || text.trim().lines().count() == 1 {
            text.lines().map(str::trim).filter(|it| looks_random(it)).for_each(|it| self.add(it));
        }
        self.add_urls(text);
    }

    fn add_urls(&mut self, text: &str) {
        if text.contains("://") {
            url_credentials(text).for_each(|it| self.add(&text[it]));
        }
    }

    fn add(&mut self, value: &str) {
        let value = value.trim();
        if value.len() >= 8 && !is_word(value) && !is_path(value) && !is_placeholder(value) {
            let quoted = Value::from(value).to_string();
            self.0.extend([value.to_owned(), quoted[1..quoted.len() - 1].to_owned()]);
        }
    }

    fn finish(self) -> Redactor {
        let known = AhoCorasick::builder()
            .match_kind(MatchKind::LeftmostLongest)
            .kind(Some(AhoCorasickKind::NoncontiguousNFA))
            .build(self.0)
            .expect("the values are far below the automaton's size limit");
        Redactor { known }
    }
}

fn is_credential_name(name: &str) -> bool {
    let name = name.to_ascii_lowercase().replace(['-', '.'], "_");
    let last = name.rsplit('_').next().unwrap_or_default();
    let within = ["secret", "password", "passwd", "passphrase", "credential", "api_key", "_token_"];
    let about = ["file", "path", "dir", "url", "name", "id", "type", "helper", "store", "backend"];
    let named = within.iter().any(|it| name.contains(it))
        || ["token", "key"].iter().any(|it| name.ends_with(it))
        || ["pass", "auth", "pat", "salt"].contains(&last)
        || name.ends_with("_pwd");
    named && !about.contains(&last) && !name.contains("public")
}

/// Such as `postgres` or `86400000`: hiding it everywhere would garble ordinary text.
fn is_word(value: &str) -> bool {
    let plain = |is: fn(&u8) -> bool| value.as_bytes()[1..].iter().all(is);
    value.len() < 12
        && value.as_bytes()[0].is_ascii_alphanumeric()
        && (plain(u8::is_ascii_lowercase) || value.bytes().all(|it| it.is_ascii_digit()))
}

/// A base64 key can start with a slash too.
fn is_path(value: &str) -> bool {
    let base64 = looks_random(value)
        && value.contains(|it: char| it.is_ascii_uppercase())
        && !value.contains(['-', '_'])
        && value.matches('/').count() <= 3;
    ["/", "./", "../", "~/"].iter().any(|it| value.starts_with(it)) && !base64
}

fn is_placeholder(value: &str) -> bool {
    let variable = value
        .strip_prefix('$')
        .is_some_and(|name| name.bytes().all(|it| it.is_ascii_uppercase() || it == b'_'));
    variable
        || [MARK, "%s", "password"].contains(&value)
        || ["${", "$(", "{", "<", "your-", "your_"].iter().any(|it| value.starts_with(it))
        || value.bytes().all(|it| b"*xX.".contains(&it))
}

/// Long, and changing between letters and digits more often than a name with a version does.
fn looks_random(value: &str) -> bool {
    let body = value.trim_end_matches('=').as_bytes();
    let changes = body.windows(2).filter(|pair| {
        pair.iter().all(u8::is_ascii_alphanumeric)
            && pair[0].is_ascii_digit() != pair[1].is_ascii_digit()
    });
    body.len() >= 20
        && body.iter().all(|it| it.is_ascii_alphanumeric() || b"+/_-".contains(it))
        && changes.count() >= 4
}

#[cfg(test)]
mod tests {
    use super::*;

    fn redactor(variables: &[(&str, &str)], path: &str, file: &str) -> Redactor {
        let mut known = Known::default();
        known.add_environment(&Environment::new(
            variables.iter().map(|it| (it.0.into(), it.1.into())),
        ));
        known.add_file(path, file);
        known.finish()
    }

    /// What stands between `«` and `»` must go, and nothing else. Redacting again changes nothing.
    #[track_caller]
    fn check(redactor: &Redactor, marked: &str) {
        let parts = marked.split(['«', '»']).enumerate();
        let expected: String = parts.map(|(at, it)| if at % 2 == 1 { MARK } else { it }).collect();
        assert_eq!(redactor.redact(&marked.replace(['«', '»'], "")), expected);
        assert!(matches!(redactor.redact(&expected), Cow::Borrowed(_)));
    }

    #[test]
    fn a_key_goes_whole_wherever_a_long_text_is_cut() {
        let lines = format!("{}\n", "Qk3y".repeat(16)).repeat(20);
        let key = format!("-----BEGIN {0}-----\n{lines}-----END {0}-----\n", "PRIVATE KEY");
        let text = format!("{key}{}{key}", "More words. ".repeat(200));
        let cut = crate::limits::excerpt(&text, 1000);
        assert!(cut.matches("Qk3y").count() > 100);
        assert!(!redactor(&[], "", "").redact(&cut).contains("Qk3y"));
    }

    #[test]
    fn credentials_in_the_environment_go_and_its_other_values_stay() {
        let variables = [
            ("OPENAI_API_KEY", "dummy-model-key"),
            ("AWS_SECRET_ACCESS_KEY", "/k7Md3NG/bPx4fiCY9z1EXAMPLEKEY"),
            ("DATABASE_URL", "postgres://app:tr0ub4dor3@db/app"),
            ("PGPASSWORD", "postgres"),
            ("SSH_AUTH_SOCK", "/tmp/ssh-a1b2c3/agent.1"),
            ("SIGNING_KEY", "/home/me/keys/app.pem"),
            ("GIT_AUTHOR_NAME", "Some-Body 2"),
            ("PASSWORD_STORE_DIR", "my-store-2"),
            ("COMMIT", "0ca31c7a1b2c3d4e5f60718293a4b5c6d7e8f901"),
        ];
        let it = redactor(&variables, "", "");
        check(&it, "«dummy-model-key» «/k7Md3NG/bPx4fiCY9z1EXAMPLEKEY» «tr0ub4dor3»");
        variables[3..].iter().for_each(|(_, value)| check(&it, value));
    }

    #[test]
    fn credentials_in_copied_files_go() {
        let env = "export DB_PASS='two words 1'\r\nAPI_TOKEN=abc123def # mine\nMODE=development\n\
                   HOOK=9f8a7b6c5d4e3f2a1b0c9d8e\nBUCKET=uploads-production-2024\nSECRET=${OTHER}\n";
        check(
            &redactor(&[], ".env", env),
            "«two words 1» «abc123def» «9f8a7b6c5d4e3f2a1b0c9d8e» development ${OTHER} \
             uploads-production-2024",
        );
        let json = r#"{"db":{"host":"db.internal","password":"pa$$w0rd!"},"apiKey":"k-12345678"}"#;
        check(&redactor(&[], "a.json", json), "db.internal «pa$$w0rd!» «k-12345678»");
        check(&redactor(&[], "a.yml", "db:\n  password: pa55word9\n"), "«pa55word9»");
        check(&redactor(&[], ".npmrc", "//host/:_authToken=abc123def\n"), "«abc123def»");
        check(&redactor(&[], "master.key", "1a2b3c4d5e6f7a8b9c0d1e\n"), "«1a2b3c4d5e6f7a8b9c0d1e»");
    }

    #[test]
    fn known_forms_go() {
        let it = redactor(&[], "", "");
        let body = "a1B2".repeat(9);
        for start in ["ghp_", "github_pat_", "glpat-", "sk-ant-api03-", "sk-", "xoxb-1", "npm_"] {
            check(&it, &format!("密钥«{start}{body}», «{start}{body}»"));
        }
        check(&it, &format!("id=«AKIA{}»", "A7".repeat(8)));
        check(
            &it,
            "https://me:«p@ss»@host/a@b redis://:«pw»@host https://«0123456789abcdef0123»:x-oauth-basic@host https://host?token=«abcdef123456»&a",
        );
        check(&it, "task-list-of-things-to-do-and-more sk-learn http://host:80/a@b ssh://git@host");
        check(&it, "postgres://app:${PASSWORD}@db https://user:{password}@host");
    }

    #[test]
    fn a_private_key_goes_whole_and_a_mention_stays() {
        let it = redactor(&[], "", "");
        let [begin, end] = ["BEGIN", "END"].map(|it| format!("-----{it} RSA PRIVATE KEY-----"));
        let line = "MIIE+/ab".repeat(8);
        for gap in ["\n", "\r\n    ", "\\n", "\n+"] {
            check(&it, &format!("a «{begin}{gap}{line}{gap}{line}{gap}Zg=={gap}{end}» b"));
        }
        check(&it, &format!("«{begin}\n{line}»\n[cut]"));
        check(&it, &format!("if text.starts_with(\"{begin}\") {{"));
    }

    #[test]
    fn json_is_redacted_at_any_depth() {
        let mut value = serde_json::json!({"a": [{"s3cret-value": "is s3cret-value"}], "n": 1});
        redactor(&[("MY_TOKEN", "s3cret-value")], "", "").redact_json(&mut value);
        assert_eq!(value, serde_json::json!({"a": [{MARK: "is [redacted]"}], "n": 1}));
    }

    #[test]
    fn a_remote_keeps_its_host_and_path() {
        for (url, shown) in [
            ("https://me:p@ss@host/a.git", "https://[redacted]@host/a.git"),
            ("https://me:pa/ss@host/a.git", "https://[redacted]@host/a.git"),
            ("https://token@host/a.git", "https://[redacted]@host/a.git"),
            ("ssh://me:pass@host/a.git", "ssh://me:[redacted]@host/a.git"),
            ("https://host:8443/a@b.git", "https://host:8443/a@b.git"),
            ("ssh://git@host:22/a.git", "ssh://git@host:22/a.git"),
            ("git@host:a.git", "git@host:a.git"),
        ] {
            assert_eq!(redact_url(url), shown);
        }
    }
}
