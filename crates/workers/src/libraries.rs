//! Fetches the libraries that programs include. They are not in the workers, to keep a first
//! visit small.

use js_sys::Reflect;
use wasm_bindgen::JsValue;
use web_sys::XmlHttpRequest;

/// The worker's global that has the address of a library, with [`ANY_NAME`] for its name.
pub const ADDRESS_GLOBAL: &str = "libraryAddress";
pub const ANY_NAME: &str = "LIBRARY_NAME";

/// Waits for the answer, as only a worker may, so that compiling stays one plain call.
pub(crate) fn fetch(name: &str) -> Result<String, String> {
    let request = send(name).map_err(|_| "the site does not answer")?;
    match request.status().unwrap_or_default() {
        200 => Ok(request.response_text().ok().flatten().unwrap_or_default()),
        status => Err(format!("the site answers with the status {status}")),
    }
}

fn send(name: &str) -> Result<XmlHttpRequest, JsValue> {
    let address = Reflect::get(&js_sys::global(), &ADDRESS_GLOBAL.into())?;
    let address = address.as_string().unwrap_or_default().replace(ANY_NAME, name);
    let request = XmlHttpRequest::new()?;
    request.open_with_async("GET", &address, false)?;
    request.send()?;
    Ok(request)
}
