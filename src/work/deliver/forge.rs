//! GitHub's pull requests and GitLab's merge requests, through `gh api` and `glab api`.

use serde_json::{Value, json};

use crate::git::Client;
use crate::model::{self, Branch, RequestState, Sha};
use crate::work::site::Site;
use crate::{Code, Error, Result};

pub struct Forge<'a> {
    kind: model::Forge,
    client: Client<'a>,
    /// `None` for a repo at a path. The client then takes its own default, such as `GH_REPO`.
    address: Option<Address>,
}

#[derive(Debug, PartialEq)]
struct Address {
    host: String,
    /// Such as `shop/api`.
    path: String,
}

/// A request as the forge has it.
pub struct Found {
    pub number: u64,
    pub url: String,
    pub state: RequestState,
    pub head: Option<Sha>,
    /// The commit that its merge left on the target.
    pub merged: Option<Sha>,
}

const VARIABLES: &[(&str, &str)] = &[
    ("NO_COLOR", "1"),
    ("CLICOLOR_FORCE", "0"),
    ("GH_FORCE_TTY", ""),
    ("GH_PROMPT_DISABLED", "1"),
    ("GH_NO_UPDATE_NOTIFIER", "1"),
    ("GLAB_CHECK_UPDATE", "false"),
];

impl<'a> Forge<'a> {
    pub fn of(site: &'a Site) -> Self {
        use model::Forge::*;
        let (repo, address) = (site.repo(), Address::of(&site.repo().url));
        let named_so = address.as_ref().is_some_and(|it| it.host.contains("gitlab"));
        let kind = repo.forge.unwrap_or(if named_so { Gitlab } else { Github });
        let (program, remedy) = match kind {
            Github => ("gh", "Install the GitHub CLI, and run `gh auth login`."),
            Gitlab => ("glab", "Install the GitLab CLI, and run `glab auth login`."),
        };
        let (machine, folder) = (site.machine(), site.mirror.path());
        let client = Client { machine, repo, folder, program, variables: VARIABLES, remedy };
        Self { kind, client, address }
    }

    fn either<T>(&self, github: T, gitlab: T) -> T {
        if self.kind == model::Forge::Github { github } else { gitlab }
    }

    fn project(&self) -> String {
        let path = self.address.as_ref().map(|it| it.path.as_str());
        self.either(
            format!("repos/{}", path.unwrap_or("{owner}/{repo}")),
            format!("projects/{}", path.map_or(":fullpath".into(), encoded)),
        )
    }

    fn requests(&self) -> String {
        format!("{}/{}", self.project(), self.either("pulls", "merge_requests"))
    }

    pub async fn check_access(&self) -> Result<()> {
        self.call("GET", &self.project(), None).await.map(drop)
    }

    pub async fn get(&self, number: u64) -> Result<Found> {
        self.read(&self.call("GET", &format!("{}/{number}", self.requests()), None).await?)
    }

    /// The requests from one of the repo's own branches to another, newest first.
    pub async fn between(&self, branch: &Branch, target: &Branch) -> Result<Vec<Found>> {
        let (branch, target) = (encoded(branch.as_str()), encoded(target.as_str()));
        let owner = self.address.as_ref().and_then(|it| it.path.split('/').next());
        let query = self.either(
            format!("head={}%3A{branch}&base={target}", owner.unwrap_or("{owner}")),
            format!("source_branch={branch}&target_branch={target}"),
        );
        let list =
            self.call("GET", &format!("{}?state=all&{query}", self.requests()), None).await?;
        // GitLab also lists those from a fork's branch of the same name.
        let own = |it: &&Value| it["source_project_id"] == it["target_project_id"];
        list.as_array().into_iter().flatten().filter(own).map(|it| self.read(it)).collect()
    }

    pub async fn open(
        &self,
        branch: &Branch,
        target: &Branch,
        title: &str,
        text: &str,
    ) -> Result<Found> {
        let mut body = self.described(text);
        body["title"] = title.chars().take(250).collect::<String>().into();
        body[self.either("head", "source_branch")] = json!(branch);
        body[self.either("base", "target_branch")] = json!(target);
        self.read(&self.call("POST", &self.requests(), Some(body)).await?)
    }

    pub async fn describe(&self, number: u64, text: &str) -> Result<()> {
        let path = format!("{}/{number}", self.requests());
        self.call(self.either("PATCH", "PUT"), &path, Some(self.described(text))).await.map(drop)
    }

    fn described(&self, text: &str) -> Value {
        self.either(json!({"body": text}), json!({"description": without_quick_actions(text)}))
    }

    fn read(&self, it: &Value) -> Result<Found> {
        let sha = |it: &Value| it.as_str()?.parse::<Sha>().ok();
        let (number, url) =
            self.either((&it["number"], &it["html_url"]), (&it["iid"], &it["web_url"]));
        let state = match it["state"].as_str() {
            _ if it["merged_at"].is_string() => Some(RequestState::Merged),
            Some("merged") => Some(RequestState::Merged),
            Some("closed") => Some(RequestState::Closed),
            other => other.map(|_| RequestState::Open),
        };
        let url = url.as_str().filter(|it| it.starts_with("https://") || it.starts_with("http://"));
        let (Some(number), Some(url), Some(state)) = (number.as_u64(), url, state) else {
            return Err(
                self.failed(&format!("gave something that is no request: {:.300}", it.to_string()))
            );
        };
        let head = sha(self.either(&it["head"]["sha"], &it["sha"]));
        // After a fast-forward, GitLab names no commit of its own.
        let merged =
            sha(&it["merge_commit_sha"]).or(sha(&it["squash_commit_sha"])).or(head.clone());
        Ok(Found { number, url: url.into(), state, head, merged })
    }

    async fn call(&self, method: &str, path: &str, body: Option<Value>) -> Result<Value> {
        let mut words = vec!["api", path, "--method", method];
        words.extend(self.address.iter().flat_map(|it| ["--hostname", &it.host]));
        if body.is_some() {
            words.extend(["--header", "Content-Type: application/json", "--input", "-"]);
        }
        let input = body.map(|it| it.to_string()).unwrap_or_default();
        match self.client.run(&words, input.as_bytes()).await? {
            Ok(reply) => serde_json::from_str(&reply)
                .map_err(|it| self.failed(&format!("gave no JSON: {it}"))),
            Err(said) if ["HTTP 401", "auth login"].iter().any(|it| said.contains(it)) => {
                let program = self.client.program;
                Err(Error::new(Code::SignIn, format!("`{program}` is not signed in: {said}")).next(format!(
                    "Run `{program} auth login{}`. If you use a token in a variable, set it and run `workspace daemon restart`.",
                    self.address.as_ref().map(|it| format!(" --hostname {}", it.host)).unwrap_or_default()
                )))
            }
            Err(said) => Err(self.failed(&format!("failed at {method} {path}: {said}"))),
        }
    }

    fn failed(&self, what: &str) -> Error {
        let (program, name) = (self.client.program, &self.client.repo.name);
        Error::new(Code::Remote, format!("`{program}` {what}")).next(format!(
            "Check that `{program} api {}` reaches the repo. If it is on another kind of forge: \
             workspace repo update {name} --forge {}",
            self.project(),
            self.either("gitlab", "github")
        ))
    }
}

impl Address {
    /// Leaves out a credential and a port: the client has its own settings for the host.
    fn of(url: &str) -> Option<Self> {
        let (authority, path) = match url.split_once("://") {
            Some((_, rest)) => rest.split_once('/')?,
            None => url.split_once(':').filter(|(host, _)| !host.contains('/'))?,
        };
        let host = authority.rsplit('@').next()?.split(':').next()?;
        let path = path.trim_matches('/');
        let path = path.strip_suffix(".git").unwrap_or(path);
        // These hosts only serve SSH on the HTTPS port.
        let host = match host {
            "ssh.github.com" => "github.com",
            "altssh.gitlab.com" => "gitlab.com",
            host => host,
        };
        (!host.is_empty()).then(|| Self { host: host.to_lowercase(), path: path.into() })
    }
}

fn encoded(text: &str) -> String {
    percent_encoding::utf8_percent_encode(text, percent_encoding::NON_ALPHANUMERIC).to_string()
}

/// GitLab runs a line such as `/merge` as the user's command, and agents wrote much of the text.
fn without_quick_actions(text: &str) -> String {
    format!("\n{text}").replace("\n/", "\n\\/")[1..].to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_form_of_url_gives_its_host_and_path() {
        for url in [
            "https://github.com/shop/api",
            "https://me:token@GitHub.com:443/shop/api.git/",
            "git@github.com:shop/api.git",
            "ssh://git@ssh.github.com:443/shop/api.git",
        ] {
            let address = Address { host: "github.com".into(), path: "shop/api".into() };
            assert_eq!(Address::of(url), Some(address), "{url}");
        }
        assert_eq!([Address::of("/srv/a:b.git"), Address::of("file:///srv/api.git")], [None, None]);
    }

    #[test]
    fn a_report_cannot_command_gitlab() {
        assert_eq!(without_quick_actions("/merge\na/b\n/close"), "\\/merge\na/b\n\\/close");
    }
}
