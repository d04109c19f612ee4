//! Finding and checking a model, against stand-in servers on ports of their own.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use axum::{
    Json, Router,
    http::StatusCode,
    routing::{MethodRouter, any, post},
};
use echo_agent::{Model, ModelConfig};
use echo_tests::model::ScriptedModel;
use serde_json::{Value, json};

use crate::rig::Rig;

async fn serve(router: Router) -> String {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap().to_string();
    tokio::spawn(async { axum::serve(listener, router).await.unwrap() });
    address
}

fn gives(body: Value) -> MethodRouter {
    any(async || Json(body))
}

fn at(url: &str, model: &str) -> ModelConfig {
    ModelConfig { url: Some(url.into()), model: Some(model.into()), ..ModelConfig::default() }
}

async fn check(url: &str, model: &str) -> Result<String, String> {
    Model::new(at(url, model), None).unwrap().check().await
}

/// An Ollama that has loaded nothing yet.
async fn ollama(context: u32) -> String {
    let (loaded, names) = (Arc::new(AtomicBool::new(false)), ["nomic-embed-text:latest", "gemma:2b", "qwen3:latest"]);
    let show = async |Json(asked): Json<Value>| match asked["model"].as_str().unwrap() {
        "qwen3:latest" => Json(json!({ "capabilities": ["completion", "tools"] })),
        "gemma:2b" => Json(json!({ "capabilities": ["completion"] })),
        _ => Json(json!({ "capabilities": ["embedding"] })),
    };
    let is_loaded = loaded.clone();
    let running = async move || {
        let model =
            is_loaded.load(Ordering::Relaxed).then(|| json!({ "name": "qwen3:latest", "context_length": context }));
        Json(json!({ "models": Vec::from_iter(model) }))
    };
    let load = async move || Json(json!({ "done": !loaded.swap(true, Ordering::Relaxed) }));
    let router = Router::new()
        .route("/v1/models", gives(json!({ "data": names.map(|id| json!({ "id": id })) })))
        .route("/api/show", post(show))
        .route("/api/ps", any(running))
        .route("/api/generate", post(load));
    serve(router).await
}

async fn discover(ollama: &str) -> Option<Model> {
    Model::discover(&ModelConfig::default(), |name| (name == "OLLAMA_HOST").then(|| ollama.into())).await.unwrap()
}

#[tokio::test]
async fn ollama_gives_its_model_that_can_call_tools() {
    let model = discover(&ollama(32_768).await).await.unwrap();
    assert!(model.check().await.unwrap().starts_with("qwen3:latest at http://127.0.0.1"));
    assert!(discover(&serve(Router::new()).await).await.is_none());
}

#[tokio::test]
async fn a_context_that_is_too_small_is_spotted_with_its_remedy() {
    let error = check(&ollama(2048).await, "qwen3").await.unwrap_err();
    assert!(error.contains("2048 tokens is too small") && error.contains("OLLAMA_CONTEXT_LENGTH"), "{error}");
    assert!(check(&ollama(4096).await, "qwen3").await.unwrap().contains("short requests"));
    assert!(check(&ollama(16_384).await, "qwen3").await.unwrap().contains("16384 tokens"));

    let llama = Router::new()
        .route("/v1/models", gives(json!({ "data": [{ "id": "file.gguf" }] })))
        .route("/props", gives(json!({ "default_generation_settings": { "n_ctx": 2048 } })));
    assert!(check(&serve(llama).await, "any").await.unwrap_err().contains("--ctx-size"));
    let vllm = Router::new().route("/v1/models", gives(json!({ "data": [{ "id": "m", "max_model_len": 2048 }] })));
    assert!(check(&serve(vllm).await, "m").await.unwrap_err().contains("2048 tokens is too small"));
}

#[tokio::test]
async fn a_wrong_name_or_key_is_named() {
    assert!(check(&ollama(32_768).await, "gemma2b").await.unwrap_err().contains("Did you mean gemma:2b"));
    let locked = Router::new().fallback(async || StatusCode::UNAUTHORIZED);
    assert!(check(&serve(locked).await, "m").await.unwrap_err().contains("API key"));
}

#[tokio::test]
async fn a_url_works_with_or_without_its_v1() {
    let server = ScriptedModel::start([]).await;
    let bare = server.url().trim_end_matches("/v1");
    for end in ["", "/", "/v1", "/v1/", "/v1/chat/completions", "/chat/completions"] {
        let rig = Rig::with(at(&format!("{bare}{end}"), "scripted"), []).await;
        assert_eq!(rig.ask("hi").await.text, "OK.", "{end}");
    }
    let unversioned = serve(Router::new().route("/models", gives(json!({ "data": [{ "id": "only" }] })))).await;
    let unnamed = ModelConfig { model: None, ..at(&format!("{unversioned}/v1"), "") };
    assert!(Model::discover(&unnamed, |_| None).await.unwrap().unwrap().to_string().starts_with("only at"));
}

#[tokio::test]
async fn a_name_that_ollama_lists_goes_to_ollama_whatever_keys_are_set() {
    let (local, hosted) = (ollama(32_768).await, serve(Router::new()).await);
    let env = |name: &str| match name {
        "OLLAMA_HOST" => Some(local.clone()),
        "OPENAI_BASE_URL" => Some(hosted.clone()),
        "OPENAI_API_KEY" => Some("sk-test".into()),
        _ => None,
    };
    for (name, server) in [("qwen3", &local), ("gpt-5.4", &hosted)] {
        let config = ModelConfig { model: Some(name.into()), ..ModelConfig::default() };
        assert!(Model::discover(&config, env).await.unwrap().unwrap().to_string().contains(server), "{name}");
    }
}

#[tokio::test]
async fn a_turn_asks_ollama_for_its_context_and_keeps_inside_it() {
    let bodies = Arc::new(parking_lot::Mutex::new(Vec::<Value>::new()));
    let seen = bodies.clone();
    let complete = async move |Json(body): Json<Value>| {
        let number = seen.lock().len();
        seen.lock().push(body);
        let read = json!({ "id": "c", "function": { "name": "read", "arguments": { "n": number } } });
        let message = if number < 8 { json!({ "tool_calls": [read] }) } else { json!({ "content": "The end." }) };
        Json(json!({ "choices": [{ "message": message, "finish_reason": "stop" }] }))
    };
    let router = Router::new()
        .route("/api/ps", gives(json!({ "models": [{ "name": "qwen3:latest", "context_length": 4096 }] })))
        .route("/v1/chat/completions", post(complete));
    let rig = Rig::with(at(&serve(router).await, "qwen3"), []).await;
    assert_eq!(rig.ask("read the book").await.text, "The end.");
    for body in bodies.lock().iter() {
        assert!(body.to_string().len() as u64 / 3 + body["max_tokens"].as_u64().unwrap() <= 4096, "{body}");
        assert!(body.get("tool_choice").is_none());
    }
}

#[tokio::test]
async fn a_server_that_is_still_loading_is_asked_for_its_context_again() {
    let has_loaded = Arc::new(AtomicBool::new(false));
    let (loaded, asked) = (has_loaded.clone(), Arc::new(AtomicBool::new(false)));
    let models = async move || {
        if loaded.load(Ordering::Relaxed) { StatusCode::NOT_FOUND } else { StatusCode::SERVICE_UNAVAILABLE }
    };
    let was_asked = asked.clone();
    let props = async move || was_asked.store(true, Ordering::Relaxed);
    let url = serve(Router::new().route("/v1/models", any(models)).route("/props", any(props))).await;
    let model = Model::new(at(&url, "any"), None).unwrap();
    model.measure().await;
    assert!(!asked.load(Ordering::Relaxed));
    has_loaded.store(true, Ordering::Relaxed);
    model.measure().await;
    assert!(asked.load(Ordering::Relaxed));
}
