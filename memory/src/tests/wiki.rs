//! Reading a stand-in for a MediaWiki API.

use axum::{Json, Router, extract::Query, routing::get};
use serde_json::{Value, json};

use super::*;
use crate::transfer::fetch_wiki;

async fn api(Query(asked): Query<BTreeMap<String, String>>) -> Json<Value> {
    assert_eq!((&*asked["action"], &*asked["formatversion"]), ("query", "2"));
    let extract = "Creepers explode.\n\n== Drops ==\nGunpowder.\n== History ==\nAdded.\n=== Beta ===\nChanged.\n== Trivia ==\nA pig.";
    let markup =
        "{{Box|{{a}}}}'''Bread''' is [[food]] from [[Wheat|wheat]].<!-- x -->[[File:B.png|a [[b]]]]\n* Heals 5 < 6";
    let tables = "Prose.\n== Obtaining ==\n{{Crafting\n|A2=Wheat |B2=Wheat |C2=Wheat\n|Output=Bread,2\n|type=Food}}\n\
        {{Smelting|[[Potato|Raw Potato]]|Baked Potato}}\n{| class=\"wikitable\"\n! Mob !! Drop !! Chance\n|-\n\
        | rowspan=\"2\" | [[Zombie]] || {{ItemLink|Carrot}} || 2.5%\n|-\n| Potato\n| 1%\n|}";
    let page = match &*asked["titles"] {
        "creeper & co" => {
            json!({ "title": "Creeper", "extract": extract, "fullurl": "https://wiki.example/w/Creeper" })
        }
        "Bread" => json!({ "title": "Bread", "revisions": [{ "slots": { "main": { "content": markup } } }] }),
        "Food" => {
            json!({ "title": "Food", "extract": "Prose.", "revisions": [{ "slots": { "main": { "content": tables } } }] })
        }
        "Busy" => return Json(json!({ "error": { "info": "Too many requests" } })),
        title => json!({ "title": title, "missing": true }),
    };
    Json(json!({ "query": { "pages": [page] } }))
}

#[tokio::test]
async fn pages_become_passages_with_their_source() {
    let wiki = serve(Router::new().route("/api.php", get(api))).await;
    let passages = fetch_wiki(&wiki, &["creeper & co".into(), "Bread".into()]).await.unwrap();
    assert_eq!(passages[0].source.as_deref(), Some("https://wiki.example/w/Creeper"));
    let expected = [
        "Creeper: Creepers explode.",
        "Creeper > Drops: Gunpowder.",
        "Creeper > Trivia: A pig.",
        "Bread: Bread is food from wheat.\nHeals 5 < 6",
    ];
    assert_eq!(texts(passages), expected);
}

#[tokio::test]
async fn recipes_and_tables_are_kept_beside_the_prose() {
    let wiki = serve(Router::new().route("/api.php", get(api))).await;
    let obtaining = "Food > Obtaining: Crafting recipe for Bread × 2, row by row: Wheat, Wheat, Wheat.\n\
        Smelting: Raw Potato; Baked Potato.\n\
        Mob: Zombie; Drop: Carrot; Chance: 2.5%\nMob: Zombie; Drop: Potato; Chance: 1%";
    assert_eq!(texts(fetch_wiki(&wiki, &["Food".into()]).await.unwrap()), ["Food: Prose.", obtaining]);
}

#[tokio::test]
async fn one_failing_page_fails_them_all() {
    let wiki = serve(Router::new().route("/api.php", get(api))).await;
    for (api, page, cause) in [
        (format!("{wiki}/api.php"), "Creper", "has no page \"Creper\""),
        (format!("{wiki}/"), "Busy", "Too many requests"),
        (format!("{wiki}/elsewhere"), "Bread", "404"),
        ("a wiki".into(), "Bread", "not a wiki's address"),
    ] {
        let error = fetch_wiki(&api, &["Bread".into(), page.into()]).await.unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
