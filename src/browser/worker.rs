//! The page's end of a worker.

use std::rc::Rc;

use gloo_events::EventListener;
use js_sys::{Array, JSON, Uint8Array};
use warpscope_workers::libraries::{ADDRESS_GLOBAL, ANY_NAME};
use warpscope_workers::port;
use warpscope_workers::protocol::Response;
use wasm_bindgen::JsValue;
use web_sys::{Blob, BlobPropertyBag, Url};

use crate::action::{Action, Dispatch};

/// Makes an action of each response, and of `None` if the worker cannot be loaded or fails later.
pub type ResponseRoute = Box<dyn Fn(Option<Response>) -> Action>;

/// A worker, which is ended when this is dropped.
pub struct Worker {
    /// `None` if the browser refused to start it.
    connection: Option<Connection>,
    /// Requests made before the worker has loaded. `None` once it has.
    waiting: Option<Vec<Vec<u8>>>,
}

struct Connection {
    worker: web_sys::Worker,
    _listeners: [EventListener; 2],
}

impl Connection {
    fn new(worker: web_sys::Worker, deliver: Rc<dyn Fn(Option<Response>)>) -> Self {
        let on_error = Rc::clone(&deliver);
        let errors = EventListener::new(&worker, "error", move |_| on_error(None));
        let messages = EventListener::new(&worker, "message", move |event| {
            let Some(responses) = port::read::<Vec<_>>(event) else { return deliver(None) };
            for response in responses {
                deliver(Some(response));
            }
        });
        Self { worker, _listeners: [messages, errors] }
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.worker.terminate();
    }
}

impl Worker {
    /// `name` is that of the worker's binary.
    pub fn start(name: &str, dispatch: &Dispatch, route: ResponseRoute) -> Self {
        let dispatch = dispatch.clone();
        let deliver = move |response| dispatch.send(route(response));
        let connection = match spawn(name) {
            Ok(worker) => Some(Connection::new(worker, Rc::new(deliver))),
            Err(_) => {
                deliver(None);
                None
            }
        };
        Self { connection, waiting: Some(Vec::new()) }
    }

    pub fn is_ready(&self) -> bool {
        self.waiting.is_none()
    }

    pub fn set_ready(&mut self) {
        for bytes in self.waiting.take().unwrap_or_default() {
            self.post(&bytes);
        }
    }

    pub fn send(&mut self, request: &impl serde::Serialize) {
        let bytes = postcard::to_allocvec(request).unwrap_or_default();
        match &mut self.waiting {
            Some(waiting) => waiting.push(bytes),
            None => self.post(&bytes),
        }
    }

    fn post(&self, bytes: &[u8]) {
        if let Some(connection) = &self.connection {
            _ = connection.worker.post_message(&Uint8Array::from(bytes));
        }
    }
}

/// A sandboxed iframe cannot start a worker from a URL, but it can from a blob that loads one.
fn spawn(name: &str) -> Result<web_sys::Worker, JsValue> {
    let url = |file: &str| JSON::stringify(&super::address_in_build(file)?.into());
    let script = format!(
        "self.{ADDRESS_GLOBAL} = {}; importScripts({}); \
         wasm_bindgen({{ module_or_path: {} }}).catch(reportError);",
        url(&format!("libraries/{ANY_NAME}.txt"))?,
        url(&format!("{name}.js"))?,
        url(&format!("{name}_bg.wasm"))?
    );

    let options = BlobPropertyBag::new();
    options.set_type("text/javascript");
    let blob = Blob::new_with_str_sequence_and_options(&Array::of1(&script.into()), &options)?;
    web_sys::Worker::new(&Url::create_object_url_with_blob(&blob)?)
}
