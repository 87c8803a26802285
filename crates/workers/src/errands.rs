//! The second worker, for lessons and the visitor's GPU. It is loaded only once one of them is
//! wanted, so that a first visit has less to fetch.

use std::rc::Rc;

use gloo_events::EventListener;

use crate::protocol::{Errand, Response, RunUpdate};
use crate::{lesson, port, real};

pub fn serve() {
    warpscope_lang::fetch_libraries_with(crate::libraries::fetch);
    let mut real_run = None;
    let on_message = move |event: &web_sys::Event| {
        if let Some(errand) = port::read(event) {
            handle(errand, &mut real_run);
        }
    };
    EventListener::new(&port::scope(), "message", on_message).forget();
    port::post(&[Response::ErrandsReady]);
}

/// A run on the visitor's GPU goes on for as long as `real_run` holds its handle.
fn handle(errand: Errand, real_run: &mut Option<Rc<()>>) {
    match errand {
        Errand::RunForReal(run, job) => {
            let deliver = move |report| {
                let update = RunUpdate::Real(report).into();
                port::post(&[Response::Update { run, side: 0, update }]);
            };
            *real_run = Some(real::start(*job, deliver));
        }
        Errand::StopReal => *real_run = None,
        Errand::OpenLesson(id, source) => wasm_bindgen_futures::spawn_local(async move {
            port::post(&[Response::Lesson(id, lesson::open(source).await)]);
        }),
        Errand::Try(id, answer, share) => port::post(&[lesson::try_share(id, &answer, share)]),
        Errand::Conclude(id, answer, trials) => {
            port::post(&[lesson::conclude(id, &answer, trials)]);
        }
        Errand::Review(answer) => port::post(&[lesson::review(answer)]),
    }
}
