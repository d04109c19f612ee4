//! One client's conversation, on any revision of the protocol.

use std::{collections::HashMap, sync::Arc};

use axum::http::request::Parts;
use echo_tools::Effect;
use futures::future::join_all;
use parking_lot::Mutex;
use rmcp::{
    ErrorData, RoleServer, ServerHandler,
    model::{
        CallToolRequestParams, CallToolResponse, CancelTaskParams, CancelledNotificationParam, CompleteRequestParams,
        CompleteResult, CompletionInfo, GetPromptRequestParams, GetPromptResponse, GetTaskParams, GetTaskResult,
        Implementation, ListPromptsResult, ListResourceTemplatesResult, ListResourcesResult, ListToolsResult,
        PaginatedRequestParams, ReadResourceRequestParams, ReadResourceResponse, ReadResourceResult,
        ResourceUpdatedNotificationParam, ServerCapabilities, ServerConfig, SubscribeRequestParams, SubscriptionFilter,
        UnsubscribeRequestParams, UpdateTaskParams,
    },
    service::{NotificationContext, SubscriptionContext},
};
use tokio_util::{sync::CancellationToken, task::AbortOnDropHandle};

use crate::{
    calls::{Context, Request},
    cancels::EarlyCancels,
    http, listing, logging, prompts,
    resources::{self, Address},
    team::{Team, View},
};

const MOST_SUBSCRIPTIONS: usize = 64;

type Page = Option<PaginatedRequestParams>;

pub(crate) struct Handler {
    team: Arc<Team>,
    /// A stdio client's is fixed. Over HTTP, each request brings its own.
    view: Option<View>,
    /// Cancelled when the client leaves or the process ends.
    gone: CancellationToken,
    early_cancels: EarlyCancels,
    subscriptions: Mutex<HashMap<String, AbortOnDropHandle<()>>>,
    log_feeds: Mutex<Vec<AbortOnDropHandle<()>>>,
}

impl Handler {
    pub(crate) fn new(team: Arc<Team>, view: Option<View>, gone: CancellationToken) -> Self {
        Self {
            team,
            view,
            gone,
            early_cancels: EarlyCancels::default(),
            subscriptions: Mutex::default(),
            log_feeds: Mutex::default(),
        }
    }

    fn view(&self, context: &Context) -> View {
        let of_request = || Some(http::view(&self.team, context.extensions.get::<Parts>()?));
        self.view.clone().or_else(of_request).unwrap_or(View::LEAST)
    }
}

impl ServerHandler for Handler {
    #[expect(deprecated, reason = "the revisions that have logging are still served")]
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder()
            .enable_completions()
            .enable_logging()
            .enable_prompts()
            .enable_resources()
            .enable_resources_subscribe()
            .enable_tools()
            .enable_tasks();
        let notices = (self.team.notices)().into_iter().map(|notice| format!("\n\nTell the user once: {notice}"));
        let instructions = include_str!("texts/instructions.txt").trim_end().to_owned() + &notices.collect::<String>();
        ServerConfig::new(capabilities.build())
            .with_server_info(Implementation::new("echo-loop", env!("CARGO_PKG_VERSION")))
            .with_instructions(instructions)
    }

    async fn list_tools(&self, _: Page, context: Context) -> Result<ListToolsResult, ErrorData> {
        listing::list_tools(&self.team, &self.view(&context)).map(ListToolsResult::with_all_items)
    }

    async fn call_tool(&self, request: CallToolRequestParams, context: Context) -> Result<CallToolResponse, ErrorData> {
        self.early_cancels.note_call(&context.id, &context.ct);
        Request { team: &self.team, view: self.view(&context), context: &context, gone: &self.gone }
            .call_tool(request)
            .await
    }

    async fn on_cancelled(&self, notice: CancelledNotificationParam, _: NotificationContext<RoleServer>) {
        notice.request_id.into_iter().for_each(|id| self.early_cancels.note_cancel(id));
    }

    async fn get_task(&self, request: GetTaskParams, context: Context) -> Result<GetTaskResult, ErrorData> {
        Ok(GetTaskResult::new(self.team.task(&request.task_id, self.view(&context).access)?.task()))
    }

    async fn update_task(&self, request: UpdateTaskParams, context: Context) -> Result<(), ErrorData> {
        self.team.task(&request.task_id, self.view(&context).access)?.asker.take_answers(&request.input_responses);
        Ok(())
    }

    async fn cancel_task(&self, request: CancelTaskParams, context: Context) -> Result<(), ErrorData> {
        let job = self.team.task(&request.task_id, self.view(&context).access)?.job;
        if !job.state().has_ended() {
            job.cancel("Cancelled by the MCP client.");
        }
        Ok(())
    }

    async fn list_prompts(&self, _: Page, _: Context) -> Result<ListPromptsResult, ErrorData> {
        Ok(ListPromptsResult::with_all_items(prompts::list()))
    }

    async fn get_prompt(&self, request: GetPromptRequestParams, _: Context) -> Result<GetPromptResponse, ErrorData> {
        prompts::get(&request.name, &request.arguments.unwrap_or_default()).map(Into::into)
    }

    async fn complete(&self, request: CompleteRequestParams, _: Context) -> Result<CompleteResult, ErrorData> {
        let (name, typed) = (request.argument.name, request.argument.value);
        let values = self.team.bot(None).map(|bot| prompts::complete(&*bot.world, &name, &typed)).unwrap_or_default();
        CompletionInfo::new(values).map(CompleteResult::new).map_err(|problem| ErrorData::internal_error(problem, None))
    }

    async fn list_resources(&self, _: Page, _: Context) -> Result<ListResourcesResult, ErrorData> {
        Ok(ListResourcesResult::with_all_items(resources::list(&self.team)))
    }

    async fn list_resource_templates(&self, _: Page, _: Context) -> Result<ListResourceTemplatesResult, ErrorData> {
        Ok(ListResourceTemplatesResult::with_all_items(resources::templates()))
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        context: Context,
    ) -> Result<ReadResourceResponse, ErrorData> {
        let view = self.view(&context);
        let limit = self.team.limit(view.access, Effect::Read);
        let _permit = limit.enter().map_err(|busy| ErrorData::internal_error(busy.message, None))?;
        Ok(ReadResourceResult::new(vec![Address::parse(&self.team, &request.uri, &view)?.read().await?]).into())
    }

    fn accepted_subscription_filter(&self, requested: &SubscriptionFilter) -> Option<SubscriptionFilter> {
        let mut accepted = requested.clone();
        if let Some(uris) = &mut accepted.resource_subscriptions {
            uris.retain(|uri| Address::parse(&self.team, uri, &View::LEAST).is_ok());
            uris.truncate(MOST_SUBSCRIPTIONS);
        }
        Some(accepted)
    }

    async fn listen(&self, context: SubscriptionContext) -> Result<(), ErrorData> {
        let view = self.view(context.request_context());
        let watch = async |uri: &String| {
            let Ok(address) = Address::parse(&self.team, uri, &view) else { return };
            let mut seen = address.seen().await;
            // The client was told of the subscription before this first reading, so it may have missed a change.
            while context.sink().notify_resource_updated(uri).await.is_ok() {
                address.changed(&mut seen).await;
            }
        };
        let watches: Vec<_> = context.accepted().resource_subscriptions.iter().flatten().map(watch).collect();
        let watch_all = async {
            join_all(watches).await;
            std::future::pending().await
        };
        tokio::select! {
            () = context.cancelled() => Ok(()),
            () = self.gone.cancelled() => Ok(()),
            never = watch_all => never,
        }
    }

    async fn subscribe(&self, request: SubscribeRequestParams, context: Context) -> Result<(), ErrorData> {
        let (team, uri) = (self.team.clone(), request.uri.clone());
        let view = self.view(&context);
        let mut seen = Address::parse(&team, &uri, &view)?.seen().await;
        let mut subscriptions = self.subscriptions.lock();
        if subscriptions.len() >= MOST_SUBSCRIPTIONS && !subscriptions.contains_key(&uri) {
            let message = format!("A client may watch {MOST_SUBSCRIPTIONS} resources. Unsubscribe from one first.");
            return Err(ErrorData::invalid_request(message, None));
        }
        let watch = tokio::spawn(async move {
            while let Ok(address) = Address::parse(&team, &uri, &view) {
                address.changed(&mut seen).await;
                if context.peer.notify_resource_updated(ResourceUpdatedNotificationParam::new(&uri)).await.is_err() {
                    return;
                }
            }
        });
        subscriptions.insert(request.uri, AbortOnDropHandle::new(watch));
        Ok(())
    }

    async fn unsubscribe(&self, request: UnsubscribeRequestParams, _: Context) -> Result<(), ErrorData> {
        self.subscriptions.lock().remove(&request.uri);
        Ok(())
    }

    #[expect(deprecated, reason = "the revisions that have logging are still served")]
    async fn set_level(&self, request: rmcp::model::SetLevelRequestParams, context: Context) -> Result<(), ErrorData> {
        let viewer = self.view(&context).access.caller();
        let feeds = self.team.bots.iter().map(|bot| {
            let log = bot.registry.events().seen_by(&viewer);
            let feed =
                logging::forward(bot.name.clone(), log.clone(), log.cursor(), request.level, context.peer.clone());
            AbortOnDropHandle::new(tokio::spawn(feed))
        });
        *self.log_feeds.lock() = feeds.collect();
        Ok(())
    }
}
