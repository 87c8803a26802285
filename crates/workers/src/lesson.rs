//! Fetches a lesson in the worker, and does its runs.

use warpscope_lang::MAX_SOURCE_BYTES;
use warpscope_scenario::lesson::{Lesson, named_files};
use warpscope_sim::config::File;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{Response, Url};

use crate::port;
use crate::protocol::LessonSource;

const MOST_FILES: usize = 100;

pub async fn open(source: LessonSource) -> Result<(Lesson, Vec<File>), String> {
    let files = match source {
        LessonSource::Files(files) => files,
        LessonSource::Address(address) => fetch_all(&address).await?,
    };
    Ok((Lesson::prepare(&files)?, files))
}

async fn fetch_all(address: &str) -> Result<Vec<File>, String> {
    let unreachable =
        |_| format!("{address} cannot be loaded; another server must allow that with CORS headers");
    let text = text_of(start(address)).await.map_err(unreachable)?;
    let mut files = vec![File { name: "lesson.md".into(), text }];
    let beside =
        |name: &str| Url::new_with_base(name, address).map(|url| url.href()).unwrap_or_default();
    let names = named_files(&files[0]).into_iter().take(MOST_FILES);
    let requests: Vec<_> = names.map(|(name, _)| (start(&beside(&name)), name)).collect();
    // The lesson itself tells which missing files matter.
    for (request, name) in requests {
        files.extend(text_of(request).await.map(|text| File { name, text }));
    }
    Ok(files)
}

fn start(address: &str) -> JsFuture {
    port::scope().fetch_with_str(address).into()
}

async fn text_of(request: JsFuture) -> Result<String, JsValue> {
    let response = Some(request.await?.unchecked_into::<Response>())
        .filter(Response::ok)
        .ok_or(JsValue::NULL)?;
    let text = JsFuture::from(response.text()?).await?.as_string();
    text.filter(|text| text.len() <= MAX_SOURCE_BYTES).ok_or(JsValue::NULL)
}
