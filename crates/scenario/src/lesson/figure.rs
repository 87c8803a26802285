//! A lesson's figures. Links and storage hold text, so a bitmap is kept as a `data:` address. The
//! page shows every figure in an `<img>`, where an SVG can run no script and fetch nothing.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use warpscope_sim::config::File;

const BYTE_ORDER_MARK: char = '\u{feff}';
const SVG: &str = "image/svg+xml";

fn media_type(name: &str) -> Option<&'static str> {
    let (_, extension) = name.rsplit_once('.')?;
    match &*extension.to_ascii_lowercase() {
        "svg" => Some(SVG),
        "png" => Some("image/png"),
        "jpg" | "jpeg" => Some("image/jpeg"),
        _ => None,
    }
}

pub fn is_figure(name: &str) -> bool {
    media_type(name).is_some()
}

/// What the text of a bitmap's file starts with.
fn bitmap_prefix(name: &str) -> Option<String> {
    let media_type = media_type(name).filter(|media_type| *media_type != SVG)?;
    Some(format!("data:{media_type};base64,"))
}

/// Any file of a lesson, from its bytes.
pub fn file_of_bytes(name: &str, bytes: &[u8]) -> File {
    let text = match bitmap_prefix(name) {
        Some(prefix) => prefix + &STANDARD.encode(bytes),
        None => String::from_utf8_lossy(bytes).trim_start_matches(BYTE_ORDER_MARK).into(),
    };
    File { name: name.into(), text }
}

pub fn bytes_of_file(file: &File) -> Vec<u8> {
    let encoded = bitmap_prefix(&file.name).and_then(|prefix| file.text.strip_prefix(&prefix));
    let bitmap = encoded.and_then(|encoded| STANDARD.decode(encoded).ok());
    bitmap.unwrap_or_else(|| file.text.clone().into_bytes())
}

/// The `data:` address of a figure, whatever its file holds.
pub(super) fn address(file: &File) -> Option<String> {
    let media_type = media_type(&file.name)?;
    Some(format!("data:{media_type};base64,{}", STANDARD.encode(bytes_of_file(file))))
}
