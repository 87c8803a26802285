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
    let bytes = Uint8Array::from(&postcard::to_allocvec(responses).unwrap_or_default()[..]);
    _ = scope().post_message_with_transfer(&bytes, &Array::of1(&bytes.buffer()));
}

pub fn read<T: DeserializeOwned>(event: &Event) -> Option<T> {
    postcard::from_bytes(&Uint8Array::new(&event.unchecked_ref::<MessageEvent>().data()).to_vec())
        .ok()
}
