//! The worker's run on the visitor's GPU. It waits for the browser, so it is a task of its own.

use std::cell::Cell;
use std::rc::{Rc, Weak};

use gloo_timers::future::TimeoutFuture;
use js_sys::{Date, Function, JSON, Promise, Reflect};
use warpscope_scenario::launch::ProgramFiles;
use warpscope_sim::report::Report;
use warpscope_webgpu::run::{GpuOptions, run};
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::JsFuture;

use crate::protocol::RealJob;

/// The run lets the worker hear the page's messages this often.
const TURN_MS: f64 = 30.0;

/// Starts the job. Dropping the result cancels it, and `deliver` is then never called.
pub fn start(job: RealJob, deliver: impl FnOnce(Report) + 'static) -> Rc<()> {
    let handle = Rc::new(());
    let wanted = Rc::downgrade(&handle);
    wasm_bindgen_futures::spawn_local(async move {
        if let Some(report) = perform(job, &wanted).await
            && wanted.strong_count() > 0
        {
            deliver(report);
        }
    });
    handle
}

async fn perform(job: RealJob, wanted: &Weak<()>) -> Option<Report> {
    let RealJob { files, form, config, in_float, findings } = job;
    let settings = config.settings();
    let turn_start = Cell::new(Date::now());
    let goes_on = async || {
        if Date::now() > turn_start.get() + TURN_MS {
            TimeoutFuture::new(0).await;
            turn_start.set(Date::now());
        }
        wanted.strong_count() > 0
    };

    let (program, built) = ProgramFiles::build(files, form.as_ref(), &settings);
    match built {
        Ok(code) => {
            let mut report =
                run(code, settings, GpuOptions { in_float, findings }, goes_on).await?;
            if let Some(real) = report.webgpu.as_mut().filter(|real| real.adapter.is_empty()) {
                real.adapter = adapter_family().await.unwrap_or_default();
            }
            Some(program.blame_form(report))
        }
        Err(refusal) => {
            Some(Report { backend: "webgpu".into(), ..program.blame_form(refusal.report()) })
        }
    }
}

/// Browsers mostly withhold the adapter's name, and wgpu does not pass on its vendor and family.
async fn adapter_family() -> Result<String, JsValue> {
    let get = |object: &JsValue, name: &str| Reflect::get(object, &name.into());
    let gpu = get(&get(&js_sys::global(), "navigator")?, "gpu")?;
    let options = JSON::parse(r#"{"powerPreference": "high-performance"}"#)?;
    let request = Function::from(get(&gpu, "requestAdapter")?).call1(&gpu, &options)?;
    let info = get(&JsFuture::from(Promise::from(request)).await?, "info")?;
    let parts = [get(&info, "vendor")?, get(&info, "architecture")?];
    Ok(parts.map(|part| part.as_string().unwrap_or_default()).join(" ").trim().into())
}
