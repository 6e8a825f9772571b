//! The database URL. No error quotes any part of it, since a typing slip can move the password.

use std::{collections::HashMap, num::NonZero, time::Duration};

use percent_encoding::percent_decode_str;
use tokio_postgres::Config;
use tokio_postgres_rustls::MakeRustlsConnect;

use super::tls;
use crate::domain::{Error, Result};

/// Several replicas of this size fit within PostgreSQL's default of 100 connections.
const POOL_SIZE: usize = 16;

/// Probes keep an idle connection open through load balancers, and reveal a dead one.
const KEEPALIVE: Duration = Duration::from_secs(30);

/// The parameters that are read here; the client library reads the rest.
const OURS: [&str; 4] = ["sslmode", "sslrootcert", "pool_size", "prepared_statements"];

pub(super) struct Address {
    pub(super) config: Config,
    pub(super) tls: MakeRustlsConnect,
    pub(super) pool_size: usize,
    /// Whether statements are prepared once for each connection.
    pub(super) prepare: bool,
}

impl Address {
    pub(super) fn parse(url: &str) -> Result<Self> {
        let (base, query) = url.trim().split_once('?').unwrap_or((url.trim(), ""));
        let is_url = base.starts_with("postgres://") || base.starts_with("postgresql://");
        if !is_url || base.matches('@').count() > 1 || query.contains('@') {
            return Err(malformed());
        }
        let (mut ours, mut theirs) = (HashMap::new(), Vec::new());
        for pair in query.split('&').filter(|pair| !pair.is_empty()) {
            match pair.split_once('=').filter(|(name, _)| OURS.contains(name)) {
                Some((name, value)) => {
                    ours.insert(name, percent_decode_str(value).decode_utf8_lossy());
                }
                None => theirs.push(pair),
            }
        }
        let setting = |name: &str| ours.get(name).map(|value| &**value);

        let mut config: Config =
            format!("{base}?{}", theirs.join("&")).parse().map_err(|_| malformed())?;
        let (mode, tls) = tls::configure(setting("sslmode"), setting("sslrootcert"))?;
        let keepalive = config.get_keepalives_idle().min(KEEPALIVE);
        config.ssl_mode(mode).keepalives_idle(keepalive);
        if config.get_application_name().is_none() {
            config.application_name("wellkept");
        }
        let pool_size = setting("pool_size")
            .map_or(Ok(POOL_SIZE), |size| size.parse().map(NonZero::<usize>::get))
            .map_err(|_| Error::invalid("pool_size in the database URL must be 1 or more"))?;
        let prepare =
            setting("prepared_statements").map_or(Ok(true), str::parse).map_err(|_| {
                Error::invalid("prepared_statements in the database URL must be true or false")
            })?;
        Ok(Self { config, tls, pool_size, prepare })
    }
}

fn malformed() -> Error {
    Error::invalid(
        "the database URL is malformed or has an unknown parameter; write it like \
         postgres://USER:PASSWORD@HOST:5432/DATABASE?sslmode=verify-full, with any @ or ? in the \
         password as %40 or %3F",
    )
}
