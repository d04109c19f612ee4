//! The tools, through a registry.

use std::sync::Arc;

use echo_tools::{
    BlockInfo, BlockPos, Call, Caller, Catalog, Channel, EntityInfo, ErrorKind, Places, Registry, Role, Snapshot,
    Surface, ToolError, World,
};
use serde_json::{Value, json};

use super::*;

/// A bot that stands still, or is offline.
struct Standing(Option<Position>);

impl World for Standing {
    fn catalog(&self) -> Arc<Catalog> {
        Arc::default()
    }

    fn snapshot(&self) -> Result<Snapshot, ToolError> {
        let me = EntityInfo { position: self.0.ok_or(ToolError::offline("I am offline."))?, ..EntityInfo::default() };
        Ok(Snapshot { me, dimension: "the_nether".into(), ..Snapshot::default() })
    }

    fn block_at(&self, _: BlockPos) -> Result<Option<BlockInfo>, ToolError> {
        Ok(None)
    }

    fn states_near(&self, _: BlockPos, _: u32) -> Result<Vec<BlockInfo>, ToolError> {
        Ok(Vec::new())
    }

    fn find_states(&self, _: &[u32], _: BlockPos, _: u32, _: usize) -> Result<Vec<BlockPos>, ToolError> {
        Ok(Vec::new())
    }
}

fn registry(store: &Store, position: Option<Position>) -> Registry {
    registry_of(&store.scope("w", "Echo"), position)
}

pub(super) fn registry_of(scope: &crate::Scope, position: Option<Position>) -> Registry {
    let registry = Registry::new();
    registry.add(scope.tools(Arc::new(Standing(position))));
    registry
}

fn friend(name: &str) -> Call {
    Call::new(Caller::player(name, Role::Friend).on(Channel::AloudAmongFriends), Surface::Model)
}

fn owner() -> Call {
    Call::new(Caller::mcp(false), Surface::Mcp)
}

fn kind(outcome: Result<Value, ToolError>) -> ErrorKind {
    outcome.unwrap_err().kind
}

#[tokio::test]
async fn a_fact_is_remembered_recalled_corrected_and_forgotten_by_its_own_player() {
    let home = Home::new();
    let store = home.open().await;
    let tools = registry(&store, Some(Position { x: 1.5, y: 64.0, z: -2.0 }));
    let old = tools.call("remember", json!({ "text": "This is our base" }), friend("Steve")).await.unwrap();
    assert_eq!((&old["player"], &old["position"]["x"]), (&json!("Steve"), &json!(1.5)));

    let correction = json!({ "text": "We left that base", "replaces": old["id"] });
    assert_eq!(kind(tools.call("remember", correction.clone(), friend("Alex")).await), ErrorKind::Denied);
    let new = tools.call("remember", correction, friend("Steve")).await.unwrap();
    let query = json!({ "query": "base", "table": "facts", "since": "2d", "player": "" });
    assert_eq!(tools.call("recall", query, friend("Alex")).await.unwrap(), json!({ "memories": [new] }));
    assert_eq!(
        kind(tools.call("recall", json!({ "query": "base", "since": "soon" }), owner()).await),
        ErrorKind::Invalid
    );

    assert_eq!(kind(tools.call("forget", json!({ "id": new["id"] }), friend("Alex")).await), ErrorKind::Denied);
    assert_eq!(tools.call("forget", json!({ "id": new["id"] }), friend("Steve")).await.unwrap()["forgotten"], 2);
    assert_eq!(tools.call("list_memories", json!({}), owner()).await.unwrap()["total"], 0);
}

#[tokio::test]
async fn a_private_fact_does_not_exist_for_others() {
    let home = Home::new();
    let store = home.open().await;
    let tools = registry(&store, None);
    let secret =
        tools.call("remember", json!({ "text": "gold in my bed", "private": true }), friend("Steve")).await.unwrap();
    assert_eq!(tools.call("recall", json!({ "query": "gold" }), friend("Alex")).await.unwrap()["memories"], json!([]));
    assert_eq!(kind(tools.call("forget", json!({ "id": secret["id"] }), friend("Alex")).await), ErrorKind::Invalid);
    let correction = json!({ "text": "gold in my attic", "replaces": secret["id"] });
    let whisper = Call::new(Caller::player("Steve", Role::Friend).on(Channel::Whisper), Surface::Model);
    assert_eq!(tools.call("remember", correction, whisper).await.unwrap()["private"], true);
}

#[tokio::test]
async fn only_an_owner_lessens_protection() {
    let home = Home::new();
    let store = home.open().await;
    let tools = registry(&store, Some(Position { x: 1.5, y: 64.0, z: -2.0 }));
    let saved = tools.call("save_place", json!({ "name": " Home " }), friend("Steve")).await.unwrap();
    assert_eq!((&saved["summary"], &saved["dimension"]), (&json!("Saved Home at (1, 64, -2)."), &json!("the_nether")));
    let typo = tools.call("protect", json!({ "place": "hom", "radius": 9 }), friend("Steve")).await.unwrap_err();
    assert!(typo.message.contains("Did you mean Home?"), "{typo}");
    tools.call("protect", json!({ "place": "home", "radius": 9 }), friend("Steve")).await.unwrap();

    let (moved, id) = (json!({ "name": "home", "x": 500, "y": 64, "z": 0 }), store.all().await.remove(0).id);
    let lifted = json!({ "place": "home", "radius": 0 });
    for (tool, arguments) in [("protect", &lifted), ("save_place", &moved), ("forget", &json!({ "id": id }))] {
        assert_eq!(kind(tools.call(tool, arguments.clone(), friend("Steve")).await), ErrorKind::Denied, "{tool}");
    }
    assert_eq!(tools.call("save_place", moved, owner()).await.unwrap()["protected_radius"], 9);
    tools.call("protect", lifted, owner()).await.unwrap();
    assert_eq!(store.scope("w", "Echo").places().await.unwrap()[0].protected_radius, None);
}

#[tokio::test]
async fn a_place_needs_a_name_and_a_whole_position() {
    let home = Home::new();
    let tools = registry(&home.open().await, None);
    assert_eq!(kind(tools.call("save_place", json!({ "name": "home" }), owner()).await), ErrorKind::Offline);
    for arguments in
        [json!({ "name": " " }), json!({ "name": "a", "x": 1 }), json!({ "name": "a", "x": 1e30, "y": 0, "z": 0 })]
    {
        assert_eq!(kind(tools.call("save_place", arguments, owner()).await), ErrorKind::Invalid);
    }
}

#[tokio::test]
async fn the_models_tools_fit_their_share_of_the_prompt() {
    let home = Home::new();
    let listed = |tool: &Arc<echo_tools::Tool>| {
        let function =
            json!({ "name": tool.spec.name, "description": tool.spec.description, "parameters": tool.input_schema });
        json!({ "type": "function", "function": function }).to_string().len()
    };
    let bytes: usize = registry(&home.open().await, None).list(Surface::Model).iter().map(listed).sum();
    assert!(bytes <= 1600, "{bytes} bytes");
}
