//! Links. The fragment is a format version, a dot, and the stored JSON in zlib and base64url.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit};
use percent_encoding::percent_decode_str;

use crate::{OpenError, Scenario, stored};

const MAX_BYTES: usize = 2 << 20;

/// A link to the page at `base`, without whatever query or fragment that had.
pub fn make(scenario: &Scenario, base: &str, query: &str) -> Result<String, OpenError> {
    let (version, json) = stored::write(scenario);
    if json.len() > MAX_BYTES {
        return Err(OpenError::TooLarge);
    }
    let packed =
        URL_SAFE_NO_PAD.encode(miniz_oxide::deflate::compress_to_vec_zlib(json.as_bytes(), 9));
    let page = base.split(['?', '#']).next().unwrap_or_default();
    let mark = if query.is_empty() { "" } else { "?" };
    // Chat programs drop a final `-` or `_` from a link, so it ends in a letter.
    Ok(format!("{page}{mark}{query}#{version}.{packed}.w"))
}

/// Joins a link that a mail program has wrapped, indented or quoted. A browser hands the spaces of
/// that over as `%20`.
pub(crate) fn unwrapped(text: &str) -> String {
    let decoded = percent_decode_str(text).decode_utf8_lossy();
    decoded.split_whitespace().map(|word| word.trim_start_matches('>')).collect()
}

/// Reads a whole link, or just its fragment.
pub fn open(link: &str) -> Result<Scenario, OpenError> {
    let fragment = unwrapped(link.rsplit('#').next().unwrap_or_default());
    let mut parts = fragment.split('.');
    let version =
        parts.next().and_then(|version| version.parse().ok()).ok_or(OpenError::Damaged)?;
    stored::check_version(version)?;
    let packed =
        URL_SAFE_NO_PAD.decode(parts.next().unwrap_or_default()).or(Err(OpenError::Damaged))?;
    let json = decompress_to_vec_zlib_with_limit(&packed, MAX_BYTES).map_err(|error| {
        if error.status == TINFLStatus::HasMoreOutput {
            OpenError::TooLarge
        } else {
            OpenError::Damaged
        }
    })?;
    stored::read(version, str::from_utf8(&json).or(Err(OpenError::Damaged))?)
}
