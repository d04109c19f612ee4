//! The requests that turn a Microsoft login into a game token.
//!
//! azalea makes the same ones, but drops each HTTP status, and only the status tells a passing fault from a refusal.

use std::time::Duration;

use azalea::auth::{AccessTokenResponse, cache::ExpiringValue};
use reqwest::{Client, RequestBuilder, StatusCode};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use uuid::Uuid;

/// These two must be the ones with which azalea asked for the sign-in code.
const CLIENT_ID: &str = "00000000441cc96b";
const SCOPE: &str = "service::user.auth.xboxlive.com::MBI_SSL";
/// A token counts as expired this long before it does.
const EXPIRY_MARGIN_SECONDS: u64 = 300;
pub(super) const LOG_IN: &str = "Run `echo-loop login`.";

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub(super) enum Fault {
    #[error("{service} did not answer ({cause}). The account is not at fault: try again soon.")]
    Unreachable { service: &'static str, cause: String },
    #[error("{service} is limiting how often the account signs in. That passes in a few minutes.")]
    Throttled { service: &'static str },
    /// Trying again would not help.
    #[error("{0}")]
    Refused(String),
}

/// What a server's login needs. It lasts about a day.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct GameToken {
    pub(super) access_token: String,
    /// In seconds since 1970.
    pub(super) expires_at: u64,
    pub(super) name: String,
    pub(super) uuid: Uuid,
}

impl GameToken {
    pub(super) fn is_fresh(&self) -> bool {
        self.expires_at > now() + EXPIRY_MARGIN_SECONDS
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct XboxToken {
    token: String,
    display_claims: Value,
}

#[derive(Deserialize)]
struct Granted {
    access_token: String,
    expires_in: u64,
}

#[derive(Deserialize)]
struct Profile {
    id: Uuid,
    name: String,
}

fn now() -> u64 {
    chrono::Utc::now().timestamp().max(0) as u64
}

pub(super) fn client() -> Result<Client, Fault> {
    let built = Client::builder().timeout(Duration::from_secs(30)).build();
    built.map_err(|error| Fault::Unreachable { service: "Microsoft", cause: error.to_string() })
}

pub(super) async fn renew(client: &Client, refresh_token: &str) -> Result<ExpiringValue<AccessTokenResponse>, Fault> {
    let form =
        [("scope", SCOPE), ("client_id", CLIENT_ID), ("grant_type", "refresh_token"), ("refresh_token", refresh_token)];
    let request = client.post("https://login.live.com/oauth20_token.srf").form(&form);
    let data: AccessTokenResponse =
        ask("Microsoft", request, |_, _| format!("The Microsoft login has expired or was revoked. {LOG_IN}")).await?;
    Ok(ExpiringValue { expires_at: now().saturating_add(data.expires_in), data })
}

pub(super) async fn game_token(client: &Client, microsoft_token: &str) -> Result<GameToken, Fault> {
    let body = json!({
        "Properties": { "AuthMethod": "RPS", "SiteName": "user.auth.xboxlive.com", "RpsTicket": microsoft_token },
        "RelyingParty": "http://auth.xboxlive.com",
        "TokenType": "JWT",
    });
    let request = client.post("https://user.auth.xboxlive.com/user/authenticate").header("x-xbl-contract-version", "1");
    let user: XboxToken = ask("Xbox Live", request.json(&body), xbox_refusal).await?;

    let body = json!({
        "Properties": { "SandboxId": "RETAIL", "UserTokens": [user.token] },
        "RelyingParty": "rp://api.minecraftservices.com/",
        "TokenType": "JWT",
    });
    let request = client.post("https://xsts.auth.xboxlive.com/xsts/authorize").json(&body);
    let service: XboxToken = ask("Xbox Live", request, xbox_refusal).await?;

    let user_hash = user.display_claims["xui"][0]["uhs"].as_str().unwrap_or_default();
    let body = json!({ "identityToken": format!("XBL3.0 x={user_hash};{}", service.token) });
    let request = client.post("https://api.minecraftservices.com/authentication/login_with_xbox").json(&body);
    let granted: Granted = ask("Minecraft's login service", request, minecraft_refusal).await?;

    let request = client.get("https://api.minecraftservices.com/minecraft/profile").bearer_auth(&granted.access_token);
    let profile: Profile = ask("Minecraft's login service", request, minecraft_refusal).await?;
    let expires_at = now().saturating_add(granted.expires_in);
    Ok(GameToken { access_token: granted.access_token, expires_at, name: profile.name, uuid: profile.id })
}

/// `refusal` words a client error, from its status and body.
async fn ask<T: DeserializeOwned>(
    service: &'static str,
    request: RequestBuilder,
    refusal: fn(StatusCode, &Value) -> String,
) -> Result<T, Fault> {
    let unreachable = |error: reqwest::Error| Fault::Unreachable { service, cause: error.without_url().to_string() };
    let response = request.header("Accept", "application/json").send().await.map_err(unreachable)?;
    match response.status() {
        status if status.is_success() => response.json().await.map_err(unreachable),
        StatusCode::TOO_MANY_REQUESTS => Err(Fault::Throttled { service }),
        status if status.is_client_error() && status != StatusCode::REQUEST_TIMEOUT => {
            Err(Fault::Refused(refusal(status, &response.json().await.unwrap_or_default())))
        }
        status => Err(Fault::Unreachable { service, cause: status.to_string() }),
    }
}

fn xbox_refusal(status: StatusCode, body: &Value) -> String {
    match body["XErr"].as_u64() {
        Some(2_148_916_227) => "Xbox has banned this account. Sign in with another.".into(),
        Some(2_148_916_233) => format!("This account has no Xbox profile. Make one at minecraft.net. {LOG_IN}"),
        Some(2_148_916_235) => "Xbox Live is not offered in this account's country.".into(),
        Some(2_148_916_236 | 2_148_916_237) => "This account must verify its age at xbox.com first.".into(),
        Some(2_148_916_238) => "This is a child's account. An adult must add it to a Microsoft family first.".into(),
        _ => format!("Xbox Live refused the login ({status}). {LOG_IN}"),
    }
}

fn minecraft_refusal(status: StatusCode, _: &Value) -> String {
    if status == StatusCode::NOT_FOUND {
        return format!("This account does not own Java Edition, or has not chosen a player name yet. {LOG_IN}");
    }
    format!("Minecraft's login service refused the account ({status}). {LOG_IN}")
}
