//! Vectors from an endpoint and from the real model, and life without them.

use std::sync::{
    Arc, OnceLock,
    atomic::{AtomicUsize, Ordering::SeqCst},
};

use axum::{Json, Router, extract::State, http::StatusCode, routing::post};
use echo_tools::{Memory, Places};
use serde_json::{Value, json};

use super::*;

/// How a numpy implementation of all-MiniLM-L6-v2 starts the vector of "My house is next to the river".
const REFERENCE: [f32; 8] = [0.06005, 0.03078, 0.05458, -0.03046, 0.03103, -0.02864, 0.01434, -0.00829];

/// Embeds a text as its letter counts, so "elppa" means "apple".
#[derive(Default)]
pub(super) struct Endpoint {
    url: OnceLock<String>,
    /// How many more requests succeed.
    allowance: AtomicUsize,
    texts_embedded: AtomicUsize,
}

impl Endpoint {
    pub(super) async fn start() -> Arc<Self> {
        let endpoint = Arc::new(Self { allowance: usize::MAX.into(), ..Self::default() });
        let router = Router::new().route("/v1/embeddings", post(Self::embed)).with_state(endpoint.clone());
        endpoint.url.set(serve(router).await).unwrap();
        endpoint
    }

    pub(super) fn config(&self, model: &str) -> MemoryConfig {
        let embeddings = self.url.get().unwrap().parse().unwrap();
        MemoryConfig { embeddings, embedding_model: model.into(), ..MemoryConfig::default() }
    }

    async fn embed(State(this): State<Arc<Self>>, Json(request): Json<Value>) -> Result<Json<Value>, StatusCode> {
        if this.allowance.load(SeqCst) == 0 {
            return Err(StatusCode::SERVICE_UNAVAILABLE);
        }
        this.allowance.fetch_sub(1, SeqCst);
        let texts = request["input"].as_array().unwrap();
        this.texts_embedded.fetch_add(texts.len(), SeqCst);
        let counts = |text: &Value| ('a'..='z').map(|c| text.as_str().unwrap().matches(c).count()).collect::<Vec<_>>();
        let items =
            texts.iter().enumerate().rev().map(|(index, text)| json!({ "index": index, "embedding": counts(text) }));
        Ok(Json(json!({ "data": items.collect::<Vec<_>>() })))
    }
}

#[tokio::test]
async fn without_a_model_writes_succeed_and_vectors_are_filled_in_later() {
    let (home, endpoint) = (Home::new(), Endpoint::start().await);
    endpoint.allowance.store(0, SeqCst);
    let store = home.open_with(endpoint.config("one")).await;
    let mut notices = store.notices();
    store.add("apple").await;
    assert!(store.import(vec![fact("mushroom")]).await.warning.unwrap().contains("503"));
    assert_eq!(store.find("apples").await, ["apple"]);
    assert!(notices.try_recv().unwrap().contains("recall is by keyword"));
    assert_eq!(store.stats().await.without_vector, 2);

    endpoint.allowance.store(usize::MAX, SeqCst);
    let store = home.reopen(store).await;
    store.warm_up();
    until("the vectors are there", async || store.stats().await.without_vector == 0).await;
    assert_eq!(store.find("elppa").await, ["apple"]);
    store.scope("w", "Echo").save_place(place("home", 1.0)).await.unwrap();
    until("a new place has its vector", async || store.stats().await.without_vector == 0).await;
}

#[tokio::test]
async fn another_model_embeds_again_and_resumes_where_it_stopped() {
    let (home, endpoint) = (Home::new(), Endpoint::start().await);
    let store = home.open_with(endpoint.config("one")).await;
    store.import((0..300).map(|row| fact(format!("note {row}"))).collect()).await;
    let store = home.reopen(store).await;
    assert_eq!(store.stats().await.without_vector, 0, "an import ends with its vectors on disk");
    store.close().await;

    endpoint.allowance.store(1, SeqCst);
    let store = home.open_with(endpoint.config("two")).await;
    assert!(store.import(vec![]).await.warning.is_some());
    let store = home.reopen(store).await;
    assert_eq!(store.stats().await.without_vector, 300 - crate::embed::BATCH);
    endpoint.allowance.store(usize::MAX, SeqCst);
    assert_eq!(store.import(vec![]).await.warning, None);
    assert_eq!((endpoint.texts_embedded.load(SeqCst), store.stats().await.total), (600, 300));
}

#[tokio::test]
async fn an_endpoint_that_caps_its_batch_and_its_texts_still_gets_every_row() {
    let capped = async |Json(request): Json<Value>| {
        let texts = request["input"].as_array().unwrap();
        if texts.len() > 32 || texts.iter().any(|text| text.as_str().unwrap().len() > 500) {
            return Err(StatusCode::PAYLOAD_TOO_LARGE);
        }
        Ok(Json(json!({ "data": vec![json!({ "embedding": [1, 2] }); texts.len()] })))
    };
    let (home, url) = (Home::new(), serve(Router::new().fallback(capped)).await);
    let store = home.open_with(MemoryConfig { embeddings: url.parse().unwrap(), ..MemoryConfig::default() }).await;
    let rows = (0..300).map(|row| fact(format!("note {row}{}", if row == 7 { "!".repeat(900) } else { "".into() })));
    assert_eq!(store.import(rows.collect()).await.warning, None);
    assert_eq!(store.stats().await.without_vector, 0);
}

#[tokio::test]
async fn a_reply_is_embedded_with_its_question_unless_that_was_whispered_or_is_forgotten() {
    let (home, endpoint) = (Home::new(), Endpoint::start().await);
    let store = home.open_with(endpoint.config("letters")).await;
    let scope = store.scope("w", "Echo");
    scope.record(vec![said("Al", "zzz?"), whispered("Cy", "qqq?")]).await.unwrap();
    scope.record(vec![said("Bo", "no")]).await.unwrap();
    let rows = store.all().await;
    let letters = || {
        let vector = store.shared.index.read().get(&rows[2].id).unwrap().vector.clone().unwrap();
        ('a'..='z')
            .zip(vector.as_bytes())
            .filter(|(_, count)| **count > 0)
            .map(|(letter, _)| letter)
            .collect::<String>()
    };
    assert_eq!(letters(), "lnoz");
    store.handle(Request::Forget { id: rows[0].id.clone() }).await.unwrap();
    store.shared.fill_vectors().await.unwrap();
    assert_eq!(letters(), "no");
}

#[tokio::test]
async fn rubbish_from_an_endpoint_is_an_error_that_names_the_settings() {
    for reply in ["<html>", r#"{"data":[]}"#, r#"{"data":[{"embedding":[]}]}"#, r#"{"data":[{"embedding":[1e99]}]}"#] {
        let (home, url) = (Home::new(), serve(Router::new().fallback(async move || reply)).await);
        let store = home.open_with(MemoryConfig { embeddings: url.parse().unwrap(), ..MemoryConfig::default() }).await;
        assert!(store.embed(vec!["a".into()]).await.unwrap_err().to_string().contains("embedding_model"), "{reply}");
    }
}

#[tokio::test]
async fn multilingual_is_suggested_once_and_writing_loads_no_model() {
    let home = Home::new();
    let store = home.open_with(MemoryConfig::default()).await;
    let mut notices = store.notices();
    store.add("Zoë's café is naïve ツ").await;
    assert!(notices.is_empty());
    store.add("我们的基地在河边").await;
    store.add("Наша база у реки").await;
    assert!(notices.try_recv().unwrap().contains("--embeddings multilingual") && notices.is_empty());

    let store = home.reopen(store).await;
    let notices = store.notices();
    store.add("钻石在箱子里").await;
    assert!(notices.is_empty() && !home.path("models").exists());
}

/// Downloads 91 MB, once, into the user's cache.
#[tokio::test]
async fn the_english_model_matches_a_reference_and_finds_by_meaning() {
    let cache =
        std::env::var_os("XDG_CACHE_HOME").map_or_else(|| std::env::home_dir().unwrap().join(".cache"), Into::into);
    let (home, models) = (Home::new(), cache.join("echo-loop/models"));
    let store = Store::open(&home.path("data"), home.key(), MemoryConfig::default(), &models).await.unwrap();
    let rows = ["My house is next to the river", "Steve is scared of spiders", "The diamonds are in the cellar"];
    for row in rows {
        store.add(row).await;
    }
    assert_eq!(store.find("which home stands by water?").await[0], rows[0]);
    until("the idle model is unloaded", async || !store.shared.embedder.is_in_ram().await).await;
    assert_eq!(store.find("where do we keep gems?").await[0], rows[2]);

    let vectors = store.embed(vec!["a much longer text ".repeat(5), rows[0].into()]).await.unwrap();
    assert!(
        vectors[1].iter().zip(REFERENCE).all(|(ours, theirs)| (ours - theirs).abs() < 1e-4),
        "{:?}",
        &vectors[1][..8]
    );
}
