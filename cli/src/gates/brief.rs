//! What a person needs to see in order to answer.

use workspace_core::Result;
use workspace_core::model::*;
use workspace_web::dto::*;

use crate::client::Client;
use crate::terminal::text::{self, reveal, words};
use crate::terminal::{Page, note, programs};
use crate::views;

pub struct Brief {
    pub approval: ApprovalView,
    /// The designs and their review, or the coder's blocker.
    pub documents: Vec<ArtifactDetail>,
    /// At the finals gate.
    pub requirement: Option<RequirementDetail>,
    /// After a change to the requirement: how the designs differ from those that were built from.
    pub differences: Vec<ArtifactDiff>,
    /// At the publish gate, with `changes`.
    pub release: Option<ReleaseDetail>,
    pub changes: Vec<RepoDiff>,
    /// The release's repos, which say how each is delivered.
    repos: Vec<RepoView>,
}

impl Brief {
    pub async fn load(client: &Client, approval: ApprovalView) -> Result<Self> {
        let (mut documents, mut requirement, mut release, mut changes) =
            (vec![], None, None, vec![]);
        let (mut ids, mut differences) = (Vec::new(), Vec::new());
        let mut repos = Vec::new();
        match (&approval.subject, &approval.requirement, &approval.release) {
            (Subject::ArtifactFinalization { latest }, Some(key), _) => {
                ids.extend(latest.ids());
                let query =
                    [("requirement", key.as_str()), ("type", ArtifactKind::AnalysisReview.into())];
                let reviews = client.list::<ArtifactSummary>("artifacts", &query).await?;
                let found = client.requirement(key).await?;
                if let Some(old) = found.design.as_ref().and_then(|it| it.previous) {
                    for (from, to) in old.ids().iter().zip(&ids) {
                        differences.push(client.get(&format!("artifacts/{from}/diff/{to}")).await?);
                    }
                }
                ids.extend(reviews.items.last().map(|it| it.id));
                requirement = Some(found);
            }
            (Subject::ImplementationBlocker { blocker }, ..) => ids.push(*blocker),
            (Subject::PublishConfirmation { .. }, _, Some(key)) => {
                changes =
                    client.get::<List<RepoDiff>>(&format!("releases/{key}/diff")).await?.items;
                release = Some(client.release(key).await?);
                for repo in release.iter().flat_map(|it| &it.repos) {
                    repos.push(client.get(&format!("repos/{}", repo.name)).await?);
                }
            }
            _ => {}
        }
        for id in ids {
            documents.push(client.get(&format!("artifacts/{id}")).await?);
        }
        Ok(Self { approval, documents, requirement, differences, release, changes, repos })
    }

    /// For a person at the terminal: the long part in the pager, then the facts beside the form.
    pub fn present(&self) {
        programs::page(|page| {
            if !self.documents.is_empty() || !self.changes.is_empty() {
                page.line("");
            }
            self.reading(page);
            for change in &self.changes {
                page.heading(format_args!("{} → {}", change.repo, change.target));
                views::patches(page, change);
            }
        });
        note(|page| {
            page.line("");
            self.facts(page);
        });
    }

    /// For a person who answers with another command.
    pub fn for_later(&self, page: &mut Page) {
        self.reading(page);
        page.gap();
        self.facts(page);
        page.gap();
        page.next(ways_to_answer(&self.approval));
    }

    pub fn offers_quick(&self) -> bool {
        self.requirement.as_ref().and_then(|it| it.design.as_ref()).is_some_and(|it| it.small)
    }

    fn reading(&self, page: &mut Page) {
        for it in &self.documents {
            page.heading(format_args!(
                "The {}, version {} by {} (artifact {})",
                words(it.kind),
                it.version,
                it.created_by,
                it.id
            ));
            page.quote(&it.content);
        }
        for it in self.differences.iter().filter(|it| !it.patch.is_empty()) {
            page.heading("What has changed from the design that was built from");
            page.patch(&it.patch);
        }
        let design = self.requirement.as_ref().and_then(|it| it.design.as_ref());
        for step in design.into_iter().flat_map(|it| &it.imported_plan) {
            page.heading(format_args!("Step {}: {}", step.id, step.title));
            page.quote(&step.instructions);
        }
    }

    fn facts(&self, page: &mut Page) {
        let it = &self.approval;
        page.warn(format_args!("Approval {}: {}", it.id, it.title));
        page.field(
            "For",
            format_args!("{}: {}", views::owner(&it.requirement, &it.release, it.chat), it.about),
        );
        match &it.subject {
            Subject::RequirementClarification { questions } => {
                for (number, question) in (1..).zip(questions) {
                    page.field(&format!("Question {number}"), &question.text);
                    question.choices.iter().for_each(|it| page.field("", format_args!("- {it}")));
                }
            }
            Subject::TestCommandMissing { repos, .. } => {
                repos.iter().for_each(|it| page.field(it.repo.as_str(), &it.why));
            }
            Subject::ProviderPermission { summary, .. } => page.field("Request", reveal(summary)),
            _ => {}
        }
        if let Some(requirement) = &self.requirement {
            self.review(page);
            if self.offers_quick() {
                page.field("Size", "small: with `\"quick\": true` two more agent runs are enough");
            }
            baselines(page, requirement);
            views::waivers(page, &requirement.waivers);
        }
        if let Some(release) = &self.release {
            self.evidence(page, release);
        }
    }

    fn review(&self, page: &mut Page) {
        let [designs @ .., review] = self.documents.as_slice() else { return };
        let Some(passed) = review.passed else { return };
        let verdict = if passed { "passed" } else { "failed" };
        let edited = designs.iter().any(|it| it.id > review.id);
        let since = if edited { "; it did not see the edits made since" } else { "" };
        page.field("Review", format_args!("{verdict}, by {}{since}", review.created_by));
    }

    fn evidence(&self, page: &mut Page, release: &ReleaseDetail) {
        page.field("Requirements", text::list(&release.requirements));
        let report = release.test_run.as_ref().and_then(|it| it.report);
        page.field("Test report", text::maybe(report.map(|id| format!("artifact {id}"))));
        views::waivers(page, &release.waivers);
        for repo in &release.repos {
            let change = self.changes.iter().find(|it| it.repo == repo.name);
            match (views::release::published(repo).filter(|_| repo.published_sha.is_some()), change)
            {
                (Some(published), _) => {
                    page.heading(format_args!("{}: already {published}", repo.name))
                }
                (None, Some(change)) => views::change(page, change),
                (None, None) => page.heading(format_args!("{} → {}", repo.name, repo.target)),
            }
            let settings = self.repos.iter().find(|it| it.name == repo.name);
            page.field("Publishes", text::maybe(settings.map(views::release::delivery)));
            views::release::tests(page, release, &repo.name);
        }
    }
}

pub fn ways_to_answer(it: &ApprovalView) -> [String; 2] {
    let command = format!("workspace approval respond {}", it.id);
    let data = shell_words::quote(&it.example.to_string()).into_owned();
    [format!("In a terminal: {command}"), format!("Or with the answer: {command} --data {data}")]
}

pub fn has_baselines(it: &RequirementDetail) -> bool {
    it.evidence.iter().all(|it| it.baseline.is_some())
}

pub fn baselines(page: &mut Page, it: &RequirementDetail) {
    for (repo, evidence) in it.repos.iter().zip(&it.evidence) {
        let found = evidence.baseline.as_ref().map(views::requirement::baseline);
        let found = found.as_deref().unwrap_or("no result yet");
        page.field(
            "Baseline",
            format_args!("{} of {} without the change: {found}", repo.target, repo.name),
        );
        if !evidence.sandboxed {
            let reach = "can write wherever you can";
            page.field("Sandbox", format_args!("none: the commands of {} {reach}", repo.name));
        }
    }
}
