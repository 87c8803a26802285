//! The first worker: runs the engine in turns of a few milliseconds, so that it always hears the
//! page.

mod warm_up;

use std::cell::RefCell;
use std::rc::Rc;

use gloo_events::EventListener;
use js_sys::Date;
use wasm_bindgen::{JsValue, UnwrapThrowExt};
use web_sys::MessageChannel;

use self::warm_up::WarmUp;
use crate::engine::Engine;
use crate::port;
use crate::protocol::Request;

const TURN_MS: f64 = 12.0;
/// The least time between two reports of progress.
const PROGRESS_MS: f64 = 200.0;
/// After a report, the run also gets this many times the time that the report took. So a large
/// report is sent less often, and reporting never takes over.
const WORK_PER_REPORTING: f64 = 20.0;

struct Simulator {
    /// Posting to ourselves yields to the page's messages without a timer's delay.
    channel: MessageChannel,
    engine: Engine,
    warm_up: WarmUp,
    is_turn_due: bool,
    progress_due_at: Option<f64>,
}

impl Simulator {
    fn handle(&mut self, request: Request) {
        // A worker of the pool is busy from the start.
        if matches!(request, Request::Try(..)) {
            self.warm_up.cancel();
        }
        self.engine.handle(request);
        self.ask_for_turn();
    }

    fn ask_for_turn(&mut self) {
        if !self.is_turn_due {
            self.is_turn_due = true;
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
        let responses = self.engine.responses(with_progress.then_some(now / 1000.0));
        if !responses.is_empty() {
            port::post(&responses);
        }
        if with_progress || !is_busy {
            let reporting_ms = Date::now() - now;
            self.progress_due_at =
                is_busy.then_some(now + PROGRESS_MS + WORK_PER_REPORTING * reporting_ms);
        }

        self.is_turn_due = false;
        if is_busy || !responses.is_empty() || self.warm_up.advance() {
            self.ask_for_turn();
        }
    }
}

pub fn serve() {
    warpscope_lang::fetch_libraries_with(crate::libraries::fetch);
    let channel = MessageChannel::new().unwrap_throw();
    let turns = channel.port1();
    let simulator = Rc::new(RefCell::new(Simulator {
        channel,
        engine: Engine::default(),
        warm_up: WarmUp::default(),
        is_turn_due: false,
        progress_due_at: None,
    }));

    let on_turn = simulator.clone();
    EventListener::new(&turns, "message", move |_| on_turn.borrow_mut().take_turn()).forget();
    turns.start();
    // The warm-up begins at once if no program comes.
    simulator.borrow_mut().ask_for_turn();

    let on_message = move |event: &_| {
        if let Some(request) = port::read(event) {
            simulator.borrow_mut().handle(request);
        }
    };
    EventListener::new(&port::scope(), "message", on_message).forget();
    port::post(&[Engine::ready()]);
}
