//! URLs and domain names.

use anyhow::{Context, Result};
use sparkwasm::{Record, udf};
use url::{Host, Url};

#[derive(Debug, PartialEq, Record)]
struct UrlParts {
    scheme: String,
    username: Option<String>,
    host: Option<String>,
    port: Option<i32>,
    path: String,
    query: Option<String>,
    fragment: Option<String>,
}

/// The parts of an absolute URL as a browser reads it (the WHATWG standard). An absent part is NULL,
/// and so is a port that is the scheme's default. A password is left out. An invalid URL is an error.
#[udf]
fn url_parts(url: &str) -> Result<UrlParts> {
    let url = Url::parse(url).context("not a valid URL")?;
    let mut path = url.path().to_owned();
    // The standard encodes the last space of an opaque path, and the url crate does not.
    if path.ends_with(' ') {
        path.replace_range(path.len() - 1.., "%20");
    }
    Ok(UrlParts {
        scheme: url.scheme().into(),
        username: Some(url.username()).filter(|name| !name.is_empty()).map(String::from),
        host: url.host_str().map(String::from),
        port: url.port().map(i32::from),
        path,
        query: url.query().map(String::from),
        fragment: url.fragment().map(String::from),
    })
}

/// The domain that someone registered, by the Public Suffix List: 'bbc.co.uk' for 'news.bbc.co.uk'.
/// Takes a host or a URL, and gives lower-case ASCII (Punycode). NULL for an IP address, a bare
/// suffix, a host with an empty label, or anything invalid.
#[udf]
fn registered_domain(host_or_url: &str) -> Option<String> {
    let text = host_or_url.trim();
    // "example.com:80" and "example.com/?to=https://other" have no scheme, so "http://" is prepended.
    let url = Url::parse(text).ok().filter(Url::has_host).or_else(|| Url::parse(&format!("http://{text}")).ok())?;
    // `Url::parse` normalises the host only for special schemes, such as http.
    let Host::Domain(host) = Host::parse(url.host_str()?).ok()? else { return None };
    // A single trailing dot is the DNS root, not an empty label.
    let host = host.strip_suffix('.').unwrap_or(&host);
    if host.split('.').any(str::is_empty) {
        return None;
    }
    psl::domain_str(host).map(String::from)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn url_parts_follows_the_whatwg_standard() {
        let expected = UrlParts {
            scheme: "https".into(),
            username: Some("ada".into()),
            host: Some("xn--bcher-kva.example".into()),
            port: Some(8443),
            path: "/b%20c".into(),
            query: Some("q=1".into()),
            fragment: Some("top".into()),
        };
        assert_eq!(url_parts("HTTPS://ada:secret@Bücher.example:8443/a/../b c?q=1#top").unwrap(), expected);

        let minimal = url_parts("http://example.com:80").unwrap();
        assert_eq!((minimal.username, minimal.port, minimal.path, minimal.query), (None, None, "/".into(), None));
        assert!(url_parts("/relative").is_err());
    }

    #[test]
    fn extracts_registered_domains() {
        let cases = [
            ("news.BBC.co.uk", Some("bbc.co.uk")),
            ("https://a.b.example.com/x", Some("example.com")),
            ("www.example.com:8080", Some("example.com")),
            ("www.example.com.", Some("example.com")),
            ("example.com/?to=https://example.org", Some("example.com")),
            ("git://WWW.Bücher.de", Some("xn--bcher-kva.de")),
            ("docs.ada.github.io", Some("ada.github.io")),
            ("co.uk", None),
            (".shop.org", None),
            ("www..shop.org", None),
            ("192.0.2.1", None),
            ("http://[2001:db8::1]/", None),
            ("not a host.com", None),
            ("", None),
        ];
        for (text, expected) in cases {
            assert_eq!(registered_domain(text).as_deref(), expected, "{text}");
        }
    }
}
