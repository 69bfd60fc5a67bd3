//! Fetching from a loopback server and from a directory.

use std::io::{BufRead, BufReader, Read};
use std::net::{TcpListener, TcpStream};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use flate2::Compression;
use flate2::write::GzEncoder;
use tempfile::tempdir;

use super::source::{Checksum, Source};
use super::*;

/// The sha256 of `abc`, from the standard's examples.
const ABC_SHA256: &str = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
const PATH: &str = "letters/abc.txt";
const COMPLETE_RESPONSE: &str = "HTTP/1.1 200 OK\r\nContent-Length: 3\r\n\r\nabc";

/// Passes one connection to `handle`. Returns the server's URL and thread.
fn serve_with<T: Send + 'static>(
    handle: impl FnOnce(TcpStream) -> T + Send + 'static,
) -> (String, JoinHandle<T>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/abc", listener.local_addr().unwrap());
    (
        url,
        thread::spawn(move || handle(listener.accept().unwrap().0)),
    )
}

fn write_response(mut stream: &TcpStream, response: &str) {
    BufReader::new(stream)
        .lines()
        .find(|line| line.as_ref().unwrap().is_empty());
    stream.write_all(response.as_bytes()).unwrap();
}

/// Starts a server that sends `response` once and closes the connection. Returns its URL.
fn serve(response: impl Into<String>) -> String {
    let response = response.into();
    serve_with(move |stream| write_response(&stream, &response)).0
}

/// Without a proxy, whatever the environment says, so that nothing leaves this machine.
fn create_downloader() -> Downloader {
    Downloader::new(download::IDLE_TIMEOUT, None)
}

fn create_corpus<'a>(sources: &'a [Source<'a>]) -> Corpus<'a> {
    Corpus {
        name: "Letters",
        credit: "the alphabet",
        terms: "free to spell with",
        sources,
        recipe: None,
    }
}

fn create_source(url: &str) -> Source<'_> {
    Source {
        path: PATH,
        url,
        checksum: Checksum::File(ABC_SHA256),
    }
}

/// Returns the output of `fetch_all`, or its error message.
fn fetch(corpora: &[Corpus], origin: &Origin, data: &Path) -> Result<String, String> {
    let mut out = Vec::new();
    fetch_all(corpora, origin, data, &mut out).map_err(|error| format!("{error:#}"))?;
    Ok(String::from_utf8(out).unwrap())
}

fn download_letters(url: &str, data: &Path) -> Result<String, String> {
    fetch(
        &[create_corpus(&[create_source(url)])],
        &Origin::Network(create_downloader()),
        data,
    )
}

/// A `.tar.gz` of the given paths and texts.
pub fn build_archive(files: &[(&str, &str)]) -> Vec<u8> {
    let mut builder = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::fast()));
    for (path, text) in files {
        let mut header = tar::Header::new_gnu();
        // Set directly, because the builder rejects `..`.
        header.as_old_mut().name[..path.len()].copy_from_slice(path.as_bytes());
        header.set_size(text.len() as u64);
        header.set_cksum();
        builder.append(&header, text.as_bytes()).unwrap();
    }
    builder.into_inner().unwrap().finish().unwrap()
}

#[track_caller]
pub fn assert_contains_all(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "`{part}` is not in: {text}");
    }
}

#[test]
fn download_is_cached_and_prints_its_terms() {
    let data = tempdir().unwrap();
    let printed = download_letters(&serve(COMPLETE_RESPONSE), data.path()).unwrap();
    assert_contains_all(
        &printed,
        &["Letters", "the alphabet", "free to spell with", "fetched"],
    );
    assert_eq!(fs::read(data.path().join(PATH)).unwrap(), b"abc");

    let broken = serve("HTTP/1.1 500 Broken\r\nContent-Length: 0\r\n\r\n");
    assert_contains_all(
        &download_letters(&broken, data.path()).unwrap(),
        &["free to spell with", "present"],
    );
}

#[test]
fn a_redirect_is_followed() {
    let data = tempdir().unwrap();
    let url = serve(format!(
        "HTTP/1.1 302 Found\r\nLocation: {}\r\nContent-Length: 0\r\n\r\n",
        serve(COMPLETE_RESPONSE)
    ));
    download_letters(&url, data.path()).unwrap();
    assert_eq!(fs::read(data.path().join(PATH)).unwrap(), b"abc");
}

#[test]
fn failed_download_reports_path_url_and_cause_and_writes_no_file() {
    for (response, cause) in [
        (
            "HTTP/1.1 200 OK\r\nContent-Length: 3\r\n\r\nab",
            "stopped after 2 bytes",
        ),
        (
            "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nab\r\n",
            "stopped after 2 bytes",
        ),
        (
            "HTTP/1.1 200 OK\r\nContent-Length: 3\r\n\r\nabd",
            "wrong checksum",
        ),
        (
            "HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n",
            "status: 404",
        ),
        (
            "HTTP/1.1 200 OK\r\nContent-Length: 9000000000\r\n\r\n",
            "more than the limit",
        ),
    ] {
        let (data, url) = (tempdir().unwrap(), serve(response));
        assert_contains_all(
            &download_letters(&url, data.path()).unwrap_err(),
            &[PATH, &url, cause],
        );
        assert_eq!(fs::read_dir(data.path()).unwrap().count(), 0);
    }
}

#[test]
fn size_limit_applies_without_content_length() {
    let response = "HTTP/1.1 200 OK\r\nConnection: close\r\n\r\nabc";
    assert_eq!(
        create_downloader().get(&serve(response), 3).unwrap(),
        b"abc"
    );
    assert_contains_all(
        &create_downloader()
            .get(&serve(response), 2)
            .unwrap_err()
            .to_string(),
        &["limit of 2 bytes"],
    );
}

#[test]
fn download_times_out_on_unresponsive_server() {
    for response in ["", "HTTP/1.1 200 OK\r\nContent-Length: 3\r\n\r\na"] {
        let (url, _server) = serve_with(move |mut stream| {
            write_response(&stream, response);
            stream.read(&mut [0]).ok()
        });
        let error = Downloader::new(Duration::from_millis(100), None)
            .get(&url, 3)
            .unwrap_err();
        assert_contains_all(&format!("{error:#}"), &["timeout"]);
    }
}

#[test]
fn https_url_starts_a_tls_handshake() {
    const HANDSHAKE_RECORD: u8 = 22;
    let (url, server) = serve_with(|mut stream| {
        let mut first = [0];
        stream.read_exact(&mut first).map(|()| first[0])
    });
    assert!(
        create_downloader()
            .get(&url.replace("http:", "https:"), 3)
            .is_err()
    );
    assert_eq!(server.join().unwrap().unwrap(), HANDSHAKE_RECORD);
}

#[test]
fn corrupt_file_is_replaced_only_by_a_valid_one() {
    let (from, data) = (tempdir().unwrap(), tempdir().unwrap());
    let copy = || {
        fetch(
            &[create_corpus(&[create_source("its address")])],
            &Origin::Directory(from.path().into()),
            data.path(),
        )
    };
    let (original, stored) = (from.path().join(PATH), data.path().join(PATH));
    write_atomically(&stored, b"ab").unwrap();
    write_atomically(&original, b"abd").unwrap();
    assert_contains_all(
        &copy().unwrap_err(),
        &[
            original.to_str().unwrap(),
            "its address",
            "wrong checksum",
            ABC_SHA256,
        ],
    );
    assert_eq!(fs::read(&stored).unwrap(), b"ab");

    write_atomically(&original, b"abc").unwrap();
    copy().unwrap();
    assert_eq!(fs::read(&stored).unwrap(), b"abc");
}

#[test]
fn failure_does_not_block_the_next_corpus_or_its_recipe() {
    let (from, data) = (tempdir().unwrap(), tempdir().unwrap());
    write_atomically(&from.path().join(PATH), b"abc").unwrap();
    let capitals = data.path().join("capitals");
    write_atomically(&capitals, b"stale").unwrap();
    let (missing, present) = (
        [Source {
            path: "missing.txt",
            ..create_source("")
        }],
        [create_source("")],
    );
    let recipe = |data: &Path| {
        Ok(vec![(
            "capitals".to_owned(),
            fs::read_to_string(data.join(PATH))?.to_uppercase(),
        )])
    };
    let corpora = [
        create_corpus(&missing),
        Corpus {
            recipe: Some(recipe),
            ..create_corpus(&present)
        },
    ];
    let error = fetch(
        &corpora,
        &Origin::Directory(from.path().into()),
        data.path(),
    )
    .unwrap_err();
    assert_contains_all(&error, &["1 of 2 corpora failed", "missing.txt"]);
    assert_eq!(fs::read(capitals).unwrap(), b"ABC");
}

#[test]
fn archive_checksum_covers_standoff_files_sorted_by_name() {
    let from = tempdir().unwrap();
    let get = |compressed: &[u8]| {
        write_atomically(&from.path().join(PATH), compressed).unwrap();
        let source = Source {
            checksum: Checksum::Standoff(ABC_SHA256),
            ..create_source("")
        };
        source
            .get(&Origin::Directory(from.path().into()))
            .map_err(|error| format!("{error:#}"))
    };
    let compressed = build_archive(&[
        ("root/standoff/train/1.txt", "c"),
        ("root/standoff/train/1.ann", "ab"),
        ("root/standoff/train/annotation.conf", "ignored"),
        ("root/standoff/test/2.txt", "ignored"),
        ("root/standoff/train/../3.txt", "ignored"),
    ]);
    assert_eq!(get(&compressed).unwrap(), compressed);
    assert_contains_all(
        &get(&build_archive(&[("root/standoff/train/1.txt", "abd")])).unwrap_err(),
        &["wrong checksum"],
    );
    assert_contains_all(
        &get(&compressed[..compressed.len() / 2]).unwrap_err(),
        &["cannot unpack"],
    );
    assert_contains_all(
        &get(b"<html>Sign in</html>").unwrap_err(),
        &["cannot unpack"],
    );
}

#[test]
fn size_limit_applies_to_the_decompressed_archive() {
    let compressed = build_archive(&[("root/padding", &" ".repeat(100_000))]);
    let error = archive::read_standoff_files(&compressed[..], 50_000).unwrap_err();
    assert_contains_all(&format!("{error:#}"), &["limit of 50000 bytes"]);
}
