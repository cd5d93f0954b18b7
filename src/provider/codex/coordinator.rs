//! Takes Codex's own tools away, and gives it those of one MCP server.

use serde_json::{Value, json};

use crate::process::Spec;
use crate::provider::wire::Wire;
use crate::provider::{Launch, McpServer, Step};

/// With the features that every thread has off, these are all that reach a shell or a file.
const FEATURES_OFF: [&str; 3] = ["shell_tool", "view_image", "sleep_tool"];

/// Changes the `config` of a thread that is about to start or resume.
pub async fn restrict(
    wire: &Wire,
    launch: &Launch<'_>,
    server: &McpServer,
    config: &mut Value,
) -> Step {
    for feature in FEATURES_OFF {
        config["features"][feature] = json!(false);
    }
    config["skills"] = json!({"include_instructions": false});
    config["model_catalog_json"] = json!(catalog_without_patches(wire, launch).await?);

    let mut server = json!(server);
    server["required"] = json!(true);
    server["default_tools_approval_mode"] = json!("approve");
    server["startup_timeout_sec"] = json!(60);
    // Settings are merged by name, and the user may have a server of their own under ours.
    let mut name = McpServer::NAME.to_owned();
    while config["mcp_servers"].get(&name).is_some() {
        name += "_run";
    }
    config["mcp_servers"][name] = server;
    Ok(())
}

/// No setting removes the patch tool: it belongs to a model's entry in the catalog.
async fn catalog_without_patches(wire: &Wire, launch: &Launch<'_>) -> Step<String> {
    // The server that is already running has the job's folder.
    let spec = Spec { exclusive: None, ..launch.spec_with(["debug", "models"]) };
    let listed = wire.output(&spec).await?;
    let mut catalog: Value = serde_json::from_slice(&listed.stdout).unwrap_or_default();
    let Some(models) = catalog.get_mut("models").and_then(Value::as_array_mut) else {
        let cause = String::from_utf8_lossy(&listed.stderr);
        return Err(wire.failed(&format!("could not list its models: {cause}")).into());
    };
    for model in models.iter_mut().filter_map(Value::as_object_mut) {
        model.insert("apply_patch_tool_type".into(), Value::Null);
    }
    Ok(launch.write("models.json", catalog.to_string()).await?.to_string_lossy().into_owned())
}
