//! Chats, their messages and their action cards.

use workspace_core::rules::JobCommand;
use workspace_core::rules::chat::{ChatFields, NewChat, NewMessage};
use workspace_core::store::*;

use super::prelude::*;
use crate::conversation::Follower;
use crate::sse::{self, Resume};
use crate::until::Until;

pub(super) fn routes() -> Routes {
    routes![
        list, create, show, update, messages, send, stream, message, cancel, retry, confirm,
        dismiss
    ]
}

/// List chats, newest first.
#[utoipa::path(
    get, path = "/api/chats", params(ChatFilter, Paging),
    responses((status = 200, body = List<ChatView>))
)]
async fn list(
    State(app): State<App>,
    Query(filter): Query<ChatFilter>,
    Query(paging): Query<Paging>,
) -> Reply<List<ChatView>> {
    app.list(move |it| it.chats(&filter, paging)).await
}

/// Open a chat.
#[utoipa::path(post, path = "/api/chats", responses((status = 201, body = ChatView)))]
async fn create(State(app): State<App>, By(by): By, Json(new): Json<NewChat>) -> Created<ChatView> {
    let id = app.engine.chats().create(new, by).await?;
    created(show(State(app), Path(id)).await?.0)
}

/// Show a chat.
#[utoipa::path(get, path = "/api/chats/{id}", responses((status = 200, body = ChatView)))]
async fn show(State(app): State<App>, Path(id): Path<ChatId>) -> Reply<ChatView> {
    Ok(Json(app.get::<Chat>(id.0).await?.into()))
}

/// Rename, archive or unarchive a chat.
#[utoipa::path(patch, path = "/api/chats/{id}", responses((status = 200, body = ChatView)))]
async fn update(
    State(app): State<App>,
    Path(id): Path<ChatId>,
    By(by): By,
    Json(fields): Json<ChatFields>,
) -> Reply<ChatView> {
    app.engine.chats().update(id, fields, by).await?;
    show(State(app), Path(id)).await
}

/// List its messages, oldest first.
#[utoipa::path(
    get, path = "/api/chats/{id}/messages", params(Paging),
    responses((status = 200, body = List<MessageView>))
)]
async fn messages(
    State(app): State<App>,
    Path(id): Path<ChatId>,
    Query(paging): Query<Paging>,
) -> Reply<List<MessageView>> {
    let own = app.clone();
    let list = app.read(move |it, _| {
        let Page { items, next } = it.messages(id, paging)?;
        let items =
            items.into_iter().map(|message| view(&own, it, message)).collect::<Result<_>>()?;
        Ok(List { items, next })
    });
    Ok(Json(list.await?))
}

/// Send a message. It is answered in its turn.
#[utoipa::path(
    post, path = "/api/chats/{id}/messages",
    responses((status = 201, body = MessageView))
)]
async fn send(
    State(app): State<App>,
    Path(id): Path<ChatId>,
    By(by): By,
    Json(new): Json<NewMessage>,
) -> Created<MessageView> {
    let id = app.engine.chats().send(id, new, by).await?;
    created(message(State(app), Path(id)).await?.0)
}

/// Follow a chat: its history, and then what happens in it.
///
/// Each `data` is a `ChatFrame`. A stream that resumes gets the history again, and no line twice.
#[utoipa::path(
    get, path = "/api/chats/{id}/stream", params(Resume),
    responses((status = 200, body = String, content_type = "text/event-stream"))
)]
async fn stream(
    State(app): State<App>,
    Path(id): Path<ChatId>,
    Extension(until): Extension<Until>,
    Resume { after }: Resume,
) -> Result<Response, Failure> {
    let (store, chats) = (app.engine.store(), app.engine.chats());
    let commits = vec![store.watch_events(), store.watch_run_events(), chats.watch_drafts()];
    let own = app.clone();
    let mut follower = app.read(move |it, _| Follower::new(it, own, id, after)).await?;
    Ok(sse::follow(app, until, commits, move |reader| follower.look(reader)))
}

/// Show a message.
#[utoipa::path(get, path = "/api/messages/{id}", responses((status = 200, body = MessageView)))]
async fn message(State(app): State<App>, Path(id): Path<JobId>) -> Reply<MessageView> {
    Ok(Json(app.clone().read(move |it, _| view(&app, it, it.get(id.0)?)).await?))
}

/// Cancel a message that is not answered yet.
#[utoipa::path(
    post, path = "/api/messages/{id}/cancel",
    responses((status = 200, body = MessageView))
)]
async fn cancel(State(app): State<App>, Path(id): Path<JobId>, By(by): By) -> Reply<MessageView> {
    app.get::<ChatMessage>(id.0).await?;
    let reason = "stopped in the chat".into();
    app.engine.send_to_job(id, JobCommand::Cancel { reason }, by).await?;
    message(State(app), Path(id)).await
}

/// Run a failed or cancelled message again, with the scope that it had.
#[utoipa::path(
    post, path = "/api/messages/{id}/retry",
    responses((status = 200, body = MessageView))
)]
async fn retry(State(app): State<App>, Path(id): Path<JobId>, By(by): By) -> Reply<MessageView> {
    app.get::<ChatMessage>(id.0).await?;
    app.engine.send_to_job(id, JobCommand::Retry, by).await?;
    message(State(app), Path(id)).await
}

/// Confirm an action card.
///
/// If its command is refused, that is the reply, and the card stays open.
#[utoipa::path(
    post, path = "/api/messages/{id}/actions/{card}/confirm",
    responses((status = 200, body = MessageView))
)]
async fn confirm(
    State(app): State<App>,
    Path((id, card)): Path<(JobId, u32)>,
    By(by): By,
) -> Reply<MessageView> {
    app.engine.chats().confirm(id, card, by).await?;
    message(State(app), Path(id)).await
}

/// Dismiss an action card.
#[utoipa::path(
    post, path = "/api/messages/{id}/actions/{card}/dismiss",
    responses((status = 200, body = MessageView))
)]
async fn dismiss(
    State(app): State<App>,
    Path((id, card)): Path<(JobId, u32)>,
    By(by): By,
) -> Reply<MessageView> {
    app.engine.chats().dismiss(id, card, by).await?;
    message(State(app), Path(id)).await
}

pub(crate) fn view(app: &App, reader: &Reader, message: ChatMessage) -> Result<MessageView> {
    let job: Job = reader.get(message.id.0)?;
    let asked = Page { items: reader.approvals_of(&job)?, next: None };
    let mut asked = super::approvals::views(reader, asked)?.items;
    asked.iter_mut().for_each(|it| super::approvals::hide_secrets(app, it));
    Ok(MessageView::new(message, job, asked))
}
