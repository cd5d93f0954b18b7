//! A job's output schema as each CLI takes it, and the output as a model writes it.

use schemars::Schema;
use schemars::transform::{RecursiveTransform, Transform};
use serde_json::Value;

use super::program::failure;
use crate::model::{Agent, JobKind};
use crate::{Code, Result};

/// Without the `$schema` draft, at which Claude Code refuses to start.
pub fn plain(kind: JobKind) -> Schema {
    let mut schema = Schema::try_from(kind.schema()).expect("a derived schema is an object");
    schema.remove("$schema");
    schema
}

/// For OpenAI's strict mode: closed objects, every property required, nothing beside a `$ref`.
pub fn strict(kind: JobKind) -> Schema {
    let mut schema = plain(kind);
    RecursiveTransform(|schema: &mut Schema| {
        let Some(schema) = schema.as_object_mut() else { return };
        schema.remove("default");
        if schema.contains_key("$ref") {
            schema.retain(|keyword, _| keyword == "$ref");
        }
        if let Some(variants) = schema.remove("oneOf") {
            schema.insert("anyOf".into(), variants);
        }
        if let Some(Value::Object(properties)) = schema.get("properties") {
            schema.insert("required".into(), properties.keys().cloned().collect());
            schema.insert("additionalProperties".into(), false.into());
        }
    })
    .transform(&mut schema);
    schema
}

/// A last message that is JSON, bare or fenced. JSON inside prose may be a quotation, not a verdict.
pub fn output_in(agent: &Agent, message: &str) -> Result<Value> {
    let message = message.trim();
    let fenced = message.strip_prefix("```").and_then(|it| it.strip_suffix("```"));
    serde_json::from_str(fenced.map_or(message, |it| it.trim_start_matches("json"))).map_err(|_| {
        let what = format!("ended without the JSON result. Its last message was: {message}");
        failure(agent, Code::InvalidOutput, &what)
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use strum::VariantArray;

    use super::*;

    #[test]
    fn strict_schemas_use_only_what_strict_mode_allows() {
        const ALLOWED: &str = "$defs $ref additionalProperties anyOf description enum items \
            properties required title type";
        for kind in JobKind::VARIANTS {
            let mut schema = strict(*kind);
            assert_eq!(schema.get("type"), Some(&json!("object")));
            RecursiveTransform(|schema: &mut Schema| {
                let Some(schema) = schema.as_object() else { return };
                for keyword in schema.keys() {
                    assert!(ALLOWED.split(' ').any(|it| it == keyword), "{kind}: {keyword}");
                }
                if let Some(Value::Object(properties)) = schema.get("properties") {
                    assert_eq!(schema["required"], json!(properties.keys().collect::<Vec<_>>()));
                    assert_eq!(schema["additionalProperties"], false);
                }
            })
            .transform(&mut schema);
        }
    }
}
