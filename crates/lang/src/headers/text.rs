//! The text of the built-in headers. To spans they are one file, with a range for each part.

use std::sync::OnceLock;

use super::choice::LibraryId;
use super::libraries::LIBRARIES;
use crate::source::SourceFile;

/// The room for each part among the offsets of spans.
const PART_BYTES: u32 = 1 << 20;

const CORE: &str = concat!(
    include_str!("base.cuh"),
    include_str!("math.cuh"),
    include_str!("libc.cuh"),
    include_str!("stdio.cuh"),
    include_str!("posix.cuh"),
    include_str!("language.cuh"),
    include_str!("exceptions.cuh"),
    include_str!("device.cuh"),
    include_str!("runtime.cuh"),
    include_str!("streams.cuh"),
    include_str!("launches.cuh"),
);

/// The core, and then each library, once it has been read.
static PARTS: [OnceLock<SourceFile>; 1 + LIBRARIES.len()] =
    [const { OnceLock::new() }; 1 + LIBRARIES.len()];

/// Gives the text of a library by its name, or says why it cannot.
pub type LibraryFetcher = fn(&str) -> Result<String, String>;
static FETCH: OnceLock<LibraryFetcher> = OnceLock::new();

/// Says how to get the libraries in a browser, where they are not built in.
pub fn fetch_libraries_with(fetch: LibraryFetcher) {
    FETCH.get_or_init(|| fetch);
}

/// The core or one library, and the offset at which it starts in the built-in file.
pub struct HeaderPart {
    pub file: &'static SourceFile,
    pub start: u32,
}

pub fn core() -> HeaderPart {
    HeaderPart { file: PARTS[0].get_or_init(|| SourceFile::new("", CORE)), start: 0 }
}

/// Reads a library. A failure is not remembered, so the next compilation tries again.
pub fn library(LibraryId(index): LibraryId) -> Result<HeaderPart, String> {
    let place = &PARTS[1 + index];
    let file = match place.get() {
        Some(file) => file,
        None => {
            let text = library_text(index)?;
            place.get_or_init(|| SourceFile::new("", &text))
        }
    };
    Ok(HeaderPart { file, start: (1 + index as u32) * PART_BYTES })
}

/// The part that has this offset, if it has been read.
pub fn part_at(offset: u32) -> Option<HeaderPart> {
    let file = PARTS.get((offset / PART_BYTES) as usize)?.get()?;
    Some(HeaderPart { file, start: offset - offset % PART_BYTES })
}

#[cfg(not(target_arch = "wasm32"))]
fn library_text(index: usize) -> Result<String, String> {
    debug_assert!(LIBRARIES[index].length < PART_BYTES as usize);
    Ok(LIBRARIES[index].text.into())
}

#[cfg(target_arch = "wasm32")]
fn library_text(index: usize) -> Result<String, String> {
    let library = &LIBRARIES[index];
    let fetch = FETCH.get().ok_or("there is nowhere to fetch it from")?;
    let text = fetch(library.name)?;
    if text.len() != library.length {
        return Err("the site has another version of it, so reload the page".into());
    }
    Ok(text)
}
