//! Downloading one file, with proxies, redirects, retries and resumption.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use rustc_hash::FxHashMap;
use rustls::crypto::ring;
use ureq::http::{Response, Uri, header};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Body, Proxy};

use super::archive::{MAX_DATASET_BYTES, describe_write_error, make_size_limit_error};
use crate::Context;
use crate::context::{Progress, ProxySetting, Secret};

/// The connect timeout and the per-read timeout.
const TIMEOUT: Option<Duration> = Some(Duration::from_secs(60));
const MAX_REDIRECTS: usize = 10;
/// The maximum number of consecutive retries without progress.
const MAX_RETRIES: u32 = 5;
/// The maximum accepted `Retry-After` delay. The hub's rate limits reset every five minutes.
const MAX_RETRY_DELAY: Duration = Duration::from_secs(300);
const CANCELLATION_POLL_INTERVAL: Duration = Duration::from_millis(100);

/// Sends the requests of one dataset's download, reusing connections.
pub(super) struct HttpClient<'a> {
    context: &'a Context,
    /// A bearer token, and a URL of the only origin that it is sent to.
    credentials: Option<(Uri, &'a Secret)>,
    /// The delay before the first retry, which doubles with each further one.
    initial_backoff: Duration,
    /// An agent for each proxy variable, and one for direct connections.
    agents: Mutex<FxHashMap<Option<&'static str>, Agent>>,
}

enum DownloadError {
    Permanent(String),
    /// The cause, and the delay that the server asked for.
    Transient(String, Option<Duration>),
}

impl<'a> HttpClient<'a> {
    pub(super) fn new(context: &'a Context, credentials: Option<(Uri, &'a Secret)>, initial_backoff: Duration) -> Self {
        Self { context, credentials, initial_backoff, agents: Mutex::default() }
    }

    /// Completes the file at `path`, which may hold the start of the content of `url`. The error is the cause.
    pub(super) fn download_file(&self, url: &str, path: &Path, progress: &Progress) -> Result<(), String> {
        let describe = |error| describe_write_error(error, path).to_string();
        let mut file = File::options().create(true).write(true).truncate(false).open(path).map_err(describe)?;
        let (mut retry_count, mut max_length) = (0, file.seek(SeekFrom::End(0)).map_err(describe)?);
        loop {
            let (cause, requested_delay) = match self.append_remainder(url, &mut file, path, progress) {
                Ok(()) => return Ok(()),
                Err(DownloadError::Permanent(cause)) => return Err(cause),
                Err(DownloadError::Transient(cause, delay)) => (cause, delay),
            };
            let length = file.stream_position().map_err(describe)?;
            if length > max_length {
                (retry_count, max_length) = (0, length);
            }
            if retry_count == MAX_RETRIES {
                return Err(format!("{cause}, after {MAX_RETRIES} retries"));
            }
            let delay = requested_delay.unwrap_or(self.initial_backoff * (1 << retry_count));
            if delay > MAX_RETRY_DELAY {
                return Err(format!("{cause}, and the server requests a retry delay of {} s", delay.as_secs()));
            }
            self.context.log_status(&format!("{url}: {cause}; retrying in {} s", delay.as_secs()));
            let deadline = Instant::now() + delay;
            while let Some(remaining) = deadline.checked_duration_since(Instant::now()) {
                self.context.cancellation.check().map_err(|error| error.to_string())?;
                thread::sleep(remaining.min(CANCELLATION_POLL_INTERVAL));
            }
            retry_count += 1;
        }
    }

    /// Requests the bytes from the position of `file` on, and writes them to it.
    fn append_remainder(
        &self,
        url: &str,
        file: &mut File,
        path: &Path,
        progress: &Progress,
    ) -> Result<(), DownloadError> {
        let write_failure = |error| DownloadError::Permanent(describe_write_error(error, path).to_string());
        let mut length = file.stream_position().map_err(write_failure)?;
        let response = self.follow_redirects(url, length)?;
        let (status, expected_range) = (response.status(), format!("bytes {length}-"));
        let cause = format!("HTTP status {status}");
        match status.as_u16() {
            206 if get_header(&response, header::CONTENT_RANGE)
                .is_some_and(|value| value.starts_with(&expected_range)) => {}
            // The server ignored or rejected the range, so the download restarts.
            200 | 206 | 416 => {
                file.set_len(0).and_then(|()| file.rewind()).map_err(write_failure)?;
                length = 0;
                if status != 200 {
                    return Err(DownloadError::Transient(cause, Some(Duration::ZERO)));
                }
            }
            408 | 429 | 500..=599 => {
                return Err(DownloadError::Transient(
                    cause,
                    get_header(&response, header::RETRY_AFTER).and_then(parse_retry_after),
                ));
            }
            401 | 403 if self.credentials.is_some() => {
                return Err(DownloadError::Permanent(format!("{cause}; check HF_TOKEN")));
            }
            _ => return Err(DownloadError::Permanent(cause)),
        }
        let (mut body, mut buffer) = (response.into_body().into_reader(), vec![0; 1 << 16]);
        loop {
            let byte_count =
                body.read(&mut buffer).map_err(|error| DownloadError::Transient(error.to_string(), None))?;
            if byte_count == 0 {
                return Ok(());
            }
            length += byte_count as u64;
            if length > MAX_DATASET_BYTES {
                return Err(write_failure(make_size_limit_error()));
            }
            file.write_all(&buffer[..byte_count]).map_err(write_failure)?;
            progress.advance(byte_count).map_err(|error| DownloadError::Permanent(error.to_string()))?;
        }
    }

    /// Follows redirects here, not in ureq, because the proxy and the token depend on the URL of each request.
    fn follow_redirects(&self, url: &str, offset: u64) -> Result<Response<Body>, DownloadError> {
        let mut url = url.to_owned();
        for _ in 0..=MAX_REDIRECTS {
            let uri: Uri = url.parse().map_err(|error| DownloadError::Permanent(format!("invalid URL: {error}")))?;
            let (scheme, host) = (uri.scheme_str().unwrap_or_default(), uri.host().unwrap_or_default());
            let proxy = self.context.store_options.proxies.select_proxy(scheme, host);
            let mut request = self.get_agent(proxy)?.get(&uri);
            if let Some((_, token)) = self.credentials.as_ref().filter(|(hub, _)| get_origin(hub) == get_origin(&uri)) {
                request = request.header(header::AUTHORIZATION, format!("Bearer {}", token.0));
            }
            if offset > 0 {
                request = request.header(header::RANGE, format!("bytes={offset}-"));
            }
            let response = request.call().map_err(|error| classify_error(&error, proxy))?;
            match get_header(&response, header::LOCATION).filter(|_| response.status().is_redirection()) {
                Some(location) => url = resolve_location(&uri, location),
                None => return Ok(response),
            }
        }
        Err(DownloadError::Permanent(format!("more than {MAX_REDIRECTS} redirects")))
    }

    fn get_agent(&self, setting: Option<&ProxySetting>) -> Result<Agent, DownloadError> {
        // The message omits the value, which may contain a password.
        let parse_proxy = |ProxySetting { variable, url }: &ProxySetting| {
            Proxy::new(&url.0)
                .map_err(|_| DownloadError::Permanent(format!("{variable} is not the URL of an HTTP or SOCKS proxy")))
        };
        let proxy = setting.map(parse_proxy).transpose()?;
        let mut agents = self.agents.lock().unwrap_or_else(PoisonError::into_inner);
        Ok(agents.entry(setting.map(|setting| setting.variable)).or_insert_with(|| build_agent(proxy)).clone())
    }
}

fn build_agent(proxy: Option<Proxy>) -> Agent {
    #[expect(deprecated, reason = "ring lacks post-quantum secrecy, which public files with known digests do not need")]
    let tls = TlsConfig::builder().unversioned_rustls_crypto_provider(ring::default_provider().into());
    Agent::config_builder()
        .tls_config(tls.root_certs(RootCerts::PlatformVerifier).build())
        .proxy(proxy)
        .max_redirects(0)
        .http_status_as_error(false)
        .timeout_connect(TIMEOUT)
        .timeout_per_read(TIMEOUT)
        .build()
        .into()
}

/// Classifies a broken connection as transient and any other `error` as permanent, so that an offline machine fails
/// immediately.
fn classify_error(error: &ureq::Error, proxy: Option<&ProxySetting>) -> DownloadError {
    let is_broken = |error: &io::Error| {
        use ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset, UnexpectedEof};
        matches!(error.kind(), ConnectionReset | ConnectionAborted | BrokenPipe | UnexpectedEof)
    };
    let route = proxy.map(|proxy| format!(", through the proxy in {}", proxy.variable)).unwrap_or_default();
    match error {
        ureq::Error::Io(cause) if is_broken(cause) => DownloadError::Transient(format!("{error}{route}"), None),
        _ => DownloadError::Permanent(format!("{error}{route}")),
    }
}

fn get_header(response: &Response<Body>, name: header::HeaderName) -> Option<&str> {
    response.headers().get(name)?.to_str().ok()
}

/// Returns the scheme, host and port of `uri`.
fn get_origin(uri: &Uri) -> (Option<&str>, Option<String>, u16) {
    let default_port = if uri.scheme_str() == Some("http") { 80 } else { 443 };
    (uri.scheme_str(), uri.host().map(str::to_lowercase), uri.port_u16().unwrap_or(default_port))
}

/// Returns the absolute URL of `location`, which may be relative to `base`.
fn resolve_location(base: &Uri, location: &str) -> String {
    let (scheme, authority) =
        (base.scheme_str().unwrap_or_default(), base.authority().map_or("", |value| value.as_str()));
    match location {
        _ if location.starts_with("//") => format!("{scheme}:{location}"),
        _ if location.starts_with('/') => format!("{scheme}://{authority}{location}"),
        _ if location.parse::<Uri>().is_ok_and(|uri| uri.scheme().is_some()) => location.to_owned(),
        _ => format!(
            "{scheme}://{authority}{}/{location}",
            base.path().rsplit_once('/').map_or("", |(parent, _)| parent)
        ),
    }
}

/// Parses a number of seconds or an HTTP date (RFC 9110, section 10.2.3).
fn parse_retry_after(value: &str) -> Option<Duration> {
    let parse_date =
        || Some(httpdate::parse_http_date(value).ok()?.duration_since(SystemTime::now()).unwrap_or_default());
    value.parse().ok().map(Duration::from_secs).or_else(parse_date)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn resolve_location_matches_examples_of_rfc_3986() {
        let base = "http://a/b/c/d;p?q".parse().unwrap();
        for (location, expected) in
            [("g", "http://a/b/c/g"), ("/g", "http://a/g"), ("//g", "http://g"), ("https://g/h?i", "https://g/h?i")]
        {
            assert_eq!(resolve_location(&base, location), expected);
        }
    }

    #[test]
    fn parse_retry_after_reads_seconds_and_dates() {
        assert_eq!(parse_retry_after("120"), Some(Duration::from_secs(120)));
        assert_eq!(parse_retry_after("Fri, 31 Dec 1999 23:59:59 GMT"), Some(Duration::ZERO));
        assert!(parse_retry_after("Fri, 31 Dec 9999 23:59:59 GMT").unwrap() > MAX_RETRY_DELAY);
        assert_eq!(parse_retry_after("soon"), None);
    }
}
