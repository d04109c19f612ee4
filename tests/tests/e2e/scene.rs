//! A flat world with the owner Sam, the friend Fay and the guest Gus, and a bot that they can talk to.

use echo_tests::{
    app::{App, Home, TOKEN, eventually, within_patience},
    model::ScriptedModel,
    world::{PracticeWorld, Said},
};
use rmcp::{
    RoleClient, ServiceExt,
    model::CallToolRequestParams,
    service::RunningService,
    transport::{StreamableHttpClientTransport, streamable_http_client::StreamableHttpClientTransportConfig},
};
use serde_json::{Value, json};

use crate::sams_bot;

pub(crate) const PLAYERS: [&str; 3] = ["Sam", "Fay", "Gus"];

pub(crate) struct Scene {
    pub(crate) app: App,
    pub(crate) world: PracticeWorld,
    pub(crate) model: ScriptedModel,
    pub(crate) home: Home,
}

impl Scene {
    /// `config` follows the top-level settings of the scene.
    pub(crate) async fn start(config: &str) -> Self {
        let (home, world) = (Home::new(), PracticeWorld::flat().await);
        home.write_config(&format!(
            "friends = [\"Fay\"]\n{config}\n[game.chat]\nline_interval_seconds = 1.05\nburst_lines = 8"
        ));
        for (player, x) in PLAYERS.into_iter().zip([-6.5, -8.5, -10.5]) {
            world.add_puppet(player, [x, 64.0, -8.5]).await;
        }
        let model = ScriptedModel::start([]).await;
        Self { app: sams_bot(&home, &world, &model).await, world, model, home }
    }

    pub(crate) async fn state(&self) -> Value {
        self.app.api("state", json!({})).await.unwrap()
    }

    /// Says a line, aloud or to one bot, and returns the next line of any bot.
    pub(crate) async fn ask(&self, player: &str, to: Option<&str>, text: &str) -> Said {
        let before = self.bots_lines().await.len();
        match to {
            Some(bot) => self.world.whisper(player, bot, text).await,
            None => self.world.say(player, text).await,
        }
        self.line_number(before).await
    }

    /// Whispers to Echo, and returns its next line.
    pub(crate) async fn whisper(&self, player: &str, text: &str) -> String {
        self.ask(player, Some("Echo"), text).await.text
    }

    /// Whispers to Echo, and waits for a new line with these words.
    pub(crate) async fn order(&self, player: &str, text: &str, words: &str) -> String {
        let before = self.bots_lines().await.len();
        self.world.whisper(player, "Echo", text).await;
        let answer = async || self.bots_lines().await.into_iter().skip(before).find(|line| line.text.contains(words));
        let Some(line) = within_patience(answer).await else {
            let said: Vec<_> = self.bots_lines().await.into_iter().skip(before).map(|line| line.text).collect();
            panic!("{text:?} was answered with {said:?}, not {words:?}");
        };
        line.text
    }

    pub(crate) async fn bots_lines(&self) -> Vec<Said> {
        self.world.chat_log().await.into_iter().filter(|line| ["Echo", "Ada"].contains(&&*line.from)).collect()
    }

    /// Waits for the bots' line of that number, counted from 0.
    pub(crate) async fn line_number(&self, number: usize) -> Said {
        eventually("a line from a bot", async || self.bots_lines().await.into_iter().nth(number)).await
    }

    pub(crate) async fn mcp(&self, read_only: bool) -> Client {
        let token = if read_only { self.home.stdout(&["token", "--read-only"]).await } else { TOKEN.into() };
        let address = StreamableHttpClientTransportConfig::with_uri(format!("{}/mcp", self.app.url));
        Client(().serve(StreamableHttpClientTransport::from_config(address.auth_header(token.trim()))).await.unwrap())
    }
}

pub(crate) struct Client(pub(crate) RunningService<RoleClient, ()>);

impl Client {
    /// The whole result, as JSON.
    pub(crate) async fn call(&self, name: &'static str, arguments: Value) -> String {
        let request = CallToolRequestParams::new(name).with_arguments(arguments.as_object().unwrap().clone());
        json!(self.0.call_tool(request).await.unwrap()).to_string()
    }

    /// All that the client can learn of what was said.
    pub(crate) async fn everything(&self) -> String {
        let chat = self.0.read_resource(rmcp::model::ReadResourceRequestParams::new("echo-loop://chat")).await.unwrap();
        let events = self.call("events", json!({ "after": 0 })).await;
        [json!(chat).to_string(), events, self.call("list_memories", json!({ "limit": 200 })).await].concat()
    }
}
