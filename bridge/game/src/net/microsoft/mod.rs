//! Microsoft accounts. The tokens live in the sealed state, never in azalea's plain cache file.

mod services;

use std::sync::Arc;

use azalea::auth::{
    self, AccessTokenResponse,
    cache::ExpiringValue,
    certs::{Certificates, fetch_certificates},
    sessionserver::{ClientSessionServerError, join_with_server_id_hash},
};
use echo_tools::State;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use self::services::{Fault, GameToken, LOG_IN};
use super::kick::Ending;

/// Where a bot's state keeps its Microsoft tokens.
pub const LOGIN_KEY: &str = "microsoft_login";
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Saved {
    version: u32,
    token: ExpiringValue<AccessTokenResponse>,
    /// Kept until it expires, because a few sign-ins in a row get the account throttled.
    #[serde(default)]
    game: Option<GameToken>,
}

/// An account that is signed in.
#[derive(Clone)]
pub(super) struct Microsoft {
    state: Arc<dyn State>,
    game: GameToken,
}

/// Signs in by device code, stores the tokens and returns the account's player name.
/// `on_code` gets the address to open and the code to type there. Nothing is printed.
pub async fn microsoft_login(state: &dyn State, on_code: impl FnOnce(&str, &str)) -> Result<String, String> {
    let client = services::client().map_err(|fault| fault.to_string())?;
    let code = auth::get_ms_link_code(&client, None, None)
        .await
        .map_err(|error| format!("Microsoft gave no sign-in code: {error}. Check this machine's network."))?;
    on_code(&code.verification_uri, &code.user_code);
    let token = auth::get_ms_auth_token(&client, code, None)
        .await
        .map_err(|error| format!("The sign-in was not completed: {error}. {LOG_IN}"))?;
    let game = services::game_token(&client, &token.data.access_token).await.map_err(|fault| fault.to_string())?;
    let name = game.name.clone();
    save(state, &Saved { version: VERSION, token, game: Some(game) }).await?;
    Ok(name)
}

impl Microsoft {
    /// Makes no request while the stored game token lasts.
    pub(super) async fn open(state: Arc<dyn State>) -> Result<Self, Ending> {
        let unusable = |problem| Ending::lasting(problem, 60);
        let mut saved = load(&*state).await.map_err(unusable)?;
        if let Some(game) = saved.game.take().filter(GameToken::is_fresh) {
            return Ok(Self { state, game });
        }
        let client = services::client()?;
        if saved.token.is_expired() {
            saved.token = services::renew(&client, &saved.token.data.refresh_token).await?;
            // Renewing replaces the refresh token, so it is kept even if a later step fails.
            save(&*state, &saved).await.map_err(unusable)?;
        }
        let game = services::game_token(&client, &saved.token.data.access_token).await?;
        save(&*state, &Saved { game: Some(game.clone()), ..saved }).await.map_err(unusable)?;
        Ok(Self { state, game })
    }

    pub(super) fn name(&self) -> &str {
        &self.game.name
    }

    pub(super) fn uuid(&self) -> Uuid {
        self.game.uuid
    }

    /// Tells Mojang that the account is joining the server that has this hash.
    pub(super) async fn join(&self, server_hash: &str) -> Result<(), Ending> {
        use ClientSessionServerError as Error;
        let service = "Mojang's session service";
        let client = services::client()?;
        let fault = match join_with_server_id_hash(&client, &self.game.access_token, &self.game.uuid, server_hash).await
        {
            Ok(()) => return Ok(()),
            Err(
                Error::InvalidSession | Error::ForbiddenOperation | Error::UnexpectedResponse { status_code: 401, .. },
            ) => {
                self.forget_game_token().await.map_err(|problem| Ending::lasting(problem, 60))?;
                return Err(Ending::passing("Mojang no longer takes the game token. The bot will get a new one."));
            }
            Err(Error::Banned) => Fault::Refused("Mojang has banned this account from multiplayer.".into()),
            Err(Error::MultiplayerDisabled) => {
                Fault::Refused("Multiplayer is turned off for this account. Allow it in its Xbox settings.".into())
            }
            Err(Error::RateLimited) => Fault::Throttled { service },
            Err(Error::UnexpectedResponse { status_code, .. }) => {
                Fault::Unreachable { service, cause: format!("status {status_code}") }
            }
            Err(error) => Fault::Unreachable { service, cause: error.to_string() },
        };
        Err(fault.into())
    }

    /// The key that signs the account's chat.
    pub(super) async fn chat_key(&self) -> Option<Certificates> {
        let token = self.game.access_token.clone();
        // azalea panics on a malformed answer, and a task of its own contains that.
        tokio::spawn(async move { fetch_certificates(&token).await }).await.ok()?.ok()
    }

    async fn forget_game_token(&self) -> Result<(), String> {
        save(&*self.state, &Saved { game: None, ..load(&*self.state).await? }).await
    }
}

impl From<Fault> for Ending {
    fn from(fault: Fault) -> Self {
        let seconds = match fault {
            Fault::Unreachable { .. } => 5,
            Fault::Throttled { .. } => 120,
            Fault::Refused(_) => 600,
        };
        Self::lasting(fault.to_string(), seconds)
    }
}

async fn load(state: &dyn State) -> Result<Saved, String> {
    read(state.load(LOGIN_KEY).await.map_err(|error| error.message)?)
}

fn read(stored: Option<serde_json::Value>) -> Result<Saved, String> {
    let stored = stored.ok_or_else(|| format!("No Microsoft account is signed in. {LOG_IN}"))?;
    let saved = serde_json::from_value::<Saved>(stored).ok().filter(|saved| saved.version == VERSION);
    saved.ok_or_else(|| format!("The stored Microsoft login cannot be read. {LOG_IN}"))
}

async fn save(state: &dyn State, saved: &Saved) -> Result<(), String> {
    let value = serde_json::to_value(saved).map_err(|error| error.to_string())?;
    state.save(LOGIN_KEY, Some(value)).await.map_err(|error| error.message)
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
        assert_eq!(read(stored(1)).unwrap().token.data.refresh_token, "r");
        assert!(read(stored(2)).err().unwrap().contains(LOG_IN));
        assert!(read(None).err().unwrap().contains(LOG_IN));
    }
}
