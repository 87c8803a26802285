//! Fetches a lesson in the worker, and does its runs.

use js_sys::encode_uri_component;
use warpscope_lang::MAX_SOURCE_BYTES;
use warpscope_scenario::lesson::{Lesson, check_encoding, named_files, publish, restore_folders};
use warpscope_sim::config::File;
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::JsFuture;
use web_sys::{RequestInit, RequestMode, Response, Url};

use crate::port;
use crate::protocol::{LessonSource, LoadedLesson};

const MOST_FILES: usize = 100;

pub async fn open(source: LessonSource) -> Result<LoadedLesson, String> {
    let (files, published) = match source {
        LessonSource::Address(address) => (fetch_all(&address).await?, None),
        LessonSource::Files(mut files) => {
            restore_folders(&mut files);
            let published = publish(&files);
            (files, Some(published))
        }
    };
    Ok(LoadedLesson { lesson: Lesson::prepare(&files)?, files, published })
}

async fn fetch_all(address: &str) -> Result<Vec<File>, String> {
    let fetched = Fetch::start(address.into()).finish().await?;
    let mut files = vec![File { name: "lesson.md".into(), text: fetched.text }];

    let mut fetches = Vec::new();
    for (name, is_private) in named_files(&files[0]).into_iter().take(MOST_FILES) {
        let parts: Vec<_> =
            name.split('/').map(|part| String::from(encode_uri_component(part))).collect();
        if let Ok(url) = Url::new_with_base(&format!("./{}", parts.join("/")), &fetched.address) {
            fetches.push((name, is_private, Fetch::start(url.href())));
        }
    }
    for (name, is_private, fetch) in fetches {
        match fetch.finish().await {
            Ok(Fetched { text, .. }) => files.push(File { name, text }),
            Err(_) if is_private => {}
            Err(why) => return Err(why),
        }
    }
    files.iter().try_for_each(check_encoding)?;
    Ok(files)
}

struct Fetch {
    address: String,
    response: JsFuture,
}

struct Fetched {
    text: String,
    /// After any redirection.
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

        let body = async { JsFuture::from(response.text().ok()?).await.ok()?.as_string() };
        let text = body.await.ok_or(format!("the connection broke while {address} was loading"))?;
        if text.len() > MAX_SOURCE_BYTES {
            return Err(format!("{address} is larger than 1 MB"));
        }
        let start = text.trim_start().chars().take(20).collect::<String>().to_ascii_lowercase();
        if start.starts_with("<!doctype html") || start.starts_with("<html") {
            return Err(format!("{address} is a web page, and not the plain file"));
        }
        Ok(Fetched { text, address: response.url() })
    }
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
