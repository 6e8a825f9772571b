//! One connection. Its transactions begin and roll back without a round trip of their own.

use std::{collections::HashMap, pin::pin, time::Duration};

use futures_util::{FutureExt, TryStreamExt, future::try_join};
use tokio::time::timeout;
use tokio_postgres::{Client, RowStream, Statement, types::Type};

use super::{address::Address, driver::block_on, errors, values};
use crate::{
    domain::{Error, Result},
    store::{Row, Value},
};

/// How long a server may take to accept a connection, unless the URL says otherwise.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// How long a server may stay silent before it is given up for lost. Waits for locks end sooner.
const REPLY_TIMEOUT: Duration = Duration::from_secs(60);

/// A step of the schema may have to build an index on every space's rows.
const MIGRATION_TIMEOUT: Duration = Duration::from_secs(60 * 60);

/// More than the engine has statements; only a copy between stores makes up new ones.
const STATEMENTS: usize = 256;

pub(super) struct Connection {
    client: Client,
    /// `None` if statements are not to be prepared.
    statements: Option<HashMap<String, Statement>>,
    state: State,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Idle,
    /// A transaction will begin with this, which is sent along with its first statement.
    Due(&'static str),
    Open,
    /// Open, after a statement that may have failed unseen.
    Unconfirmed,
    /// A statement failed, after which the server would answer a commit by rolling back in silence.
    Failed,
    Lost,
}

type Answer<T> = Result<T, tokio_postgres::Error>;

impl Connection {
    /// Must be awaited inside [`block_on`].
    pub(super) async fn open(address: &Address) -> Result<Self> {
        let Address { config, tls, prepare, .. } = address;
        let hosts = u32::try_from(config.get_hosts().len()).unwrap_or(1).max(1);
        let limit =
            config.get_connect_timeout().map_or(CONNECT_TIMEOUT, |each| each.saturating_mul(hosts));
        let answer =
            timeout(limit, config.connect(tls.clone())).await.map_err(|_| errors::silent())?;
        let (client, socket) = answer.map_err(|cause| errors::connecting(&cause))?;
        // Its failure reaches the client, as a closed connection.
        tokio::spawn(socket);
        Ok(Self { client, statements: prepare.then(HashMap::new), state: State::Idle })
    }

    pub(super) fn is_usable(&self) -> bool {
        self.state != State::Lost && !self.client.is_closed()
    }

    pub(super) fn begin(&mut self, sql: &'static str) {
        self.state = State::Due(sql);
    }

    /// Runs a statement, shows its rows to `visit`, and counts those that it changed or returned.
    pub(super) fn run(
        &mut self,
        sql: &str,
        params: &[Value<'_>],
        visit: &mut dyn FnMut(&dyn Row) -> Result<()>,
    ) -> Result<u64> {
        let begin = self.take_beginning();
        // Requests go out in the order in which they are first polled.
        let started = start(&self.client, self.statements.as_mut(), sql, params);
        let answer = wait(REPLY_TIMEOUT, try_join(send(&self.client, begin), started));
        let mut rows = pin!(self.settle(answer, errors::running)?.1);
        loop {
            let answer = wait(REPLY_TIMEOUT, rows.try_next());
            match self.settle(answer, errors::running)? {
                Some(row) => visit(&row)?,
                None => return Ok(rows.rows_affected().unwrap_or_default()),
            }
        }
    }

    /// Sends a statement without waiting for its answer, once it has been prepared.
    pub(super) fn post(&mut self, sql: &str, params: &[Value<'_>]) -> Result<()> {
        let prepared = self.statements.as_ref().and_then(|statements| statements.get(sql));
        let (Some(statement), State::Open | State::Unconfirmed) = (prepared, self.state) else {
            return self.run(sql, params, &mut |_| Ok(())).map(drop);
        };
        let early = self.client.query_raw(statement, params.iter().copied()).now_or_never();
        self.state = State::Unconfirmed;
        early.map_or(Ok(()), |answer| self.settle(Some(answer), errors::running).map(drop))
    }

    /// Runs several statements without parameters, in a transaction that has already begun.
    pub(super) fn run_script(&mut self, script: &str) -> Result<()> {
        let answer = wait(MIGRATION_TIMEOUT, self.client.batch_execute(script));
        self.settle(answer, errors::running)
    }

    pub(super) fn commit(&mut self, sql: &str) -> Result<()> {
        match self.state {
            State::Idle | State::Due(_) => {}
            State::Failed | State::Lost => return Err(errors::abandoned()),
            State::Open | State::Unconfirmed => {
                // Unlike a commit, any other statement is refused after a failure.
                let check = if self.state == State::Unconfirmed { "SELECT;" } else { "" };
                let answer = wait(REPLY_TIMEOUT, self.client.batch_execute(&[check, sql].concat()));
                let is_silent = answer.is_none();
                self.settle(answer, errors::committing)
                    .map_err(|error| if is_silent { errors::in_doubt() } else { error })?;
            }
        }
        self.state = State::Idle;
        Ok(())
    }

    /// Rolls back whatever is open. The answer is not awaited: the next request queues behind it.
    pub(super) fn reset(&mut self) {
        if matches!(self.state, State::Open | State::Unconfirmed | State::Failed) {
            let _ = self.client.batch_execute("ROLLBACK").now_or_never();
        }
        if self.state != State::Lost {
            self.state = State::Idle;
        }
    }

    fn take_beginning(&mut self) -> Option<&'static str> {
        let State::Due(sql) = self.state else { return None };
        self.state = State::Open;
        Some(sql)
    }

    /// Notes what a failure means for this connection, and explains it.
    fn settle<T>(
        &mut self,
        answer: Option<Answer<T>>,
        explain: fn(&tokio_postgres::Error) -> Error,
    ) -> Result<T> {
        let (state, error) = match answer {
            Some(Ok(value)) => return Ok(value),
            Some(Err(cause)) if errors::is_fatal(&cause) => (State::Lost, explain(&cause)),
            Some(Err(cause)) => (State::Failed, explain(&cause)),
            None => (State::Lost, errors::silent()),
        };
        self.state = state;
        Err(error)
    }
}

/// `None` if there is no answer within `limit`.
fn wait<T>(limit: Duration, answer: impl Future<Output = T>) -> Option<T> {
    block_on(async { timeout(limit, answer).await }).ok()?.ok()
}

async fn send(client: &Client, sql: Option<&str>) -> Answer<()> {
    match sql {
        Some(sql) => client.batch_execute(sql).await,
        None => Ok(()),
    }
}

async fn start(
    client: &Client,
    statements: Option<&mut HashMap<String, Statement>>,
    sql: &str,
    params: &[Value<'_>],
) -> Answer<RowStream> {
    let types = || params.iter().map(values::type_of);
    let Some(statements) = statements else {
        return client.query_typed_raw(&numbered(sql), params.iter().copied().zip(types())).await;
    };
    if !statements.contains_key(sql) {
        if statements.len() >= STATEMENTS {
            statements.clear();
        }
        let types: Vec<Type> = types().collect();
        statements.insert(sql.to_owned(), client.prepare_typed(&numbered(sql), &types).await?);
    }
    client.query_raw(&statements[sql], params.iter().copied()).await
}

/// `?1` as PostgreSQL writes it. The engine's SQL has no other question marks, and no user's text.
fn numbered(sql: &str) -> String {
    sql.replace('?', "$")
}
