//! The second worker, for lessons and the visitor's GPU. It is loaded only once one of them is
//! wanted, so that a first visit has less to fetch.

use std::cell::Cell;

use crate::protocol::{Errand, Response, Update};
use crate::{lesson, port, real};
use gloo_events::EventListener;

pub fn serve() {
    warpscope_lang::fetch_libraries_with(crate::libraries::fetch);
    // Keeps a run on the visitor's GPU going.
    let running = Cell::new(None);
    let on_message = move |event: &web_sys::Event| match port::read(event) {
        Some(Errand::RunForReal(run, job)) => {
            let deliver = move |report| {
                port::post(&[Response::Update {
                    run,
                    side: 0,
                    update: Update::Real(report).into(),
                }])
            };
            running.set(Some(real::start(*job, deliver)));
        }
        Some(Errand::StopReal) => running.set(None),
        Some(Errand::OpenLesson(id, source)) => wasm_bindgen_futures::spawn_local(async move {
            port::post(&[Response::Lesson(id, lesson::open(source).await)]);
        }),
        Some(Errand::Try(id, answer, share)) => {
            port::post(&[lesson::try_share(id, &answer, share)])
        }
        Some(Errand::Conclude(id, answer, trials)) => {
            port::post(&[lesson::conclude(id, &answer, trials)])
        }
        Some(Errand::Review(answer)) => port::post(&[lesson::review(answer)]),
        None => {}
    };
    EventListener::new(&port::scope(), "message", on_message).forget();
    port::post(&[Response::ErrandsReady]);
}
