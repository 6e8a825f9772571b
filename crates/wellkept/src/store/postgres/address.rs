//! The database URL, as libpq reads it.
//!
//! An error quotes only the names of known parameters, since a typing slip can move the password.

use std::{collections::BTreeMap, num::NonZero, time::Duration};

use percent_encoding::percent_decode_str;
use tokio_postgres::{Config, config::Host};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::tls;
use crate::domain::{Error, Result};

/// Several replicas of this size fit within PostgreSQL's default of 100 connections.
const POOL_SIZE: usize = 16;

/// Probes keep an idle connection open through load balancers, and reveal a dead one.
const KEEPALIVE: Duration = Duration::from_secs(30);

/// The parameters that the client library reads.
const PASSED_ON: &str = "host hostaddr port user password dbname options application_name \
    sslnegotiation connect_timeout tcp_user_timeout keepalives keepalives_idle keepalives_interval \
    keepalives_retries target_session_attrs channel_binding load_balance_hosts";

/// The parameters that make no difference to a client without GSSAPI or client certificates.
const IGNORED: &str =
    "client_encoding sslcompression sslpassword sslkeylogfile krbsrvname gsslib gssdelegation";

/// The rest of libpq's parameters, each with the values that ask for what is done anyway.
const FIXED: &str = "gssencmode=disable,prefer sslcertmode=disable,allow sslsni=1 requiressl=0 \
    ssl_min_protocol_version=TLSv1,TLSv1.1,TLSv1.2 ssl_max_protocol_version=TLSv1.3 ssl= \
    min_protocol_version=3.0 max_protocol_version=3.0,3.2,latest replication=0,off,false,no \
    sslcert= sslkey= sslcrl= sslcrldir= passfile= service= servicefile= require_auth= requirepeer= \
    scram_client_key= scram_server_key= oauth_issuer= oauth_client_id= oauth_client_secret= \
    oauth_scope=";

#[derive(Clone)]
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
        let mut parameters = parameters(query)?;
        let mut take = |name| parameters.remove(name);
        let (mode, tls) =
            tls::configure(take("sslmode").as_deref(), take("sslrootcert").as_deref())?;
        let pool_size = take("pool_size")
            .map_or(Ok(POOL_SIZE), |size| size.parse().map(NonZero::<u16>::get).map(usize::from))
            .map_err(|_| Error::invalid("pool_size in the database URL must be 1 to 65535"))?;
        let prepare =
            take("prepared_statements").map_or(Ok(true), |value| value.parse()).map_err(|_| {
                Error::invalid("prepared_statements in the database URL must be true or false")
            })?;
        let name = take("application_name").or(take("fallback_application_name"));

        let mut config = configure(&parameters)?;
        fill_in(&mut config, &base.parse().map_err(|_| malformed())?);
        let keepalive = config.get_keepalives_idle().min(KEEPALIVE);
        config.ssl_mode(mode).keepalives_idle(keepalive);
        config.application_name(name.as_deref().unwrap_or("wellkept"));
        Ok(Self { config, tls, pool_size, prepare })
    }
}

/// The parameters that have a value, under the client library's names.
fn parameters(query: &str) -> Result<BTreeMap<&str, String>> {
    let mut parameters = BTreeMap::<_, String>::new();
    for pair in query.split('&').filter(|pair| !pair.is_empty()) {
        let (name, value) = match pair.split_once('=').ok_or_else(malformed)? {
            ("keepalives_count", count) => ("keepalives_retries", count),
            ("ssl", "true") | ("requiressl", "1") if !query.contains("sslmode=") => {
                ("sslmode", "require")
            }
            ("ssl", "true") | ("requiressl", "1") => continue,
            ("target_session_attrs", "primary") => ("target_session_attrs", "read-write"),
            (name, "") if name != "sslmode" => continue,
            pair => pair,
        };
        let value = percent_decode_str(value).decode_utf8().map_err(|_| malformed())?;
        match parameters.get_mut(name) {
            Some(list) if ["host", "hostaddr", "port"].contains(&name) => {
                *list += &format!(",{value}")
            }
            _ => drop(parameters.insert(name, value.into_owned())),
        }
    }
    Ok(parameters)
}

fn configure(parameters: &BTreeMap<&str, String>) -> Result<Config> {
    let mut settings = String::new();
    for (&name, value) in parameters {
        let mut fixed = FIXED.split(' ').filter_map(|entry| entry.split_once('='));
        if PASSED_ON.split(' ').any(|known| known == name) {
            let setting = format!("{name}='{}' ", value.replace('\\', r"\\").replace('\'', r"\'"));
            setting.parse::<Config>().map_err(|_| invalid_value(name))?;
            settings += &setting;
        } else if let Some((_, values)) = fixed.find(|(known, _)| *known == name) {
            if !values.split(',').any(|harmless| harmless == value) {
                return Err(invalid_value(name));
            }
        } else if !IGNORED.split(' ').any(|known| known == name) {
            return Err(malformed());
        }
    }
    settings.parse().map_err(|_| malformed())
}

/// Parameters override the part of the URL before them. The client library would add them to it.
fn fill_in(config: &mut Config, base: &Config) {
    if config.get_hosts().is_empty() {
        for host in base.get_hosts() {
            match host {
                Host::Tcp(name) => config.host(name),
                #[cfg(unix)]
                Host::Unix(folder) => config.host_path(folder),
            };
        }
    }
    if config.get_hosts().is_empty() {
        // TLS needs a name.
        for address in config.get_hostaddrs().to_vec() {
            config.host(address.to_string());
        }
    }
    if config.get_ports().is_empty() {
        for &port in base.get_ports() {
            config.port(port);
        }
    }
    if let (None, Some(user)) = (config.get_user(), base.get_user()) {
        config.user(user);
    }
    if let (None, Some(password)) = (config.get_password(), base.get_password()) {
        config.password(password);
    }
    if let (None, Some(database)) = (config.get_dbname(), base.get_dbname()) {
        config.dbname(database);
    }
}

fn invalid_value(name: &str) -> Error {
    Error::invalid(format!(
        "Wellkept does not support what {name} asks for in the database URL; change or remove it \
         (see docs/postgres.md)"
    ))
}

fn malformed() -> Error {
    Error::invalid(
        "the database URL is malformed or has an unknown parameter; write it like \
         postgres://USER:PASSWORD@HOST:5432/DATABASE?sslmode=verify-full, with any @ or ? in the \
         password as %40 or %3F",
    )
}
