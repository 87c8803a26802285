//! Files in and out: opening sources, and downloading them or the picture.

use gloo_utils::{document, window};
use js_sys::{Array, Uint8Array};
use warpscope_scenario::lesson::{bytes_of_file, file_of_bytes, is_lesson};
use warpscope_sim::config::File;
use warpscope_sim::input::{DataFile, MAX_FILE_BYTES};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::{Blob, FileList, HtmlAnchorElement, HtmlCanvasElement, HtmlInputElement, Url};
use yew::TargetCast;

use crate::action::{Dispatch, DocumentAction, InputAction, LayoutAction};
use crate::canvas::painter::{Painter, Rect};

/// Opens what was chosen in a file input.
pub fn on_chosen(dispatch: &Dispatch) -> yew::Callback<web_sys::Event> {
    on_list(dispatch, open)
}

/// Gives the program what was chosen, to read.
pub fn on_data_chosen(dispatch: &Dispatch) -> yew::Callback<web_sys::Event> {
    on_list(dispatch, |list, dispatch| {
        read(list, dispatch, |files, dispatch| dispatch.send(InputAction::AddFiles(files)))
    })
}

fn on_list(dispatch: &Dispatch, take: fn(&FileList, &Dispatch)) -> yew::Callback<web_sys::Event> {
    let dispatch = dispatch.clone();
    yew::Callback::from(move |event: web_sys::Event| {
        let input: HtmlInputElement = event.target_unchecked_into();
        if let Some(list) = input.files() {
            take(&list, &dispatch);
        }
        input.set_value("");
    })
}

/// Opens the sources and lessons among some files, and gives the program the rest.
pub fn open(list: &FileList, dispatch: &Dispatch) {
    read(list, dispatch, |files, dispatch| {
        let texts: Vec<_> =
            files.iter().map(|file| file_of_bytes(&file.name, &file.bytes)).collect();
        let has_lesson = texts.chunks(1).any(is_lesson);

        let mut sources = Vec::new();
        let mut data = Vec::new();
        for (file, text) in files.into_iter().zip(texts) {
            if has_lesson || is_source(&text) {
                sources.push(text);
            } else {
                data.push(file);
            }
        }

        if !sources.is_empty() {
            dispatch.send(DocumentAction::OpenFiles(sources));
        }
        if !data.is_empty() {
            dispatch.send(InputAction::AddFiles(data));
        }
    });
}

fn is_source(file: &File) -> bool {
    let is_header = [".h", ".cuh", ".hpp", ".inl"].iter().any(|ending| file.name.ends_with(ending));
    let has_code = ["__global__", "int main("].iter().any(|sign| file.text.contains(sign));
    file.is_compiled() || is_header || has_code
}

fn read(list: &FileList, dispatch: &Dispatch, take: fn(Vec<DataFile>, &Dispatch)) {
    const MOST_FILES: u32 = 32;
    if list.length() > MOST_FILES {
        let notice = format!("Nothing was opened: choose at most {MOST_FILES} files at a time.");
        return dispatch.send(LayoutAction::Notice(Some(notice)));
    }
    let chosen: Vec<_> = (0..list.length()).filter_map(|index| list.get(index)).collect();
    if chosen.iter().map(|file| file.size()).sum::<f64>() > MAX_FILE_BYTES as f64 {
        return dispatch.send(LayoutAction::Notice(Some(crate::input_output::too_much())));
    }

    let dispatch = dispatch.clone();
    spawn_local(async move {
        let mut files = Vec::new();
        for file in chosen {
            if let Ok(buffer) = JsFuture::from(file.array_buffer()).await {
                let bytes = Uint8Array::new(&buffer).to_vec().into();
                files.push(DataFile { name: file.name(), bytes });
            }
        }
        if !files.is_empty() {
            take(files, &dispatch);
        }
    });
}

fn download(name: &str, url: &str) -> Result<(), JsValue> {
    let link: HtmlAnchorElement = document().create_element("a")?.unchecked_into();
    link.set_href(url);
    link.set_download(name);
    link.click();
    Ok(())
}

pub fn download_text(file: &File) {
    let is_source = [".cu", ".cuh", ".h", ".hpp"].iter().any(|ending| file.name.ends_with(ending));
    let name = if is_source { file.name.clone() } else { format!("{}.cu", file.name) };
    download_as_it_is(&File { name, text: file.text.clone() });
}

/// A download has no folders, so it goes by the last part of the file's name.
pub fn download_as_it_is(file: &File) {
    let name = file.name.rsplit('/').next().unwrap_or_default();
    let bytes = Uint8Array::from(&bytes_of_file(file)[..]);
    let blob = Blob::new_with_u8_array_sequence(&Array::of1(&bytes));
    if let Ok(blob) = blob
        && let Ok(url) = Url::create_object_url_with_blob(&blob)
    {
        _ = download(name, &url);
    }
}

/// Saves the canvases of the main view side by side, with the narration under them.
pub fn download_picture() -> Result<(), JsValue> {
    const MARGIN: f64 = 16.0;

    // A view's own sentence comes before the narration, which stands for it where it has none.
    let sentence = document().query_selector(".stage .sentence, .told, .narration")?;
    let caption = &sentence.and_then(|sentence| sentence.text_content()).unwrap_or_default();

    let sources: Vec<HtmlCanvasElement> =
        super::select_all(".stage canvas").into_iter().map(JsCast::unchecked_into).collect();
    let widths = sources.iter().map(|source| f64::from(source.client_width()) + MARGIN);
    let width = widths.sum::<f64>() + MARGIN;
    let tallest = sources.iter().map(|source| source.client_height()).max().unwrap_or(0);
    let caption_corner = (MARGIN, f64::from(tallest) + 2.0 * MARGIN);

    // The caption is drawn once just to learn how tall it is.
    let target: HtmlCanvasElement = document().create_element("canvas")?.unchecked_into();
    let painter = |height| {
        Painter::new(&target, sources.first()?, (width, height), window().device_pixel_ratio())
    };
    let caption_bottom =
        painter(1.0).ok_or(JsValue::NULL)?.paragraph(caption, caption_corner, "text");
    let height = caption_bottom + MARGIN;

    let mut painter = painter(height).ok_or(JsValue::NULL)?;
    painter.fill(Rect::new(0.0, 0.0, width, height), 0.0, "panel");
    let mut left = MARGIN;
    for source in &sources {
        let width = source.client_width().into();
        let height = source.client_height().into();
        painter.context.draw_image_with_html_canvas_element_and_dw_and_dh(
            source, left, MARGIN, width, height,
        )?;
        left += width + MARGIN;
    }
    painter.paragraph(caption, caption_corner, "text");
    download("warpscope.png", &target.to_data_url()?)
}
