//! What a browser sends in a query or a form, and the addresses that are made from it.

use std::str::FromStr;

use axum::http::Uri;
use wellkept::{Error, Result};

/// Far more than any form has. Without a bound, tiny fields take many times a body's size.
const MOST_FIELDS: usize = 1000;

/// Names and values, in order. Of several with one name, the first counts unless all are asked for.
#[derive(Clone, Default)]
pub(super) struct Fields(Vec<(String, String)>);

impl Fields {
    pub(super) fn parse(encoded: &[u8]) -> Self {
        // Browsers send a text area's line ends as CRLF.
        let fields = form_urlencoded::parse(encoded)
            .take(MOST_FIELDS)
            .map(|(name, value)| (name.into_owned(), value.replace("\r\n", "\n")));
        Self(fields.collect())
    }

    pub(super) fn of_query(address: &Uri) -> Self {
        Self::parse(address.query().unwrap_or_default().as_bytes())
    }

    pub(super) fn followed_by(mut self, others: Self) -> Self {
        self.0.extend(others.0);
        self
    }

    pub(super) fn all(&self, name: &str) -> impl Iterator<Item = &str> {
        self.0.iter().filter(move |(own, _)| own == name).map(|(_, value)| value.as_str())
    }

    pub(super) fn text(&self, name: &str) -> &str {
        self.all(name).next().unwrap_or_default()
    }

    /// The field, unless it is absent or blank.
    pub(super) fn given(&self, name: &str) -> Option<&str> {
        Some(self.text(name)).filter(|value| !value.trim().is_empty())
    }

    pub(super) fn parsed<T: FromStr>(&self, name: &str) -> Result<Option<T>> {
        let invalid = |_| Error::invalid(format!("`{name}` has a value that is not understood"));
        self.given(name).map(str::parse).transpose().map_err(invalid)
    }

    /// The field as the address of one of the console's pages.
    pub(super) fn address(&self, name: &str) -> &str {
        local_address(self.text(name))
    }
}

/// `address` if a redirection to it stays on this server, and otherwise the first page.
pub(super) fn local_address(address: &str) -> &str {
    let is_plain = address.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'\\');
    if is_plain && address.starts_with('/') && !address.starts_with("//") { address } else { "/" }
}

/// `address` with these fields in the place of any that have their names. An empty one is left out.
pub(super) fn with_query(address: &str, changes: &[(&str, &str)]) -> String {
    let (path, query) = address.split_once('?').unwrap_or((address, ""));
    let Fields(old) = Fields::parse(query.as_bytes());
    let kept = old.iter().map(|(name, value)| (name.as_str(), value.as_str()));
    let kept = kept.filter(|(name, _)| changes.iter().all(|(changed, _)| changed != name));
    let pairs = kept.chain(changes.iter().copied()).filter(|(_, value)| !value.is_empty());
    match form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish() {
        query if query.is_empty() => path.to_owned(),
        query => format!("{path}?{query}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_address_on_this_server_is_returned_to() {
        assert_eq!(local_address("/memories?q=a+b"), "/memories?q=a+b");
        for other in ["", "https://other.example/", "//other.example", "/\\other.example", "/\t/x"]
        {
            assert_eq!(local_address(other), "/");
        }
    }

    #[test]
    fn a_query_keeps_what_is_not_changed() {
        let changed = with_query("/memories?q=a%26b&kind=&from=50", &[("from", ""), ("at", "3")]);
        assert_eq!(changed, "/memories?q=a%26b&at=3");
    }
}
