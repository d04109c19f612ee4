//! SQL over the rows. The end-to-end tests open an export with Python's `lancedb`.

use serde_json::{Value, json};

use super::*;
use crate::{ExportPage, transfer::query};

async fn sql(store: &Store, text: &str) -> Result<Value> {
    let export: ExportPage = store.ask(export(None, true)).await;
    query(export, text).await?.to_json()
}

#[tokio::test]
async fn a_query_reads_the_four_tables() {
    let home = Home::new();
    let store = home.open_with(embedding::Endpoint::start().await.config("letters")).await;
    store.import(transfer::varied_rows()).await;
    let grouped = "SELECT text, count(*) AS n FROM facts WHERE superseded_by IS NULL GROUP BY text";
    assert_eq!(sql(&store, grouped).await.unwrap(), json!([{ "text": "same", "n": 2 }]));
    let joined = "SELECT p.x, e.player, array_length(s.vector) AS width FROM places p, episodes e, skills s";
    assert_eq!(sql(&store, joined).await.unwrap(), json!([{ "x": 0.5, "player": "@Steve", "width": 26 }]));
    assert_eq!(sql(&store, "SELECT id FROM facts WHERE false").await.unwrap(), json!([]));
}

#[tokio::test]
async fn a_query_changes_nothing_and_reaches_no_file() {
    let home = Home::new();
    let store = home.open().await;
    store.add("a fact").await;
    fs::write(home.path("in.csv"), "a\n1\n").unwrap();
    let [input, output] = ["in.csv", "out.csv"].map(|name| home.path(name).display().to_string());
    for refused in [
        format!("SELECT * FROM '{input}'"),
        format!("CREATE EXTERNAL TABLE t STORED AS CSV LOCATION '{input}'"),
        format!("COPY facts TO '{output}'"),
        format!("EXPLAIN ANALYZE COPY facts TO '{output}'"),
        "DELETE FROM facts".into(),
        "DROP TABLE facts".into(),
        "SET datafusion.runtime.temp_directory = '.'".into(),
        format!("SELECT {}1{}", "(".repeat(4000), ")".repeat(4000)),
        format!("SELECT 1{}", "+1".repeat(5000)),
    ] {
        assert!(matches!(sql(&store, &refused).await, Err(crate::Error::Invalid(_))), "{refused}");
    }
    assert!(!home.path("out.csv").exists());
}
