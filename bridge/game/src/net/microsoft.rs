//! Microsoft accounts. The tokens live in the sealed state, never in azalea's plain cache file.

use std::time::Duration;

use azalea::{
    account::Account,
    auth::{self, AccessTokenResponse, cache::ExpiringValue},
};
use echo_tools::State;
use serde::{Deserialize, Serialize};

/// Where a bot's state keeps its Microsoft tokens.
pub const LOGIN_KEY: &str = "microsoft_login";
const VERSION: u32 = 1;
const LOG_IN: &str = "Run `echo-loop login`.";

#[derive(Serialize, Deserialize)]
struct Saved {
    version: u32,
    token: ExpiringValue<AccessTokenResponse>,
}

/// Signs in by device code, stores the tokens and returns the account's player name.
/// `on_code` gets the address to open and the code to type there. Nothing is printed.
pub async fn microsoft_login(state: &dyn State, on_code: impl FnOnce(&str, &str)) -> Result<String, String> {
    let client = client()?;
    let code = auth::get_ms_link_code(&client, None, None)
        .await
        .map_err(|error| format!("Microsoft gave no sign-in code: {error}. Check this machine's network."))?;
    on_code(&code.verification_uri, &code.user_code);
    let token = auth::get_ms_auth_token(&client, code, None)
        .await
        .map_err(|error| format!("The sign-in was not completed: {error}. {LOG_IN}"))?;
    let account = open(token.clone()).await?;
    save(state, token).await?;
    Ok(account.username().into())
}

pub(super) async fn account(state: &dyn State) -> Result<Account, String> {
    let stored = state.load(LOGIN_KEY).await.map_err(|error| error.message)?;
    let mut token = read(stored)?;
    if token.is_expired() {
        token = auth::refresh_ms_auth_token(&client()?, &token.data.refresh_token, None, None)
            .await
            .map_err(|error| format!("The Microsoft login could not be renewed: {error}. {LOG_IN}"))?;
        save(state, token.clone()).await?;
    }
    open(token).await
}

fn read(stored: Option<serde_json::Value>) -> Result<ExpiringValue<AccessTokenResponse>, String> {
    let stored = stored.ok_or_else(|| format!("No Microsoft account is signed in. {LOG_IN}"))?;
    let saved = serde_json::from_value::<Saved>(stored).ok().filter(|saved| saved.version == VERSION);
    saved.map(|saved| saved.token).ok_or_else(|| format!("The stored Microsoft login cannot be read. {LOG_IN}"))
}

async fn save(state: &dyn State, token: ExpiringValue<AccessTokenResponse>) -> Result<(), String> {
    let value = serde_json::to_value(Saved { version: VERSION, token }).map_err(|error| error.to_string())?;
    state.save(LOGIN_KEY, Some(value)).await.map_err(|error| error.message)
}

async fn open(token: ExpiringValue<AccessTokenResponse>) -> Result<Account, String> {
    let opening = tokio::time::timeout(Duration::from_secs(60), Account::with_microsoft_access_token(token));
    let opened = opening.await.map_err(|_| "Minecraft's login service did not answer. Try again later.")?;
    opened.map_err(|error| format!("Minecraft refused the account: {error}. Check that it owns Java Edition."))
}

fn client() -> Result<reqwest::Client, String> {
    reqwest::Client::builder().timeout(Duration::from_secs(30)).build().map_err(|error| error.to_string())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_first_stored_format_is_read_and_others_ask_for_a_login() {
        let data = json!({ "token_type": "bearer", "expires_in": 86400, "scope": "s", "access_token": "a",
            "refresh_token": "r", "user_id": "u" });
        let stored = |version| Some(json!({ "version": version, "token": { "expires_at": 1, "data": data } }));
        assert_eq!(read(stored(1)).unwrap().data.refresh_token, "r");
        assert!(read(stored(2)).unwrap_err().contains(LOG_IN));
        assert!(read(None).unwrap_err().contains(LOG_IN));
    }
}
