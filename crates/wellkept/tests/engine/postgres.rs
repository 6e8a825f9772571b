//! The rest of the suite again on PostgreSQL, and what only a database server can get wrong.

use std::{
    io::{self, BufRead, BufReader, Write},
    process::{Command, Stdio},
    thread,
};

use serde_json::json;
use wellkept::{Clock, Draft, Engine, ErrorCode, NewToken, Query, Role, Space, SpaceId};

use crate::{
    database_server::Server,
    support::{SERVER_VARIABLE, Store, export, key, new_text, person, remember, texts},
};

fn connect(url: &str) -> Engine {
    let clock = Clock::fixed("2026-03-04T10:00:00Z".parse().unwrap());
    Engine::builder().clock(clock).connect(url).unwrap()
}

fn ranking(space: &Space, query: &str) -> Vec<(String, String)> {
    let hits = space.recall(&Query::new(query)).unwrap().hits;
    hits.into_iter().map(|hit| (hit.memory.text, hit.score.to_string())).collect()
}

#[test]
fn every_other_test_passes() {
    let server = Server::start();
    let mut suite = Command::new(std::env::current_exe().unwrap());
    suite
        .args(["--skip", "postgres::", "--skip", "vault::", "--skip", "every_other_test"])
        .env(SERVER_VARIABLE, server.folder());
    let output = suite.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
    let databases = std::fs::read_dir(server.folder().join("data/base")).unwrap();
    assert!(databases.count() > 20, "the suite did not use the server");
}

/// This is what lets Citus run each such transaction on one worker.
#[test]
fn a_spaces_transaction_touches_only_rows_that_lie_with_the_space() {
    let server = Server::start();
    let (url, folder) = (server.database(), tempfile::tempdir().unwrap());
    let engine = Engine::builder().key(key("a")).connect(&url).unwrap();
    remember(&person(&engine), "The first write also names the space");
    let logging = "ALTER SYSTEM SET log_line_prefix = '<<%v>> '";
    server.run("psql", &[&url, "--command", logging, "--command", "SELECT pg_reload_conf()"]);
    let logged = format!("{url}?options=-clog_statement%3Dall");
    let engine = Engine::builder().key(key("a")).connect(&logged).unwrap();
    let space = crate::encryption::fill(folder.path(), &engine);
    crate::encryption::answers(&space);
    ranking(&space, "leaves");
    space.erase(&wellkept::EraseTarget::Path("/memories/quokka".into())).unwrap();

    let log = std::fs::read_to_string(server.folder().join("server.log")).unwrap();
    let table = regex::Regex::new(r"\b(?:FROM|JOIN|INTO|UPDATE)\s+([a-z_]+)").unwrap();
    let mut transactions = std::collections::HashMap::<_, Vec<_>>::new();
    for (id, statement) in log.split("<<").filter_map(|entry| entry.split_once(">> LOG:  execute"))
    {
        transactions.entry(id).or_default().push(statement);
    }
    let of_space = |statements: &&Vec<&str>| statements[0].contains("AND key_id = $4");
    let statements: Vec<_> = transactions.values().filter(of_space).flatten().collect();
    assert!(statements.len() > 500, "{}", statements.len());
    for statement in statements {
        assert!(
            statement.contains("space = $1") || statement.contains("VALUES ($1,"),
            "{statement}"
        );
        let local = ["spaces", "tokens", "policies", "properties", "keys", "accesses", "sessions"];
        assert!(
            table.captures_iter(statement).all(|found| !local.contains(&&found[1])),
            "{statement}"
        );
    }
    assert!(engine.distribute().unwrap_err().to_string().contains("does not have Citus"));
}

#[test]
fn replicas_that_start_together_migrate_once_and_share_a_pool_of_one() {
    let server = Server::start();
    let url = format!("{}?pool_size=1", server.database());
    thread::scope(|threads| {
        for replica in 0..4 {
            let url = &url;
            threads.spawn(move || {
                let space = person(&connect(url));
                thread::scope(|threads| {
                    for request in 0..3 {
                        let space = &space;
                        threads
                            .spawn(move || remember(space, &format!("Note {replica}.{request}")));
                    }
                });
            });
        }
    });
    assert_eq!(texts(&person(&connect(&url))).len(), 12);
}

#[test]
fn a_thread_that_holds_the_whole_pool_gets_a_second_connection() {
    struct Reader<'a>(&'a Space);

    impl Write for Reader<'_> {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            assert_eq!(texts(self.0), ["Lunch is at noon"]);
            Ok(bytes.len())
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    let server = Server::start();
    let url = server.database();
    let space = person(&connect(&format!("{url}?pool_size=1")));
    let ours = "SELECT COUNT(*) FROM pg_stat_activity WHERE application_name = 'wellkept'";
    let connections = || server.run("psql", &[&url, "--tuples-only", "--command", ours]);
    remember(&space, "Lunch is at noon");
    assert_eq!(connections(), "1");
    // An export writes from inside its transaction.
    space.export(&mut Reader(&space)).unwrap();
    assert_eq!(connections(), "2");
}

#[test]
fn a_recall_does_not_wait_for_a_writer() {
    let server = Server::start();
    let url = server.database();
    let space = person(&connect(&url));
    let id = remember(&space, "Lunch is at noon");
    // From now on its statements are prepared, and sent without waiting for their answers.
    ranking(&space, "lunch");

    let mut psql = server.script("psql");
    psql.arg(&url).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut writer = psql.spawn().unwrap();
    let lock = "BEGIN; LOCK spaces, usage, tallies IN EXCLUSIVE MODE; SELECT 1;";
    writeln!(writer.stdin.as_ref().unwrap(), "{lock}").unwrap();
    BufReader::new(writer.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    assert_eq!(ranking(&space, "lunch").len(), 1);
    let log = std::fs::read_to_string(server.folder().join("server.log")).unwrap();
    assert!(log.contains("lock timeout"), "{log}");

    writer.wait().unwrap();
    assert_eq!(space.show(&id).unwrap().text, "Lunch is at noon");
    ranking(&space, "lunch");
    assert_eq!(space.stats().unwrap().recalled, 3);
}

#[test]
fn an_outage_is_an_error_and_ends_by_itself() {
    let server = Server::start();
    let engine = connect(&server.database());
    let space = person(&engine);
    remember(&space, "Lunch is at noon");

    server.run("crash", &[]);
    assert_eq!(engine.ready().unwrap_err().code(), ErrorCode::Unavailable);
    assert_eq!(space.recall(&Query::new("lunch")).unwrap_err().code(), ErrorCode::Unavailable);
    assert_eq!(space.remember(Draft::new("Lost")).unwrap_err().code(), ErrorCode::Unavailable);

    server.run("resume", &[]);
    remember(&space, "Tea is at four");
    assert_eq!(texts(&space), ["Lunch is at noon", "Tea is at four"]);
}

#[test]
fn an_engine_can_be_used_and_dropped_on_an_asynchronous_thread() {
    let server = Server::start();
    let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
    runtime.block_on(async {
        let space = person(&connect(&server.database()));
        remember(&space, "Lunch is at noon");
        // More steps than Tokio lets a task take without yielding.
        for _ in 0..200 {
            assert_eq!(texts(&space), ["Lunch is at noon"]);
        }
    });
}

#[test]
fn tls_checks_as_much_as_the_url_asks() {
    let server = Server::start_with_tls();
    let url = server.database();
    for (host, mode, authority, connects) in [
        ("127.0.0.1", "disable", None, false),
        ("127.0.0.1", "prefer", None, true),
        ("127.0.0.1", "require", None, true),
        ("127.0.0.1", "require", Some("stranger"), false),
        ("127.0.0.1", "verify-ca", Some("ca"), true),
        ("127.0.0.1", "verify-ca", Some("stranger"), false),
        ("127.0.0.1", "verify-full", Some("ca"), false),
        ("localhost", "verify-full", Some("ca"), true),
        ("localhost", "verify-full", None, false),
    ] {
        let mut url = format!("{}?sslmode={mode}", url.replace("127.0.0.1", host));
        if let Some(name) = authority {
            url += &format!("&sslrootcert={}/{name}.crt", server.folder().display());
        }
        let engine = Engine::builder().connect(&url);
        assert_eq!(engine.is_ok(), connects, "{host} {mode} {authority:?}: {engine:?}");
    }
}

#[test]
fn a_version_1_certificate_serves_wherever_the_hosts_name_is_not_checked() {
    let server = Server::start_with_tls();
    let url = server.database().replace("127.0.0.1", "localhost");
    let authority = |name| format!("&sslrootcert={}/{name}.crt", server.folder().display());
    server.run("version1", &[]);
    for protocol in ["TLSv1.2", "TLSv1.3"] {
        let setting = format!("ALTER SYSTEM SET ssl_max_protocol_version = '{protocol}'");
        server.run("psql", &[&url, "--command", &setting]);
        server.run("crash", &[]);
        server.run("resume", &[]);
        for (mode, rest, refusal) in [
            ("allow", String::new(), None),
            ("prefer", String::new(), None),
            ("require", "&channel_binding=require".into(), None),
            ("require", authority("ca"), None),
            ("verify-ca", authority("ca"), None),
            ("require", authority("stranger"), Some("no authority in sslrootcert")),
            ("verify-full", authority("ca"), Some("has no subjectAltName")),
        ] {
            let engine = Engine::builder().connect(&format!("{url}?sslmode={mode}{rest}"));
            match refusal {
                None => drop(engine.unwrap()),
                Some(reason) => assert!(engine.unwrap_err().to_string().contains(reason)),
            }
        }
    }
}

#[test]
fn libpq_parameters_are_honoured_or_harmless_or_refused_by_name() {
    let server = Server::start();
    let url = server.database();
    let open = |parameters: &str| Engine::builder().connect(&format!("{url}?{parameters}"));
    for parameters in [
        "gssencmode=disable&client_encoding=UTF8",
        "gssencmode=prefer&client_encoding=LATIN1&krbsrvname=postgres",
        "keepalives=1&keepalives_count=3&sslcompression=0&sslsni=1",
        "target_session_attrs=primary&ssl_min_protocol_version=TLSv1.2",
        "sslcert=&sslrootcert=&connect_timeout=",
    ] {
        open(parameters).unwrap();
    }
    for parameter in [
        "gssencmode=require",
        "sslcert=client.crt",
        "sslcrl=revoked.pem",
        "passfile=passwords",
        "require_auth=scram-sha-256",
        "ssl_min_protocol_version=TLSv1.3",
        "target_session_attrs=standby",
        "connect_timeout=soon",
    ] {
        let (error, (name, value)) =
            (open(parameter).unwrap_err(), parameter.split_once('=').unwrap());
        assert_eq!(error.code(), ErrorCode::Invalid);
        assert!(error.to_string().contains(name) && !error.to_string().contains(value), "{error}");
    }
    for insistent in ["ssl=true", "requiressl=1"] {
        assert!(open(insistent).unwrap_err().to_string().contains("TLS"));
    }

    let _engine = open("fallback_application_name=it%27s%20mine").unwrap();
    let names = "SELECT application_name FROM pg_stat_activity";
    assert!(server.run("psql", &[&url, "--command", names]).contains("it's mine"));

    let (credentials, place) = url.split_once('@').unwrap();
    let (port, database) = place.strip_prefix("127.0.0.1:").unwrap().split_once('/').unwrap();
    connect(&format!("{credentials}@127.0.0.1/absent?port={port}&dbname={database}"));
    connect(&format!("{credentials}@/{database}?hostaddr=127.0.0.1&port={port}"));
}

#[test]
fn a_bad_url_is_refused_without_showing_its_password() {
    let server = Server::start();
    let url = server.database();
    assert!(Engine::builder().connect(&format!("{url}?sslmode=require")).is_err());
    let (_, place) = url.split_once('@').unwrap();
    let word = ["plum", "vortex"].concat();
    for url in [
        format!("postgres://wellkept:{word}@{place}"),
        format!("postgres://wellkept:x@{word}@{place}"),
        format!("postgres://wellkept:x?{word}@{place}"),
        format!("postgres://wellkept@{place}?password=x&{word}=y"),
        format!("postgres://wellkept:{word}@{place}?sslmode=never"),
        format!("mysql://wellkept:{word}@{place}"),
    ] {
        let error = Engine::builder().connect(&url).unwrap_err();
        assert!(!format!("{error:?}").contains(&word), "{error:?}");
    }
}

#[test]
fn pgbouncer_can_pool_by_transaction() {
    let server = Server::start();
    let direct = std::fs::read_to_string(server.folder().join("port")).unwrap();
    let (direct, pooled) =
        (format!(":{}/", direct.trim()), format!(":{}/", server.run("pool", &[])));
    let url = server.database().replace(&direct, &pooled);
    let space = person(&connect(&format!("{url}?prepared_statements=false")));
    thread::scope(|threads| {
        for writer in 0..4 {
            let space = &space;
            threads.spawn(move || {
                for note in 0..5 {
                    let word = format!("w{writer}n{note}");
                    remember(space, &format!("The code is {word}"));
                    assert!(ranking(space, &word)[0].0.ends_with(&word));
                }
            });
        }
    });
    assert_eq!(texts(&space).len(), 20);
}

#[test]
fn a_copy_carries_every_space_with_history_tokens_and_policies() {
    let (store, server) = (Store::new(), Server::start());
    let (old, new) = (store.open(), connect(&server.database()));
    let space = |engine: &Engine, user| {
        engine.space(SpaceId::new("acme", user).unwrap(), Role::Admin).unwrap()
    };
    remember(&person(&new), "This was here first");
    let id = remember(&space(&old, "ada"), "Lunch is at noon");
    space(&old, "ada").edit(&id, new_text("Lunch is at one")).unwrap();
    for desk in 0..110 {
        remember(&space(&old, "bo"), &format!("Desk {desk} is taken"));
    }
    let policy = serde_json::from_value(json!({"writes": "review"})).unwrap();
    space(&old, "ada").set_tenant_policy(&policy).unwrap();
    let token = NewToken::new(SpaceId::new("acme", "ada").unwrap(), Role::Agent);
    let secret = old.create_token(&token).unwrap().secret;

    assert_eq!(old.copy_to(&new).unwrap()["memories"], 111);
    for user in ["ada", "bo"] {
        assert_eq!(export(&space(&new, user)), export(&space(&old, user)));
    }
    let agent = new.authenticate(&secret, None).unwrap();
    assert_eq!(agent.tenant_policy().unwrap(), policy);
    assert_eq!(ranking(&agent, "lunch"), ranking(&space(&old, "ada"), "lunch"));
    remember(&space(&new, "bo"), "Tea is at four");
    assert_eq!(texts(&person(&new)), ["This was here first"]);
    assert_eq!(old.copy_to(&new).unwrap_err().code(), ErrorCode::Conflict);
}
