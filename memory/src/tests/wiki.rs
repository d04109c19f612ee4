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
    let page = match &*asked["titles"] {
        "creeper & co" => {
            json!({ "title": "Creeper", "extract": extract, "fullurl": "https://wiki.example/w/Creeper" })
        }
        "Bread" => json!({ "title": "Bread", "revisions": [{ "slots": { "main": { "content": markup } } }] }),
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
