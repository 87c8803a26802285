//! The files that a run has written, to look at and to download.

use js_sys::{Array, Uint8Array};
use warpscope_sim::input::base_name;
use warpscope_workers::protocol::WrittenFile;
use web_sys::{Blob, BlobPropertyBag, Url};
use yew::{Html, html};

use super::size;

/// The address of some bytes, for as long as this lives.
struct BlobAddress(String);

impl BlobAddress {
    fn new(bytes: &[u8], media_type: &str) -> Self {
        let options = BlobPropertyBag::new();
        options.set_type(media_type);
        let parts = Array::of1(&Uint8Array::from(bytes));
        let blob = Blob::new_with_u8_array_sequence_and_options(&parts, &options);
        Self(blob.and_then(|blob| Url::create_object_url_with_blob(&blob)).unwrap_or_default())
    }
}

impl Drop for BlobAddress {
    fn drop(&mut self) {
        _ = Url::revoke_object_url(&self.0);
    }
}

pub struct ShownFile {
    name: String,
    bytes: usize,
    download: BlobAddress,
    picture: Option<BlobAddress>,
}

impl ShownFile {
    pub fn is_picture(&self) -> bool {
        self.picture.is_some()
    }
}

impl From<WrittenFile> for ShownFile {
    fn from(WrittenFile { file, picture }: WrittenFile) -> Self {
        Self {
            bytes: file.bytes.len(),
            // With this type, no browser opens what a program wrote as a page of this site.
            download: BlobAddress::new(&file.bytes, "application/octet-stream"),
            picture: picture.map(|bmp| BlobAddress::new(&bmp, "image/bmp")),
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
                <img src={picture.0.clone()} alt={format!("The picture in {}", file.name)} />
            }
            <span>
                <a href={file.download.0.clone()} download={base_name(&file.name).to_string()}>
                    {&file.name}
                </a>
                <small>{size(file.bytes)}</small>
            </span>
        </li>
    }
}
