//! Messages as bytes between the page and a worker.

use js_sys::{Array, Uint8Array};
use serde::de::DeserializeOwned;
use wasm_bindgen::JsCast;
use web_sys::{DedicatedWorkerGlobalScope, Event, MessageEvent};

use crate::protocol::Response;

pub fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}

/// Sends from a worker to the page, which draws once for each such message.
pub fn post(responses: &[Response]) {
    let encoded = postcard::to_allocvec(responses).unwrap_or_default();
    let bytes = Uint8Array::from(encoded.as_slice());
    _ = scope().post_message_with_transfer(&bytes, &Array::of1(&bytes.buffer()));
}

/// The message of a `message` event, on either side. `None` if it is not a `T`.
pub fn read<T: DeserializeOwned>(event: &Event) -> Option<T> {
    let data = event.unchecked_ref::<MessageEvent>().data();
    postcard::from_bytes(&Uint8Array::new(&data).to_vec()).ok()
}
