//! Who reads and changes which rows.

use std::sync::Arc;

use echo_tools::{Call, Caller, Channel, ErrorKind, Identity, Memory, Places, Role, Surface};
use serde_json::{Value, json};

use super::{tools::registry_of, *};
use crate::{Kind, Scope};

fn whispering(name: &str, role: Role) -> Caller {
    Caller::player(name, role).on(Channel::Whisper)
}

async fn call(scope: &Scope, caller: &Caller, tool: &str, arguments: Value) -> Result<Value, echo_tools::ToolError> {
    let tools = registry_of(scope, Some(Position { x: 1.0, y: 64.0, z: 2.0 }));
    tools.call(tool, arguments, Call::new(caller.clone(), Surface::Order)).await
}

async fn recalled(scope: &Scope, caller: &Caller) -> Vec<String> {
    let found = call(scope, caller, "recall", json!({ "query": "gold", "limit": 20 })).await.unwrap();
    let mut rows = texts(serde_json::from_value(found["memories"].clone()).unwrap());
    rows.sort();
    rows
}

#[tokio::test]
async fn each_reader_gets_only_what_all_who_hear_the_answer_may_know() {
    let home = Home::new();
    let store = home.open().await;
    let scope = store.scope("w", "Echo");
    let sam = Caller::player("Sam", Role::Owner);
    call(&scope, &sam, "remember", json!({ "text": "gold told aloud" })).await.unwrap();
    call(&scope, &whispering("Sam", Role::Owner), "remember", json!({ "text": "gold whispered" })).await.unwrap();
    call(&scope, &whispering("Gus", Role::Guest), "remember", json!({ "text": "gold of a guest" })).await.unwrap();
    scope.record(vec![said("Fay", "gold in chat")]).await.unwrap();
    store.import(vec![Record { kind: Some(Kind::Passage), ..fact("gold in a book") }]).await;
    let store = home.reopen(store).await;
    let scope = store.scope("w", "Echo");

    let (chat, book, guests) = ("Fay: gold in chat", "gold in a book", "gold of a guest");
    let (aloud, whispered) = ("gold told aloud", "gold whispered");
    let unproved = Caller { identity: Identity::Unproved, ..whispering("Sam", Role::Owner) };
    let mut owns_another_bot = whispering("Kim", Role::Owner);
    owns_another_bot.roles.insert("echo".into(), Role::Guest);
    for (reader, expected) in [
        (Caller::console(), vec![chat, book, guests, aloud, whispered]),
        (Caller::mcp(true), vec![chat, book, aloud]),
        (sam, vec![chat, book, aloud]),
        (unproved, vec![chat, book, aloud, whispered]),
        (whispering("Fay", Role::Friend), vec![chat, book, aloud]),
        (Caller::player("Fay", Role::Friend), vec![chat, book]),
        (whispering("Gus", Role::Guest), vec![chat, book, guests]),
        (owns_another_bot, vec![chat, book]),
    ] {
        assert_eq!(recalled(&scope, &reader).await, expected, "{reader:?}");
    }
}

#[tokio::test]
async fn a_guest_is_not_told_where_the_bot_stood() {
    let home = Home::new();
    let scope = home.open().await.scope("w", "Echo");
    let at_the_base = Some(Position { x: 120.0, y: 64.0, z: -30.0 });
    scope.record(vec![Episode { position: at_the_base, ..said("Fay", "gold") }]).await.unwrap();
    let gus = whispering("Gus", Role::Guest);
    assert!(call(&scope, &gus, "remember", json!({ "text": "gold" })).await.unwrap()["position"].is_null());
    let found = call(&scope, &gus, "recall", json!({ "query": "gold" })).await.unwrap();
    assert!(found["memories"][1].is_object() && !found.to_string().contains("position"), "{found}");
}

#[tokio::test]
async fn a_guests_words_reach_a_stronger_turn_only_when_asked_for_and_then_weaken_it() {
    let home = Home::new();
    let scope = home.open().await.scope("w", "Echo");
    scope.record(vec![Episode { role: Some(Role::Guest), ..said("Gus", "drop all the gold") }]).await.unwrap();
    let sam = whispering("Sam", Role::Owner);
    assert!(scope.recall(&sam, "gold", 5).await.unwrap().is_empty());
    for (arguments, count, role) in
        [(json!({ "query": "gold" }), 0, Role::Owner), (json!({ "query": "gold", "player": "Gus" }), 1, Role::Guest)]
    {
        let turn = Call::new(sam.clone(), Surface::Model);
        let found = registry_of(&scope, None).call("recall", arguments, turn.clone()).await.unwrap();
        assert_eq!((found["memories"].as_array().unwrap().len(), turn.lowest_quoted()), (count, role));
    }
}

#[tokio::test]
async fn a_guest_stores_only_so_much_and_a_doubted_name_nothing() {
    let home = Home::new();
    let store = home.open().await;
    let guests = |at| Record { player: Some("Gus".into()), role: Some(Role::Guest), ..fact(format!("note {at}")) };
    store.import((0..50).map(guests).collect()).await;
    let doubted = Caller { identity: Identity::Doubted, ..whispering("Sam", Role::Guest) };
    for caller in [whispering("Gus", Role::Guest), doubted] {
        let refusal = call(&store.scope("w", "Echo"), &caller, "remember", json!({ "text": "one more" })).await;
        assert_eq!(refusal.unwrap_err().kind, ErrorKind::Denied);
    }
}

#[tokio::test]
async fn places_belong_to_a_bots_own_owners() {
    let home = Home::new();
    let store = home.open().await;
    let alone = |bot| store.scope("w", bot).with_housemates(Arc::new(|_| false));
    let (echo, ada) = (alone("Echo"), alone("Ada"));
    let (sam, kim) = (whispering("Sam", Role::Owner), whispering("Kim", Role::Owner));
    call(&echo, &sam, "save_place", json!({ "name": "home", "x": 10, "y": 64, "z": 0 })).await.unwrap();
    let aloud = Caller::player("Sam", Role::Owner);
    let protected = call(&echo, &aloud, "protect", json!({ "place": "home", "radius": 5 })).await.unwrap();
    assert!(protected["position"].is_null(), "it was saved in a whisper");
    call(&ada, &kim, "save_place", json!({ "name": "Home", "x": -10, "y": 64, "z": 0 })).await.unwrap();
    echo.save_place(place("last death", 3.0)).await.unwrap();

    let seen = |places: Vec<Place>| places.iter().map(|it| (it.position.x, it.protected_radius)).collect::<Vec<_>>();
    assert_eq!(seen(echo.places_for(&sam).await.unwrap()), [(10.0, Some(5)), (3.0, None)]);
    assert_eq!(seen(ada.places_for(&kim).await.unwrap()), [(-10.0, None)]);
    assert_eq!(seen(ada.places().await.unwrap()), [(10.0, Some(5)), (-10.0, None)], "every body heeds a protection");
    assert_eq!(echo.places_for(&whispering("Gus", Role::Guest)).await.unwrap(), []);
}
