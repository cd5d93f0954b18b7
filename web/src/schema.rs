//! The JSON Schema of one of the API's types, as a document of its own.

use serde_json::{Value, json};
use utoipa::ToSchema;

pub fn schema_of<T: ToSchema>() -> Value {
    let mut parts = Vec::new();
    T::schemas(&mut parts);
    let parts: serde_json::Map<_, _> =
        parts.into_iter().map(|(name, it)| (name, json!(it))).collect();
    let mut schema = json!(T::schema());
    schema["$schema"] = json!("https://json-schema.org/draft/2020-12/schema");
    schema["components"] = json!({"schemas": parts});
    schema
}
