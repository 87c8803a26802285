//! Fetches a lesson in the worker, does its runs, and checks answers to it.

use js_sys::{Uint8Array, encode_uri_component};
use warpscope_lang::MAX_SOURCE_BYTES;
use warpscope_scenario::lesson::{
    Exercise, Lesson, Share, Trial, check_encoding, file_of_bytes, is_figure, named_files, publish,
    restore_folders,
};
use warpscope_sim::config::File;
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::JsFuture;
use web_sys::{RequestInit, RequestMode, Response, Url};

use crate::port;
use crate::protocol::{self, ExerciseAnswer, LessonSource, LoadedLesson};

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

pub fn try_share(id: u32, answer: &ExerciseAnswer, share: Share) -> protocol::Response {
    let trials = exercise_of(answer).map(|exercise| exercise.try_share(&answer.source, share));
    protocol::Response::Trials(id, trials.unwrap_or_default())
}

pub fn conclude(id: u32, answer: &ExerciseAnswer, trials: Vec<Trial>) -> protocol::Response {
    let verdict = exercise_of(answer).map(|exercise| exercise.conclude(&answer.source, trials));
    protocol::Response::Verdict(id, verdict)
}

pub fn review(answer: ExerciseAnswer) -> protocol::Response {
    let edits = exercise_of(&answer).map(|exercise| exercise.ignored_edits(&answer.source));
    protocol::Response::Review(answer.source, edits.unwrap_or_default())
}

fn exercise_of(answer: &ExerciseAnswer) -> Result<Exercise, String> {
    Exercise::read_one(&answer.files, answer.exercise)
}

async fn fetch_all(address: &str) -> Result<Vec<File>, String> {
    let fetched = Fetch::start(address.into()).finish().await?;
    let mut files = vec![file_of_bytes("lesson.md", &fetched.bytes)];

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
            Ok(Fetched { bytes, .. }) => files.push(file_of_bytes(&name, &bytes)),
            Err(_) if is_private || is_figure(&name) => {}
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
    bytes: Vec<u8>,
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

        let body = async { JsFuture::from(response.array_buffer().ok()?).await.ok() };
        let body = body.await.ok_or(format!("the connection broke while {address} was loading"))?;
        let bytes = Uint8Array::new(&body).to_vec();
        if bytes.len() > MAX_SOURCE_BYTES {
            return Err(format!("{address} is larger than 1 MB"));
        }
        let text = String::from_utf8_lossy(&bytes);
        let start = text.trim_start().chars().take(20).collect::<String>().to_ascii_lowercase();
        if start.starts_with("<!doctype html") || start.starts_with("<html") {
            return Err(format!("{address} is a web page, and not the plain file"));
        }
        Ok(Fetched { bytes, address: response.url() })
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
