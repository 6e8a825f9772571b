//! One request by a person who is signed in, and what a page may answer it with.

use axum::{
    extract::{FromRequestParts, Path},
    http::request::Parts,
};
use jiff::ZonedDateTime;
use maud::Markup;
use serde::{Serialize, de::DeserializeOwned};
use wellkept::{Error, ErrorCode, Id, Memory, Result, Space};

use super::{
    Handler,
    fields::{self, Fields},
    notice::{self, Notice},
    secrets::{digest, hex, random_code},
    session::{ENTER_PATH, OpenSpace, Session},
};
use crate::http::App;

pub(super) struct Visit {
    pub(super) space: Space,
    pub(super) open: OpenSpace,
    /// In the visitor's time zone.
    pub(super) now: ZonedDateTime,
    /// The address of this page, with its filters.
    pub(super) here: String,
    /// The `{id}` in the path.
    pub(super) id: String,
    /// Those of the form, if one was sent, and then those of the query.
    pub(super) fields: Fields,
    /// What there is to say of the change before this page.
    pub(super) notice: Option<Notice>,
    /// Proves that a form came from one of our pages.
    pub(super) csrf: String,
    /// Goes into this page's forms, so that they differ from the same forms on another day.
    pub(super) nonce: String,
    /// Stands for the form that was sent. A second click sends the same.
    form_key: Option<String>,
}

pub(super) enum Reply {
    Page(Markup),
    /// A form, shown again with what was typed and why it was refused.
    Refused(Markup),
    Go(String),
    /// What came of a change, and where to go so that reloading does not repeat it.
    Done(Notice, String),
    Enter(OpenSpace),
}

impl Visit {
    pub(super) async fn new(
        app: &App,
        session: &Session,
        space: Space,
        request: &mut Parts,
        body: Option<&[u8]>,
    ) -> Result<Self> {
        let form = body.map(Fields::parse);
        if let Some(form) = &form {
            session.check_form(form)?;
            if form.text("space") != session.open.name() && request.uri.path() != ENTER_PATH {
                let message =
                    "that page showed another space than is open now, so nothing was done";
                return Err(Error::new(ErrorCode::Conflict, message));
            }
        }
        let id =
            Path::from_request_parts(request, &()).await.map(|Path(id)| id).unwrap_or_default();
        let address = request.uri.path_and_query().map_or("/", |address| address.as_str());
        let now = app.engine.clock().now();
        Ok(Self {
            space,
            open: session.open.clone(),
            now: session.zone.clone().map_or_else(|| now.clone(), |zone| now.with_time_zone(zone)),
            here: fields::with_query(address, &[("at", "")]),
            id,
            notice: Notice::waiting(&request.headers, session).filter(|_| form.is_none()),
            fields: form.unwrap_or_default().followed_by(Fields::of_query(&request.uri)),
            csrf: session.csrf(),
            nonce: random_code::<8>()?,
            form_key: body.map(|body| hex(&digest([address.as_bytes(), body].concat()))),
        })
    }

    /// A change that cannot be made is explained on the page that asked for it.
    pub(super) fn handle(&self, handler: Handler) -> Result<Reply> {
        use ErrorCode::{Conflict, Invalid, NotFound, Sensitive, TooLarge};
        handler(self).or_else(|error| match error.code() {
            Conflict | Invalid | NotFound | Sensitive | TooLarge if self.form_key.is_some() => {
                Ok(self.done(Notice::warning(notice::sentence(&error))))
            }
            _ => Err(error),
        })
    }

    /// Does `work` once however often this form is sent, with the same result each time. What it does to
    /// the memories that it is `about` can be undone.
    pub(super) fn once<T: Serialize + DeserializeOwned>(
        &self,
        about: &[Id],
        work: impl FnOnce(&Space) -> Result<T>,
    ) -> Result<T> {
        self.space.undoably(self.form_key.as_deref().unwrap_or(&self.nonce), about, work)
    }

    /// A notice that offers to undo what [`Self::once`] has done.
    pub(super) fn undoable(&self, text: impl Into<String>) -> Notice {
        Notice { undo: self.form_key.clone(), ..Notice::new(text) }
    }

    /// The page that sent the form, at the row that it was sent from.
    pub(super) fn back(&self) -> String {
        fields::with_query(self.fields.address("back"), &[("at", self.fields.text("at"))])
    }

    pub(super) fn done(&self, notice: Notice) -> Reply {
        Reply::Done(notice, self.back())
    }

    /// This page with some of its query changed.
    pub(super) fn here_with(&self, changes: &[(&str, &str)]) -> String {
        fields::with_query(&self.here, changes)
    }

    /// The memories that the form or the query names.
    pub(super) fn ids(&self) -> Result<Vec<Id>> {
        let mut ids = self.fields.all("id").map(str::parse).collect::<Result<Vec<_>>>()?;
        ids.dedup();
        Ok(ids)
    }

    /// Which of `count` rows the visitor was at before their last change.
    pub(super) fn row_to_focus(&self, count: usize) -> Option<usize> {
        Some(self.fields.text("at").parse::<usize>().ok()?.min(count.checked_sub(1)?))
    }

    /// The space as the project in the field `name` sees it.
    pub(super) fn in_project(&self, space: &Space, name: &str) -> Result<Space> {
        self.fields.given(name).map_or(Ok(space.clone()), |project| space.in_project(project))
    }

    /// Whether a memory is of the open space, and so can be changed from here.
    pub(super) fn owns(&self, memory: &Memory) -> bool {
        !memory.shared || self.space.id().user().is_none()
    }
}
