//! `data/format-1` is a store as format 1 wrote it. Every later version must read it.

use echo_tools::State;
use serde_json::json;

use super::*;

#[tokio::test]
async fn a_store_of_format_1_opens_anywhere_and_takes_writes() {
    let (home, sample) = (Home::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("data/format-1"));
    for (path, bytes) in snapshot(&sample) {
        let copy = home.path("data").join(path.strip_prefix(&sample).unwrap());
        fs::create_dir_all(copy.parent().unwrap()).unwrap();
        fs::write(copy, bytes).unwrap();
    }
    let config = embedding::Endpoint::start().await.config("letters");
    let store = Store::open(&home.path("data"), KeySource::passphrase("sample"), config, &home.path("")).await.unwrap();
    assert_eq!(store.all().await, transfer::varied_rows());
    assert_eq!(store.stats().await.without_vector, 0);
    assert_eq!(store.find_by("emas", Ranking::Vector, Filter::default()).await[0], "same");
    assert_eq!(store.state("Echo").load("goal").await, Ok(Some(json!({ "version": 1, "text": "dig" }))));
    store.handle(Request::Forget { id: "row4".into() }).await.unwrap();
    assert_eq!(store.all().await.len(), 5);
}
