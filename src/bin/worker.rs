//! The worker: runs the engine in turns of a few milliseconds, so that it always hears the page.

use std::cell::RefCell;
use std::rc::Rc;

use gloo_events::EventListener;
use js_sys::{Array, Date, Uint8Array};
use warpscope_web::engine::Engine;
use warpscope_web::protocol::{Request, Response, Update};
use warpscope_web::real;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{DedicatedWorkerGlobalScope, MessageChannel, MessageEvent};

const TURN_MS: f64 = 12.0;
const PROGRESS_MS: f64 = 200.0;

struct Worker {
    scope: DedicatedWorkerGlobalScope,
    /// Posting to ourselves yields to the page's messages without a timer's delay.
    channel: MessageChannel,
    engine: Engine,
    /// Keeps a run on the visitor's GPU going.
    real: Option<Rc<()>>,
    is_turn_due: bool,
    progress_due_at: Option<f64>,
}

impl Worker {
    fn post(&self, response: &Response) {
        let bytes = Uint8Array::from(&postcard::to_allocvec(response).unwrap_or_default()[..]);
        _ = self.scope.post_message_with_transfer(&bytes, &Array::of1(&bytes.buffer()));
    }

    fn handle(&mut self, request: Request) {
        self.real.take_if(|_| matches!(request, Request::Run { .. } | Request::Stop));
        self.engine.handle(request);
        self.ask_for_turn();
    }

    fn ask_for_turn(&mut self) {
        if !std::mem::replace(&mut self.is_turn_due, true) {
            _ = self.channel.port2().post_message(&JsValue::NULL);
        }
    }

    fn take_turn(&mut self) {
        let start = Date::now();
        let mut is_busy = self.engine.advance();
        while is_busy && !self.engine.has_answers() && Date::now() < start + TURN_MS {
            is_busy = self.engine.advance();
        }
        let now = Date::now();
        let with_progress = now >= *self.progress_due_at.get_or_insert(start + PROGRESS_MS);
        let responses = self.engine.responses(with_progress);
        responses.iter().for_each(|response| self.post(response));
        if with_progress || !is_busy {
            // A large report is sent less often, so that reporting never takes over.
            self.progress_due_at = is_busy.then(|| now + PROGRESS_MS + 20.0 * (Date::now() - now));
        }
        self.is_turn_due = false;
        if is_busy || !responses.is_empty() {
            self.ask_for_turn();
        }
    }
}

fn main() -> Result<(), JsValue> {
    let scope: DedicatedWorkerGlobalScope = js_sys::global().unchecked_into();
    let (channel, engine) = (MessageChannel::new()?, Engine::default());
    let port = channel.port1();
    let worker = Worker {
        scope: scope.clone(),
        channel,
        engine,
        real: None,
        is_turn_due: false,
        progress_due_at: None,
    };
    worker.post(&Engine::ready());

    let worker = Rc::new(RefCell::new(worker));
    let on_turn = worker.clone();
    EventListener::new(&port, "message", move |_| on_turn.borrow_mut().take_turn()).forget();
    port.start();
    let on_message = move |event: &web_sys::Event| {
        let bytes = Uint8Array::new(&event.unchecked_ref::<MessageEvent>().data()).to_vec();
        match postcard::from_bytes(&bytes) {
            Ok(Request::RunForReal(run, job)) => {
                let poster = worker.clone();
                let deliver = move |report| {
                    poster.borrow().post(&Response::Update {
                        run,
                        side: 0,
                        update: Update::Real(report).into(),
                    })
                };
                worker.borrow_mut().real = Some(real::start(job, deliver));
            }
            Ok(request) => worker.borrow_mut().handle(request),
            Err(_) => {}
        }
    };
    EventListener::new(&scope, "message", on_message).forget();
    Ok(())
}
