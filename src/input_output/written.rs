//! The files that a run has written, to look at and to download.

use gloo_file::{Blob, ObjectUrl};
use warpscope_sim::input::base_name;
use warpscope_workers::protocol::WrittenFile;
use yew::{Html, html};

use super::size;

/// A written file, with addresses for its bytes that last as long as it does.
pub struct ShownFile {
    name: String,
    bytes: usize,
    download: ObjectUrl,
    picture: Option<ObjectUrl>,
}

impl ShownFile {
    pub fn is_picture(&self) -> bool {
        self.picture.is_some()
    }
}

fn address_of(bytes: &[u8], media_type: &str) -> ObjectUrl {
    Blob::new_with_options(bytes, Some(media_type)).into()
}

impl From<WrittenFile> for ShownFile {
    fn from(WrittenFile { file, picture }: WrittenFile) -> Self {
        Self {
            bytes: file.bytes.len(),
            // With this type, no browser opens what a program wrote as a page of this site.
            download: address_of(&file.bytes, "application/octet-stream"),
            picture: picture.map(|bmp| address_of(&bmp, "image/bmp")),
            name: file.name,
        }
    }
}

pub fn written_files(files: &[ShownFile]) -> Html {
    html! {
        if !files.is_empty() {
            <h3>{"Files that the run writes"}</h3>
            <ul class="written">{for files.iter().map(written_file)}</ul>
        }
    }
}

fn written_file(file: &ShownFile) -> Html {
    html! {
        <li>
            if let Some(picture) = &file.picture {
                <img src={picture.to_string()} alt={format!("The picture in {}", file.name)} />
            }
            <span>
                <a href={file.download.to_string()} download={base_name(&file.name).to_string()}>
                    {&file.name}
                </a>
                <small>{size(file.bytes)}</small>
            </span>
        </li>
    }
}
