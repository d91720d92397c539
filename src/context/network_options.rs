//! The proxies and credentials of downloads.

use std::ffi::OsString;
use std::fmt;

/// A value that `Debug` does not show.
#[derive(Clone)]
pub(crate) struct Secret(pub String);

impl fmt::Debug for Secret {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("***")
    }
}

/// The URL of a proxy, which may contain a password, and the environment variable that it was read from.
#[derive(Clone, Debug)]
pub(crate) struct ProxySetting {
    pub variable: &'static str,
    pub url: Secret,
}

/// The proxy variables, parsed as by curl. Unlike in curl, a scheme without a proxy falls back to the other scheme's
/// proxy, so that only `NO_PROXY` bypasses a proxy.
#[derive(Clone, Debug, Default)]
pub(crate) struct ProxyOptions {
    http: Option<ProxySetting>,
    https: Option<ProxySetting>,
    /// Lowercase host names, each of which also matches its subdomains, or `*`.
    excluded_hosts: Vec<String>,
}

impl ProxyOptions {
    /// `get_variable` returns the value of an environment variable that is set and not empty.
    pub(crate) fn from_variables(get_variable: impl Fn(&str) -> Option<OsString>) -> Self {
        let get_text = |name: &str| Some(get_variable(name)?.to_string_lossy().trim().to_owned());
        let find_proxy = |variables: [&'static str; 2]| {
            variables.into_iter().find_map(|variable| Some(ProxySetting { variable, url: Secret(get_text(variable)?) }))
        };
        let [http, https, all] =
            [["http_proxy", "HTTP_PROXY"], ["https_proxy", "HTTPS_PROXY"], ["all_proxy", "ALL_PROXY"]].map(find_proxy);
        let excluded = get_text("no_proxy").or_else(|| get_text("NO_PROXY")).unwrap_or_default().to_lowercase();
        let excluded = excluded.split([',', ' ']).map(|host| host.strip_prefix("*.").unwrap_or(host).trim_matches('.'));
        Self {
            http: http.clone().or(all.clone()).or(https.clone()),
            https: https.or(all).or(http),
            excluded_hosts: excluded.filter(|host| !host.is_empty()).map(str::to_owned).collect(),
        }
    }

    /// Returns the proxy for a URL with this `scheme` and `host`, or `None` for a direct connection.
    pub(crate) fn select_proxy(&self, scheme: &str, host: &str) -> Option<&ProxySetting> {
        let host = host.trim_matches(['[', ']']).to_lowercase();
        let is_excluded = self.excluded_hosts.iter().any(|excluded| {
            excluded == "*" || host.strip_suffix(excluded).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
        });
        if scheme == "http" { &self.http } else { &self.https }.as_ref().filter(|_| !is_excluded)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn select_variable(variables: &[(&str, &str)], scheme: &str, host: &str) -> Option<&'static str> {
        let get_variable = |name: &str| variables.iter().find(|(key, _)| *key == name).map(|(_, value)| value.into());
        ProxyOptions::from_variables(get_variable).select_proxy(scheme, host).map(|proxy| proxy.variable)
    }

    #[test]
    fn select_proxy_prefers_variable_of_scheme_and_never_falls_back_to_direct() {
        let variables = [("ALL_PROXY", "socks5://a"), ("HTTPS_PROXY", "b")];
        assert_eq!(select_variable(&variables, "https", "example.org"), Some("HTTPS_PROXY"));
        assert_eq!(select_variable(&variables, "http", "example.org"), Some("ALL_PROXY"));
        assert_eq!(select_variable(&[("http_proxy", "c")], "https", "example.org"), Some("http_proxy"));
        assert_eq!(select_variable(&[], "https", "example.org"), None);
    }

    #[test]
    fn select_proxy_excludes_no_proxy_hosts_and_their_subdomains_only() {
        let variables = [("ALL_PROXY", "a"), ("NO_PROXY", "localhost, .Example.org,,::1")];
        for (host, is_direct) in
            [("example.org", true), ("a.example.org", true), ("[::1]", true), ("myexample.org", false)]
        {
            assert_eq!(select_variable(&variables, "https", host).is_none(), is_direct, "{host}");
        }
    }
}
