//! Fetches a lesson and the files that it names, and says why if that fails.

use js_sys::{Uint8Array, encode_uri_component};
use warpscope_lang::MAX_SOURCE_BYTES;
use warpscope_scenario::lesson::{check_encoding, file_of_bytes, is_figure, named_files};
use warpscope_sim::config::File;
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::JsFuture;
use web_sys::{RequestInit, RequestMode, Response, Url};

use crate::port;

const MOST_FILES: usize = 100;

/// The lesson's text comes first. A private file or a figure may be missing.
pub async fn fetch_all(address: &str) -> Result<Vec<File>, String> {
    let fetched = Fetch::start(address.into()).finish().await?;
    let mut files = vec![file_of_bytes("lesson.md", &fetched.bytes)];

    let mut fetches = Vec::new();
    for (name, is_private) in named_files(&files[0]).into_iter().take(MOST_FILES) {
        let parts: Vec<_> =
            name.split('/').map(|part| String::from(encode_uri_component(part))).collect();
        if let Ok(url) = Url::new_with_base(&format!("./{}", parts.join("/")), &fetched.address) {
            let is_optional = is_private || is_figure(&name);
            fetches.push(NamedFetch { name, is_optional, fetch: Fetch::start(url.href()) });
        }
    }

    for NamedFetch { name, is_optional, fetch } in fetches {
        match fetch.finish().await {
            Ok(Fetched { bytes, .. }) => files.push(file_of_bytes(&name, &bytes)),
            Err(_) if is_optional => {}
            Err(why) => return Err(why),
        }
    }
    for file in &files {
        check_encoding(file)?;
    }
    Ok(files)
}

/// The request for a file that the lesson names.
struct NamedFetch {
    name: String,
    is_optional: bool,
    fetch: Fetch,
}

/// A request that is under way.
struct Fetch {
    address: String,
    response: JsFuture,
}

struct Fetched {
    bytes: Vec<u8>,
    /// Where the bytes came from, after any redirection.
    address: String,
}

impl Fetch {
    fn start(address: String) -> Self {
        Self { response: port::scope().fetch_with_str(&address).into(), address }
    }

    async fn finish(self) -> Result<Fetched, String> {
        let address = self.address;
        let Ok(response) = self.response.await else { return Err(why_unanswered(&address).await) };
        let response: Response = response.unchecked_into();
        match response.status() {
            200..300 => {}
            status @ (404 | 410) => {
                return Err(format!("there is nothing at {address} ({status})"));
            }
            status @ (401 | 403) => {
                return Err(format!("the server does not let everyone read {address} ({status})"));
            }
            status => return Err(format!("the server fails to send {address} ({status})")),
        }

        let body = async { JsFuture::from(response.array_buffer().ok()?).await.ok() };
        let body = body.await.ok_or(format!("the connection broke while {address} was loading"))?;
        let bytes = Uint8Array::new(&body).to_vec();
        if bytes.len() > MAX_SOURCE_BYTES {
            return Err(format!("{address} is larger than 1 MB"));
        }
        if is_web_page(&bytes) {
            return Err(format!("{address} is a web page, and not the plain file"));
        }
        Ok(Fetched { bytes, address: response.url() })
    }
}

fn is_web_page(bytes: &[u8]) -> bool {
    let text = String::from_utf8_lossy(bytes);
    let starts_with = |opening: &str| {
        let start = text.trim_start().get(..opening.len());
        start.is_some_and(|start| start.eq_ignore_ascii_case(opening))
    };
    starts_with("<!doctype html") || starts_with("<html")
}

/// A browser tells no more than that a request failed. One that needs no permission tells the rest.
async fn why_unanswered(address: &str) -> String {
    let options = RequestInit::new();
    options.set_mode(RequestMode::NoCors);
    match JsFuture::from(port::scope().fetch_with_str_and_init(address, &options)).await {
        Ok(_) => format!(
            "the server answers for {address} without the CORS header \
             `Access-Control-Allow-Origin: *`; it may also have no such file"
        ),
        Err(_) => format!("{address} cannot be reached; check the address and the network"),
    }
}
