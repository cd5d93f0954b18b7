//! What an agent returns at the end of a job. The doc comments reach the model, in the schema.

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use utoipa::ToSchema;

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
pub struct AnalysisOutput {
    /// Markdown: what changes for the user, with acceptance criteria. Null when you ask questions.
    pub requirement_design: Option<String>,
    /// Markdown: how to build it in this code. Null when you ask questions.
    pub technical_design: Option<String>,
    /// Only what you cannot settle by reading the code. Empty when you return the designs.
    #[serde(default, deserialize_with = "or_empty")]
    pub questions: Vec<Question>,
    /// True if one coder can build it in one sitting, and one reviewer judge it in one reading.
    #[serde(default, deserialize_with = "or_empty")]
    pub small: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, ToSchema)]
pub struct Question {
    pub text: String,
    /// The likely answers, the one you recommend first.
    #[serde(default, deserialize_with = "or_empty")]
    pub choices: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
pub struct ReviewOutput {
    pub passed: bool,
    /// Your verdict and its main reason, in a few sentences.
    #[serde(default, deserialize_with = "or_empty")]
    pub summary: String,
    #[serde(default, deserialize_with = "or_empty")]
    pub issues: Vec<Finding>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
pub struct Finding {
    pub severity: Severity,
    #[serde(default, deserialize_with = "or_empty")]
    pub title: String,
    /// Where it is and how you know: file and line, or the input that goes wrong.
    #[serde(default, deserialize_with = "or_empty")]
    pub evidence: String,
    /// The smallest change that would settle it.
    #[serde(default, deserialize_with = "or_empty")]
    pub suggestion: String,
}

words!(
    #[derive(JsonSchema)]
    Severity { Low, Medium, High, Critical }
);

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
pub struct PlanOutput {
    pub steps: Vec<PlannedStep>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, ToSchema)]
pub struct PlannedStep {
    /// Short and unique within the plan, such as `s1`.
    pub id: String,
    /// Imperative and under 70 characters: it becomes the commit's subject.
    pub title: String,
    /// What to change, where, and how to tell that the step is done.
    #[serde(default, deserialize_with = "or_empty")]
    pub instructions: String,
    /// The ids of the steps that must pass first.
    #[serde(default, deserialize_with = "or_empty")]
    pub depends_on: Vec<String>,
    /// The headings that it stands under in a long plan, outermost first. Usually empty.
    #[serde(default, deserialize_with = "or_empty")]
    pub headings: Vec<String>,
    /// It changes nothing, and reports what the steps that depend on it need to know.
    #[serde(default, deserialize_with = "or_empty")]
    pub read_only: bool,
}

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
pub struct CodingOutput {
    /// What you changed and how you checked it. Null when you report a blocker.
    pub summary: Option<String>,
    /// Markdown: why the design cannot be built, and the options. Otherwise null.
    pub blocker: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
pub struct InferOutput {
    /// One `sh` command that runs all the tests from the repo's root, or null if there are none.
    pub command: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
pub struct TestOutput {
    /// True only if the tests passed and every acceptance criterion holds.
    pub passed: bool,
    /// False if the output shows that the command ran no test at all.
    pub tests_ran: Option<bool>,
    /// Markdown: the result, and the evidence for each acceptance criterion.
    #[serde(default, deserialize_with = "or_empty")]
    pub report: String,
    #[serde(default, deserialize_with = "or_empty")]
    pub bugs: Vec<ReportedBug>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
pub struct ReportedBug {
    /// The key of the requirement whose change must be fixed.
    pub requirement: String,
    /// The name of the repo that holds the fault.
    pub repo: String,
    pub title: String,
    pub severity: Option<Severity>,
    pub file: Option<String>,
    /// How to reproduce it, with the expected and the actual result.
    #[serde(default, deserialize_with = "or_empty")]
    pub steps: String,
}

/// A field that is null reads the same as one that is left out.
pub(super) fn or_empty<'de, D, T>(input: D) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: Deserialize<'de> + Default,
{
    Ok(Option::deserialize(input)?.unwrap_or_default())
}
