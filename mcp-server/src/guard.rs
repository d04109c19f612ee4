//! Who may reach the HTTP routes, and whether anyone is using them.

use std::{
    net::SocketAddr,
    sync::Arc,
    time::{Duration, Instant},
};

use axum::{
    Json, Router,
    body::{Body, HttpBody},
    extract::{Request, State},
    http::{HeaderMap, HeaderValue, StatusCode, header},
    middleware::{Next, from_fn_with_state},
    response::{IntoResponse, Response},
};
use echo_tools::Caller;
use futures::StreamExt;
use parking_lot::Mutex;
use serde_json::json;
use subtle::ConstantTimeEq;
use tokio::sync::watch;
use url::Host;

use crate::{
    McpConfig,
    config::{host_name, origin_of},
};

/// What a request's token allows. [`Guard::protect`] puts it in the request's extensions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Full,
    ReadOnly,
}

impl Access {
    pub(crate) fn caller(self) -> Caller {
        Caller::mcp(self == Self::ReadOnly)
    }
}

/// The bearer tokens. An empty one matches nothing.
pub struct Tokens {
    pub full: String,
    pub read_only: String,
}

impl Tokens {
    fn access(&self, headers: &HeaderMap) -> Option<Access> {
        let (scheme, offered) = headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
        let offered = offered.trim();
        if !scheme.eq_ignore_ascii_case("bearer") || offered.is_empty() {
            return None;
        }
        match [&self.full, &self.read_only].map(|token| bool::from(token.as_bytes().ct_eq(offered.as_bytes()))) {
            [true, _] => Some(Access::Full),
            [_, true] => Some(Access::ReadOnly),
            _ => None,
        }
    }
}

#[derive(Clone)]
pub struct Guard(Arc<Shared>);

struct Shared {
    tokens: watch::Receiver<Tokens>,
    listen: SocketAddr,
    hosts: Vec<Host>,
    origins: Vec<String>,
    activity: Mutex<Activity>,
}

struct Activity {
    open: usize,
    last: Instant,
}

impl Guard {
    /// A token that is replaced stops working at once, and its open streams end.
    pub fn new(tokens: watch::Receiver<Tokens>, config: &McpConfig, listen: SocketAddr) -> Self {
        Self(Arc::new(Shared {
            tokens,
            listen,
            hosts: config.allowed_hosts.iter().filter_map(|host| host_name(host)).collect(),
            origins: config.allowed_origins.iter().filter_map(|origin| origin_of(origin)).collect(),
            activity: Mutex::new(Activity { open: 0, last: Instant::now() }),
        }))
    }

    /// Answers 403 to a foreign Host or Origin, and 401 without either token.
    pub fn protect(&self, routes: Router) -> Router {
        self.check_site(routes.route_layer(from_fn_with_state((self.clone(), Access::ReadOnly), authorise)))
    }

    /// Like [`Guard::protect`], but also answers 403 to the read-only token.
    pub fn protect_for_owner(&self, routes: Router) -> Router {
        self.check_site(routes.route_layer(from_fn_with_state((self.clone(), Access::Full), authorise)))
    }

    /// Checks only the Host and the Origin, for pages that hold no secret.
    pub fn check_site(&self, routes: Router) -> Router {
        routes.route_layer(from_fn_with_state(self.clone(), screen))
    }

    /// How long ago the last authorised request ended. Zero while one is open, as a stdio client's always is.
    pub fn idle_for(&self) -> Duration {
        let activity = self.0.activity.lock();
        if activity.open > 0 { Duration::ZERO } else { activity.last.elapsed() }
    }

    /// What to tell the user about listening beyond loopback.
    pub fn warning(&self) -> Option<String> {
        let listen = self.0.listen;
        (!listen.ip().is_loopback()).then(|| {
            format!(
                "{listen} can be reached from other machines and has no TLS, so the token travels in the clear. \
                 Put a TLS proxy in front of it, or listen on 127.0.0.1."
            )
        })
    }

    fn access(&self, headers: &HeaderMap) -> Option<Access> {
        self.0.tokens.borrow().access(headers)
    }

    /// Returns once the token in these headers has been replaced.
    async fn revoked(self, headers: HeaderMap) {
        let mut tokens = self.0.tokens.clone();
        if tokens.wait_for(|tokens| tokens.access(&headers).is_none()).await.is_err() {
            std::future::pending::<()>().await;
        }
    }

    /// DNS rebinding needs a name, so beyond loopback any address will do.
    fn knows_host(&self, authority: &str) -> bool {
        let public = !self.0.listen.ip().is_loopback();
        host_name(authority).is_some_and(|host| {
            self.0.hosts.contains(&host)
                || match host {
                    Host::Domain(name) => name == "localhost",
                    Host::Ipv4(address) => public || address.is_loopback(),
                    Host::Ipv6(address) => public || address.is_loopback(),
                }
        })
    }

    fn knows_origin(&self, origin: &HeaderValue, authority: &str) -> bool {
        origin.to_str().ok().and_then(origin_of).is_some_and(|origin| {
            let is_own = |scheme| origin_of(&format!("{scheme}://{authority}")).as_ref() == Some(&origin);
            self.0.origins.contains(&origin) || is_own("http") || is_own("https")
        })
    }
}

fn refusal(status: StatusCode, message: &str) -> Response {
    (status, Json(json!({ "error": message }))).into_response()
}

async fn screen(State(guard): State<Guard>, request: Request, next: Next) -> Response {
    let headers = request.headers();
    let host = headers.get(header::HOST).and_then(|host| host.to_str().ok());
    let authority = host.or(request.uri().authority().map(|authority| authority.as_str())).unwrap_or_default();
    if !guard.knows_host(authority) {
        return refusal(StatusCode::FORBIDDEN, "This Host is not allowed. Add it to mcp.allowed_hosts in the config.");
    }
    if !headers.get_all(header::ORIGIN).iter().all(|origin| guard.knows_origin(origin, authority)) {
        let message = "This Origin is not allowed. Add it to mcp.allowed_origins in the config.";
        return refusal(StatusCode::FORBIDDEN, message);
    }
    next.run(request).await
}

async fn authorise(State((guard, needed)): State<(Guard, Access)>, mut request: Request, next: Next) -> Response {
    let Some(access) = guard.access(request.headers()) else {
        let message = "Send \"Authorization: Bearer TOKEN\", with the token that `echo-loop token` prints.";
        return ([(header::WWW_AUTHENTICATE, "Bearer")], refusal(StatusCode::UNAUTHORIZED, message)).into_response();
    };
    if needed == Access::Full && access != Access::Full {
        return refusal(StatusCode::FORBIDDEN, "This token is read-only. Use the one that `echo-loop token` prints.");
    }
    request.extensions_mut().insert(access);
    let revoked = guard.clone().revoked(request.headers().clone());
    let visit = Visit::begin(guard);
    let response = next.run(request).await;
    if response.body().size_hint().exact().is_some() {
        return response;
    }
    // A stream counts as a visit until it ends or its client leaves.
    response.map(|body| Body::from_stream(body.into_data_stream().take_until(revoked).inspect(move |_| _ = &visit)))
}

struct Visit(Guard);

impl Visit {
    fn begin(guard: Guard) -> Self {
        guard.0.activity.lock().open += 1;
        Self(guard)
    }
}

impl Drop for Visit {
    fn drop(&mut self) {
        let mut activity = self.0.0.activity.lock();
        *activity = Activity { open: activity.open - 1, last: Instant::now() };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn guard(listen: &str) -> Guard {
        let config = McpConfig {
            allowed_hosts: vec!["Bot.Example".into()],
            allowed_origins: vec!["https://app.example/".into()],
            ..McpConfig::default()
        };
        let (_, tokens) = watch::channel(Tokens { full: "full".into(), read_only: String::new() });
        Guard::new(tokens, &config, listen.parse().unwrap())
    }

    #[test]
    fn only_loopback_and_listed_hosts_are_known() {
        let local = guard("127.0.0.1:8765");
        for host in ["localhost:8765", "LOCALHOST", "127.0.0.1:1", "[::1]:8765", "bot.example:443"] {
            assert!(local.knows_host(host), "{host}");
        }
        for host in ["", "other.example", "localhost.other.example", "other.example@localhost", "192.0.2.1"] {
            assert!(!local.knows_host(host), "{host}");
        }
        assert_eq!(local.warning(), None);
    }

    #[test]
    fn beyond_loopback_addresses_are_known_and_the_user_is_warned() {
        let public = guard("0.0.0.0:8765");
        assert!(public.knows_host("192.0.2.1:8765") && !public.knows_host("other.example"));
        assert!(public.warning().unwrap().contains("TLS"));
    }

    #[test]
    fn only_our_own_and_listed_origins_are_known() {
        let knows = |origin| guard("127.0.0.1:8765").knows_origin(&HeaderValue::from_static(origin), "localhost:8765");
        assert!(knows("http://localhost:8765") && knows("https://app.example"));
        assert!(!knows("null") && !knows("http://localhost:3000") && !knows("http://app.example"));
    }

    #[test]
    fn an_empty_token_matches_nothing() {
        let access = |value| {
            guard("127.0.0.1:1")
                .access(&HeaderMap::from_iter([(header::AUTHORIZATION, HeaderValue::from_static(value))]))
        };
        assert_eq!(access("bearer  full"), Some(Access::Full));
        assert_eq!([access("Bearer "), access("Basic full"), access("Bearer ful")], [None; 3]);
    }
}
