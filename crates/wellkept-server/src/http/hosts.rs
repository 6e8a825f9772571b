//! The check that a request was meant for this server, and not sent by some other site's page.

use std::net::IpAddr;

use axum::http::{HeaderMap, Uri, header, uri::Authority};
use wellkept::{Error, ErrorCode, Result};

/// Refuses a `Host` that the server is not known by, and an `Origin` other than its own.
///
/// A page can point its own name at this machine, but it cannot make a browser send a bare address
/// as the host while it keeps its origin. So addresses need no listing.
pub(super) fn check(headers: &HeaderMap, names: &[String]) -> Result<()> {
    let listed = |host: &str| names.iter().any(|name| name.eq_ignore_ascii_case(host));
    let known = |host: &Authority| {
        let host = host.host();
        let is_address = host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok();
        is_address || host.eq_ignore_ascii_case("localhost") || listed(host)
    };
    let host = headers.get(header::HOST).and_then(|host| host.as_bytes().try_into().ok());
    let Some(host) = host.filter(known) else {
        let message = "this server is not known by that host name; add it to `server.hosts`";
        return Err(Error::new(ErrorCode::Forbidden, message));
    };
    for origin in headers.get_all(header::ORIGIN) {
        let origin = Uri::try_from(origin.as_bytes()).ok().filter(|uri| uri.scheme().is_some());
        let origin = origin.as_ref().and_then(Uri::authority);
        // A proxy may have replaced the host that the browser sent.
        if !origin.is_some_and(|origin| *origin == host || listed(origin.host())) {
            let message =
                "pages of another origin may not call this server; call it from a backend";
            return Err(Error::new(ErrorCode::Forbidden, message));
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_our_own_names_and_pages_pass() {
        for (host, origin, passes) in [
            ("127.0.0.1:7471", None, true),
            ("[::1]:7471", Some("http://[::1]:7471"), true),
            ("LOCALHOST", None, true),
            ("memory.example", Some("https://memory.example"), true),
            ("127.0.0.1:7471", Some("https://memory.example"), true),
            ("other.example:7471", Some("http://other.example:7471"), false),
            ("localhost.other.example", None, false),
            ("localhost:7471", Some("http://localhost:3000"), false),
            ("localhost:7471", Some("null"), false),
            ("", None, false),
        ] {
            let mut headers = HeaderMap::new();
            headers.insert(header::HOST, host.parse().unwrap());
            headers.extend(origin.map(|origin| (header::ORIGIN, origin.parse().unwrap())));
            let checked = check(&headers, &["memory.example".into()]);
            assert_eq!(checked.is_ok(), passes, "{host} {origin:?}");
        }
    }
}
