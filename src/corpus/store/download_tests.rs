//! Retries, resumption, tokens and proxies, against scripted servers on the loopback interface.

use std::ffi::OsString;
use std::fs;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use tempfile::TempDir;

use super::Store;
use super::tests::{CONTENT, make_toy_manifest};
use crate::context::StoreOptions;
use crate::files::write_atomically;
use crate::{Context, Result};

/// A server that sends scripted responses in order, and records each request's head in lower case.
struct ScriptedServer {
    url: String,
    requests: Receiver<String>,
}

impl ScriptedServer {
    fn start(responses: Vec<String>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (url, (sender, requests)) = (format!("http://{}", listener.local_addr().unwrap()), mpsc::channel());
        thread::spawn(move || {
            for response in responses {
                let (mut stream, _) = listener.accept().unwrap();
                let lines = BufReader::new(&stream).lines().map(io::Result::unwrap).take_while(|line| !line.is_empty());
                sender.send(lines.collect::<Vec<_>>().join("\n").to_lowercase()).unwrap();
                stream.write_all(response.as_bytes()).unwrap();
            }
        });
        Self { url, requests }
    }

    /// Returns whether each request so far contains `text`.
    fn match_requests(&self, text: &str) -> Vec<bool> {
        self.requests.try_iter().map(|request| request.contains(text)).collect()
    }
}

fn make_response(status: u16, headers: &str, body: &str) -> String {
    format!("HTTP/1.1 {status} X\r\nConnection: close\r\nContent-Length: {}\r\n{headers}\r\n{body}", body.len())
}

fn make_success() -> String {
    make_response(200, "", CONTENT)
}

/// The connection closes after the first three bytes of the content.
fn make_truncated_success() -> String {
    make_success().replace(&CONTENT[3..], "")
}

fn make_remainder() -> String {
    make_response(206, "Content-Range: bytes 3-10/11\r\n", &CONTENT[3..])
}

/// Gets the toy dataset from `server` with these environment `variables`, and returns its content.
fn fetch_content(
    cache: &TempDir,
    server: &ScriptedServer,
    variables: &[(&str, &str)],
    is_model: bool,
) -> Result<String> {
    let defaults = [("ABLATE_CACHE", cache.path().to_str().unwrap()), ("HF_ENDPOINT", &server.url)];
    let hub_cache = cache.path().join("hub");
    let defaults = [&defaults[..], &[("HF_HUB_CACHE", hub_cache.to_str().unwrap())]].concat();
    let mut context = Context::default();
    context.store_options = StoreOptions::from_variables(|name| {
        variables.iter().chain(&defaults).find(|(key, _)| *key == name).map(|(_, value)| OsString::from(value))
    });
    let mut store = Store::new(&context);
    (store.remote.files, store.remote.initial_backoff) = (server.url.clone(), Duration::ZERO);
    let mut manifest = make_toy_manifest(&["toy/a.txt"], &[]);
    manifest.upstream.as_mut().unwrap().hub = is_model;
    Ok(fs::read_to_string(store.acquire_files(&manifest, true)?.directory.join("toy/a.txt")).unwrap())
}

fn fetch_model(server: &ScriptedServer, variables: &[(&str, &str)]) -> Result<String> {
    fetch_content(&TempDir::new().unwrap(), server, variables, true)
}

#[test]
fn download_retries_on_429_and_5xx() {
    let failures = [make_response(429, "Retry-After: 0\r\n", ""), make_response(503, "", "busy")];
    let server = ScriptedServer::start([&failures[..], &[make_success()]].concat());
    assert_eq!(fetch_model(&server, &[]).unwrap(), CONTENT);
}

#[test]
fn download_fails_after_retry_limit_on_long_retry_after_and_on_404() {
    for (response, request_count, message) in [
        (make_response(500, "", ""), 6, "after 5 retries"),
        (make_response(429, "Retry-After: 3600\r\n", ""), 1, "retry delay of 3600 s"),
        (make_response(404, "", ""), 1, "404"),
    ] {
        let server = ScriptedServer::start(vec![response; 7]);
        let error = fetch_model(&server, &[]).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
        assert_eq!(server.requests.try_iter().count(), request_count);
    }
}

#[test]
fn download_resumes_after_broken_connection_whether_or_not_server_supports_ranges() {
    for (responses, expected) in [
        (vec![make_remainder()], &[false, true][..]),
        (vec![make_success()], &[false, true]),
        (vec![make_response(416, "", ""), make_success()], &[false, true, false]),
    ] {
        let server = ScriptedServer::start([vec![make_truncated_success()], responses].concat());
        assert_eq!(fetch_model(&server, &[]).unwrap(), CONTENT);
        assert_eq!(server.match_requests("range: bytes=3-"), expected);
    }
}

#[test]
fn download_resumes_in_later_run_and_restarts_after_wrong_digest() {
    let cache = TempDir::new().unwrap();
    let corrupt_remainder = make_remainder().replace("corpus", "corpse");
    let server = ScriptedServer::start(vec![
        make_truncated_success(),
        make_response(404, "", ""),
        corrupt_remainder,
        make_success(),
    ]);
    assert!(fetch_content(&cache, &server, &[], false).unwrap_err().to_string().contains("404"));
    assert!(fetch_content(&cache, &server, &[], false).unwrap_err().to_string().contains("corrupt"));
    assert_eq!(fetch_content(&cache, &server, &[], false).unwrap(), CONTENT);
    assert_eq!(server.match_requests("range: bytes=3-"), [false, true, true, false]);
}

#[test]
fn hub_token_is_sent_to_hub_origin_only() {
    let variables = [("HF_TOKEN", "hf_secret\n")];
    let storage = ScriptedServer::start(vec![make_success()]);
    let redirect = |location: &str| make_response(302, &format!("Location: {location}\r\n"), "");
    let hub =
        ScriptedServer::start(vec![redirect("/moved"), redirect(&format!("{}/blob", storage.url)), make_success()]);
    assert_eq!(fetch_model(&hub, &variables).unwrap(), CONTENT);
    assert_eq!(storage.match_requests("hf_secret"), [false]);
    // A corpus request must not carry the hub token, even if one server handles both kinds of request.
    assert_eq!(fetch_content(&TempDir::new().unwrap(), &hub, &variables, false).unwrap(), CONTENT);
    assert_eq!(hub.match_requests("authorization: bearer hf_secret"), [true, true, false]);
}

#[test]
fn store_options_hide_secrets_and_ignore_empty_variables() {
    let options = StoreOptions::from_variables(|name| match name {
        "HF_TOKEN" | "ALL_PROXY" => Some("secret".into()),
        _ => Some("".into()),
    });
    assert!(!format!("{options:?}").contains("secret"));
    assert_eq!(super::RemoteEndpoints::new(&options).hub, "https://huggingface.co");
}

#[test]
fn hub_offline_refuses_models_but_not_corpora() {
    let server = ScriptedServer::start(vec![make_success(); 2]);
    let error = fetch_model(&server, &[("HF_HUB_OFFLINE", "True")]).unwrap_err().to_string();
    assert!(error.contains("HF_HUB_OFFLINE") && server.match_requests("").is_empty(), "{error}");
    assert_eq!(fetch_model(&server, &[("HF_HUB_OFFLINE", "0")]).unwrap(), CONTENT);
    assert_eq!(fetch_content(&TempDir::new().unwrap(), &server, &[("HF_HUB_OFFLINE", "1")], false).unwrap(), CONTENT);
}

#[test]
fn hub_cache_snapshot_is_used_only_if_digest_matches() {
    let (cache, server) = (TempDir::new().unwrap(), ScriptedServer::start(Vec::new()));
    let fetch = || fetch_content(&cache, &server, &[("HF_HUB_OFFLINE", "1")], true);
    let snapshots = cache.path().join("hub/models--o--r/snapshots");
    write_atomically(&snapshots.join("c/toy/a.txt"), b"The corpse.").unwrap();
    fetch().unwrap_err();
    write_atomically(&snapshots.join("later/toy/a.txt"), CONTENT.as_bytes()).unwrap();
    assert_eq!(fetch().unwrap(), CONTENT);
}

/// Starts a SOCKS5 proxy (RFC 1928) that accepts one connection, and answers the request in it itself.
fn start_socks_proxy() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("socks5://{}", listener.local_addr().unwrap());
    let read_bytes = |stream: &mut TcpStream, count: usize| {
        let mut bytes = vec![0; count];
        stream.read_exact(&mut bytes).map(|()| bytes).unwrap()
    };
    thread::spawn(move || {
        let (mut stream, _) = listener.accept().unwrap();
        let method_count = read_bytes(&mut stream, 2)[1];
        read_bytes(&mut stream, method_count.into());
        stream.write_all(&[5, 0]).unwrap();
        assert_eq!(read_bytes(&mut stream, 10)[..8], [5, 1, 0, 1, 127, 0, 0, 1]);
        stream.write_all(&[5, 0, 0, 1, 0, 0, 0, 0, 0, 0]).unwrap();
        BufReader::new(&stream).lines().find(|line| line.as_ref().unwrap().is_empty());
        stream.write_all(make_success().as_bytes()).unwrap();
    });
    url
}

#[test]
fn download_goes_through_socks_proxy_unless_host_is_in_no_proxy() {
    let (server, proxy_url) = (ScriptedServer::start(vec![make_success()]), start_socks_proxy());
    assert_eq!(fetch_model(&server, &[("ALL_PROXY", &proxy_url)]).unwrap(), CONTENT);
    assert!(server.match_requests("").is_empty());
    assert_eq!(fetch_model(&server, &[("ALL_PROXY", &proxy_url), ("NO_PROXY", "127.0.0.1")]).unwrap(), CONTENT);
    assert_eq!(server.match_requests("get /o/r/resolve/c/toy/a.txt"), [true]);
}

#[test]
fn download_fails_without_direct_connection_if_proxy_is_invalid_or_refuses() {
    let (server, proxy) =
        (ScriptedServer::start(vec![make_success()]), ScriptedServer::start(vec![make_response(403, "", "")]));
    let error = fetch_model(&server, &[("ALL_PROXY", "gopher://user:secret@127.0.0.1")]).unwrap_err().to_string();
    assert!(error.contains("ALL_PROXY is not") && !error.contains("secret"), "{error}");
    assert!(fetch_model(&server, &[("http_proxy", &proxy.url)]).unwrap_err().to_string().contains("403"));
    assert_eq!((server.match_requests("").len(), proxy.match_requests("").len()), (0, 1));
}
