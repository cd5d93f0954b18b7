//! The OpenAPI document.

use std::collections::BTreeSet;

use crate::device::*;
use crate::harness::*;

fn texts_of<'a>(field: &str, value: &'a Value) -> Vec<&'a str> {
    let inner: Vec<_> = match value {
        Value::Object(fields) => fields.values().collect(),
        Value::Array(items) => items.iter().collect(),
        _ => Vec::new(),
    };
    inner.into_iter().flat_map(|it| texts_of(field, it)).chain(value[field].as_str()).collect()
}

#[test]
fn the_openapi_document_is_whole_and_is_the_one_in_the_tree() {
    let world = World::empty();
    let document = world.ok("api GET /api/openapi.json").json();
    assert_eq!(Web::start(&world).pair(&world).get("/api/openapi.json").ok(), document);
    for reference in texts_of("$ref", &document) {
        assert!(document.pointer(&reference[1..]).is_some(), "{reference} leads nowhere");
    }
    let ids = texts_of("operationId", &document);
    assert_eq!(ids.len(), BTreeSet::from_iter(&ids).len());

    assert_published("web/openapi.json", &format!("{document:#}\n"));
}
