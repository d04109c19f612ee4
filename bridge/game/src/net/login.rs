//! The first phase of a connection: the handshake, encryption, and proving the account.

use std::{io::Cursor, time::Duration};

use azalea::{
    auth::game_profile::GameProfile,
    buf::AzBuf,
    protocol::{
        address::ResolvedAddr,
        connect::Connection,
        packets::{
            ClientIntention, Packet,
            handshake::ServerboundIntention,
            login::{
                ClientboundCustomQuery, ClientboundHello, ClientboundLoginPacket, ServerboundCookieResponse,
                ServerboundCustomQueryAnswer, ServerboundHello, ServerboundKey, ServerboundLoginAcknowledged,
                ServerboundLoginPacket,
            },
        },
    },
};
use tokio::time::timeout;

use super::{cookies::Cookies, kick::Ending, microsoft::Microsoft, socket::Socket};
use crate::PROTOCOL;

/// The query with which ViaProxy's plugin asks the client to join at Mojang for it.
const PROXY_JOIN_QUERY: &str = "oam:join";
/// Longer than ViaProxy takes to find out a server's version.
const PROXY_VERDICT_WAIT: Duration = Duration::from_secs(4);

type LoginConnection = Connection<ClientboundLoginPacket, ServerboundLoginPacket>;

/// One attempt to log in.
pub(super) struct Login<'a> {
    /// The name of a bot with no account.
    pub(super) username: &'a str,
    pub(super) microsoft: Option<&'a Microsoft>,
    pub(super) address: ResolvedAddr,
    pub(super) through_proxy: bool,
    /// Set when another server sent the bot here.
    pub(super) transferred_with: Option<Cookies>,
    pub(super) longest_silence: Duration,
}

/// A connection that is ready to be configured.
pub(super) struct LoggedIn {
    pub(super) socket: Socket,
    pub(super) profile: GameProfile,
    pub(super) cookies: Cookies,
    pub(super) asked_to_authenticate: bool,
}

impl Login<'_> {
    pub(super) async fn run(self) -> Result<LoggedIn, Ending> {
        let intention =
            if self.transferred_with.is_some() { ClientIntention::Transfer } else { ClientIntention::Login };
        let mut connection = shake_hands(&self.address, intention).await?;
        let (name, profile_id) = match self.microsoft {
            Some(account) => (account.name().to_owned(), account.uuid()),
            None => (self.username.to_owned(), azalea_crypto::offline::generate_uuid(self.username)),
        };
        send(&mut connection, ServerboundHello { name: name.clone(), profile_id }).await?;
        let cookies = self.transferred_with.clone().unwrap_or_default();
        let mut asked_to_authenticate = false;
        loop {
            let read = timeout(self.longest_silence, connection.read()).await;
            match read.map_err(|_| Ending::silence(self.longest_silence))?.map_err(|_| Ending::closed())? {
                ClientboundLoginPacket::Hello(hello) => {
                    if hello.should_authenticate {
                        note_request(&mut asked_to_authenticate)?;
                    }
                    self.encrypt(&mut connection, &hello).await?;
                }
                ClientboundLoginPacket::CustomQuery(query) => {
                    // Anyone can send this query, to log in elsewhere as the bot. Only our own proxy gets an answer.
                    let is_join = self.through_proxy && query.identifier.to_string() == PROXY_JOIN_QUERY;
                    if is_join {
                        note_request(&mut asked_to_authenticate)?;
                        self.prove_account(&server_hash_in(&query)?).await?;
                    }
                    let data = is_join.then(|| vec![1].into());
                    send(&mut connection, ServerboundCustomQueryAnswer { transaction_id: query.transaction_id, data })
                        .await?;
                }
                ClientboundLoginPacket::CookieRequest(request) => {
                    let payload = cookies.get(&request.key);
                    send(&mut connection, ServerboundCookieResponse { key: request.key, payload }).await?;
                }
                ClientboundLoginPacket::LoginCompression(compression) => {
                    connection.set_compression_threshold(compression.compression_threshold);
                }
                ClientboundLoginPacket::LoginDisconnect(kick) => return Err(Ending::kicked(&kick.reason, &name)),
                ClientboundLoginPacket::LoginFinished(finished) => {
                    send(&mut connection, ServerboundLoginAcknowledged).await?;
                    let socket = Socket::new(connection.into_split_raw()).map_err(|_| Ending::closed())?;
                    return Ok(LoggedIn { socket, profile: finished.game_profile, cookies, asked_to_authenticate });
                }
            }
        }
    }

    async fn encrypt(&self, connection: &mut LoginConnection, hello: &ClientboundHello) -> Result<(), Ending> {
        let keys = azalea_crypto::encrypt(&hello.public_key, &hello.challenge)
            .map_err(|_| Ending::lasting("The server sent an encryption key that cannot be used.", 60))?;
        if hello.should_authenticate {
            let digest = azalea_crypto::digest_data(hello.server_id.as_bytes(), &hello.public_key, &keys.secret_key);
            self.prove_account(&azalea_crypto::hex_digest(&digest)).await?;
        }
        let key =
            ServerboundKey { key_bytes: keys.encrypted_public_key, encrypted_challenge: keys.encrypted_challenge };
        send(connection, key).await?;
        connection.set_encryption_key(keys.secret_key);
        Ok(())
    }

    /// A bot with no account goes on unproved, which a world opened to LAN admits.
    async fn prove_account(&self, server_hash: &str) -> Result<(), Ending> {
        match self.microsoft {
            Some(account) => account.join(server_hash).await,
            None => Ok(()),
        }
    }
}

/// Asks a proxy for its verdict on the server behind it, without logging in. The error is the proxy's refusal.
pub async fn check_proxy(proxy: std::net::SocketAddr) -> Result<(), String> {
    let address = ResolvedAddr { server: proxy.into(), socket: proxy };
    let mut connection = shake_hands(&address, ClientIntention::Login).await.map_err(|ending| ending.reason())?;
    match timeout(PROXY_VERDICT_WAIT, connection.read()).await {
        Ok(Ok(ClientboundLoginPacket::LoginDisconnect(kick))) => Err(Ending::kicked(&kick.reason, "The bot").reason()),
        _ => Ok(()),
    }
}

async fn shake_hands(address: &ResolvedAddr, intention: ClientIntention) -> Result<LoginConnection, Ending> {
    let mut connection = Connection::new(&address.socket)
        .await
        .map_err(|error| Ending::passing(format!("Cannot reach the server: {error}.")))?;
    let (hostname, port) = (address.server.host.clone(), address.server.port);
    let handshake = ServerboundIntention { protocol_version: PROTOCOL, hostname, port, intention };
    connection.write(handshake).await.map_err(|_| Ending::closed())?;
    Ok(connection.login())
}

async fn send(connection: &mut LoginConnection, packet: impl Packet<ServerboundLoginPacket>) -> Result<(), Ending> {
    connection.write(packet).await.map_err(|_| Ending::closed())
}

/// One login needs one proof. A second would be for some other server.
fn note_request(asked: &mut bool) -> Result<(), Ending> {
    if std::mem::replace(asked, true) {
        let cause = "The server asked twice for proof of the account, which would let it log in elsewhere as the bot. \
                     The bot left. Do not use an account on this server.";
        return Err(Ending::lasting(cause, 600));
    }
    Ok(())
}

/// A SHA-1 digest, written as a signed hexadecimal number.
fn server_hash_in(query: &ClientboundCustomQuery) -> Result<String, Ending> {
    let is_hash = |text: &String| {
        let digits = text.strip_prefix('-').unwrap_or(text);
        (1..=40).contains(&digits.len()) && digits.bytes().all(|digit| digit.is_ascii_hexdigit())
    };
    let hash = String::azalea_read(&mut Cursor::new(&query.data[..])).ok().filter(is_hash);
    hash.ok_or_else(|| Ending::lasting("The request to prove the account was malformed, so the bot left.", 60))
}
