//! One connection. Its transactions begin and roll back without a round trip of their own.

use std::{collections::HashMap, pin::pin, sync::mpsc, time::Duration};

use futures_util::{FutureExt, TryStreamExt, future::try_join};
use tokio_postgres::{Client, RowStream, Statement, types::Type};

use super::{
    address::Address,
    driver::{Driver, wait},
    errors, values,
};
use crate::{
    domain::{Error, Result},
    store::{Row, Value},
};

/// How long a server may take to accept a connection, unless the URL says otherwise.
const GREETING: Duration = Duration::from_secs(10);

/// How long a server may stay silent before it is given up for lost. Waits for locks end sooner.
const SILENCE: Duration = Duration::from_secs(60);

/// A step of the schema may have to build an index on every space's rows.
const MIGRATION: Duration = Duration::from_secs(60 * 60);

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
    /// A statement failed, after which the server would answer a commit by rolling back in silence.
    Failed,
    Lost,
}

type Answer<T> = Result<T, tokio_postgres::Error>;

impl Connection {
    pub(super) fn open(driver: &Driver, address: &Address) -> Result<Self> {
        let (config, tls) = (address.config.clone(), address.tls.clone());
        let hosts = u32::try_from(config.get_hosts().len()).unwrap_or(1).max(1);
        let patience =
            config.get_connect_timeout().map_or(GREETING, |each| each.saturating_mul(hosts));
        let (sender, receiver) = mpsc::channel();
        driver.spawn(async move {
            match tokio::time::timeout(patience, config.connect(tls)).await {
                Ok(Ok((client, socket))) => {
                    let _ = sender.send(Ok(client));
                    // Its failure reaches the client, as a closed connection.
                    let _ = socket.await;
                }
                Ok(Err(cause)) => drop(sender.send(Err(errors::connecting(&cause)))),
                Err(_) => {}
            }
        });
        let client = receiver.recv().map_err(|_| errors::silent())??;
        Ok(Self { client, statements: address.prepare.then(HashMap::new), state: State::Idle })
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
        let Self { client, statements, .. } = self;
        let client = &*client;
        let work = async {
            // Requests go out in the order in which they are first polled.
            let started = start(client, statements.as_mut(), sql, params);
            let ((), rows) = try_join(send(client, begin), started).await?;
            let mut rows = pin!(rows);
            while let Some(row) = rows.try_next().await? {
                if let Err(error) = visit(&row) {
                    return Ok(Err(error));
                }
            }
            Answer::Ok(Ok(rows.rows_affected().unwrap_or_default()))
        };
        let answer = wait(SILENCE, work);
        self.settle(answer, errors::running)?
    }

    /// Runs several statements without parameters, in a transaction that has already begun.
    pub(super) fn run_script(&mut self, script: &str) -> Result<()> {
        let answer = wait(MIGRATION, self.client.batch_execute(script));
        self.settle(answer, errors::running)
    }

    pub(super) fn commit(&mut self, sql: &str) -> Result<()> {
        match self.state {
            State::Idle | State::Due(_) => {}
            State::Failed | State::Lost => return Err(errors::abandoned()),
            State::Open => {
                let answer = wait(SILENCE, self.client.batch_execute(sql));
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
        if matches!(self.state, State::Open | State::Failed) {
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
