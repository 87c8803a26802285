//! The worker's side of the protocol. It knows no browser, and does its work in small slices.

use std::rc::Rc;

use warpscope_lang::assist::{Form, offers};
use warpscope_scenario::launch::Program;
use warpscope_scenario::nvcc::Advice;
use warpscope_sim::code::Code;
use warpscope_sim::config::{Config, File};
use warpscope_sim::finding::WarpId;
use warpscope_sim::{Refusal, Status, build_files, with_input};
use warpscope_watch::view::Axis;
use warpscope_watch::{Answer, Proof, Session, Sweep, Target, Version, first_difference};

use crate::protocol::{Help, Request, Response, Update};

/// About a millisecond of work.
const SLICE: u64 = 250_000;

struct Side {
    config: Config,
    session: Session,
    /// What the page has been told.
    version: Option<Version>,
    has_ended: bool,
}

impl Side {
    fn can_go_on(&self) -> bool {
        matches!(
            self.session.machine().status(),
            Status::OverBudget | Status::Running | Status::Paused
        )
    }
}

#[derive(Default)]
pub struct Engine {
    run: u32,
    program: Program,
    sides: Vec<Side>,
    second_follows: bool,
    memory: Option<Vec<(String, u32)>>,
    proof: Option<Proof>,
    sweep: Option<(Axis, Sweep)>,
    outbox: Vec<Response>,
}

impl Engine {
    pub fn ready() -> Response {
        let builtins = warpscope_lang::help::builtins().into_iter();
        Response::Ready(
            builtins
                .map(|it| Help { name: it.name, declaration: it.declaration, summary: it.summary })
                .collect(),
        )
    }

    pub fn handle(&mut self, request: Request) {
        let mut sessions = self.sides.iter_mut().map(|side| &mut side.session);
        match request {
            Request::Run { id, files, configs, watch, at, form } => {
                self.run = id;
                self.load(files, configs, form.map(|form| *form), watch, &at)
            }
            Request::Watch(warp, at) => {
                sessions.for_each(|session| session.watch(warp));
                self.seek(&at);
            }
            Request::Seek(target) => self.seek(&target),
            Request::ShowMemory(windows) => {
                sessions.take(1).for_each(|session| session.memory.clone_from(&windows));
                self.memory = windows;
            }
            Request::Ask { side, question } => {
                _ = sessions.nth(side).map(|session| session.ask(question))
            }
            Request::Stop => {
                sessions.for_each(Session::stop);
                (self.proof, self.sweep) = (None, None);
            }
            Request::KeepGoing => {
                for side in self.sides.iter_mut().filter(|side| side.can_go_on()) {
                    side.session.keep_going();
                    side.has_ended = false;
                }
            }
            Request::Prove { launch } => {
                self.proof = sessions.next().map(|session| Proof::new(session, launch))
            }
            Request::Sweep(axis) => {
                self.sweep = self
                    .sides
                    .first_mut()
                    .map(|side| (axis, Sweep::new(&mut side.session, &side.config, axis)))
            }
        }
    }

    fn load(
        &mut self,
        files: Vec<File>,
        configs: Vec<Config>,
        form: Option<Form>,
        watch: WarpId,
        at: &Target,
    ) {
        self.proof = None;
        self.sweep = None;
        let (program, first) = Program::build(files, form.as_ref(), &configs[0].settings());
        let others =
            configs[1..].iter().map(|config| build_files(&program.files, &config.settings()));
        let built = std::iter::once(first).chain(others).collect();
        self.send(0, Update::Form(program.form.clone()));
        self.program = program;
        match built {
            Ok(codes) => self.start(codes, configs, watch, at),
            Err(refusal) => self.refuse(&refusal, &configs[0]),
        }
    }

    fn start(&mut self, codes: Vec<Rc<Code>>, configs: Vec<Config>, watch: WarpId, at: &Target) {
        let advice = Advice::new(&self.program, &codes[0], &configs[0].settings());
        self.send(0, Update::Nvcc(advice));
        let is_compared = configs.len() > 1;
        let side = |(code, config): (_, Config)| {
            let session = Session::new(code, config.settings(), watch, is_compared);
            Side { config, session, version: None, has_ended: false }
        };
        self.sides = codes.into_iter().zip(configs).map(side).collect();
        self.handle(Request::ShowMemory(self.memory.clone()));
        self.seek(at);
        self.send(0, Update::Started);
    }

    /// The last good run stays, to be looked at, but computes no further.
    fn refuse(&mut self, refusal: &Refusal, config: &Config) {
        for side in &mut self.sides {
            side.session.stop();
            side.has_ended = true;
        }
        let offers = match self.program.has_added_main() {
            true => Vec::new(),
            false => with_input(&self.program.files, &config.settings(), |input| {
                offers(input, &refusal.diagnostics)
            }),
        };
        self.send(0, Update::Refused(self.program.blame_form(refusal.report()), offers));
    }

    /// A search is done in the first run, and the second then follows to the same step.
    fn seek(&mut self, target: &Target) {
        self.second_follows = !matches!(target, Target::Step(_));
        let count = if self.second_follows { 1 } else { 2 };
        self.sides.iter_mut().take(count).for_each(|side| side.session.seek(target.clone()));
    }

    /// Does a slice of work. Returns false if there was none.
    pub fn advance(&mut self) -> bool {
        if self.sides.iter_mut().fold(false, |busy, side| side.session.advance(SLICE) | busy) {
            return true;
        }
        let update = match (&mut self.proof, &mut self.sweep) {
            (Some(proof), _) => {
                proof.advance(SLICE).map(|outcome| Update::Proof(proof.tried, outcome))
            }
            (_, Some((axis, sweep))) if !sweep.is_done() => {
                sweep.advance(SLICE).map(|point| Update::Point(*axis, point))
            }
            _ => return false,
        };
        if let Some(update) = update {
            self.proof = None;
            self.send(0, update);
        }
        true
    }

    /// Whether the page is waiting for something that is ready.
    pub fn has_answers(&self) -> bool {
        self.sides.iter().any(|side| side.session.has_answers())
    }

    /// What the page has not been told yet. Progress costs more, so the caller rations it.
    pub fn responses(&mut self, with_progress: bool) -> Vec<Response> {
        let had_ended = self.sides.iter().all(|side| side.has_ended);
        let has_changed = (0..self.sides.len())
            .fold(false, |changed, side| self.report_on(side, with_progress) | changed);
        if let ([left, right], true) = (&self.sides[..], has_changed) {
            self.send(0, Update::Difference(first_difference(&left.session, &right.session)));
        }
        if !had_ended && self.sides.iter().all(|side| side.has_ended) {
            self.send(0, Update::Ended { can_go_on: self.sides.iter().any(Side::can_go_on) });
        }
        std::mem::take(&mut self.outbox)
    }

    /// Tells whether the side's timeline has changed.
    fn report_on(&mut self, side: usize, with_progress: bool) -> bool {
        let Side { session, version, has_ended, .. } = &mut self.sides[side];
        let (answers, mut updates) = (session.take_answers(), Vec::new());
        let is_due = with_progress || !answers.is_empty() || session.is_over();
        let has_changed = is_due && version.replace(session.version()) != Some(session.version());
        if has_changed {
            updates.push(Update::Timeline(session.timeline()));
        }
        if session.is_over() && !std::mem::replace(has_ended, true) {
            updates.push(Update::Report(self.program.blame_form(session.report())));
        } else if with_progress && !session.is_over() {
            let (text, share) = session.machine().describe_progress();
            updates.push(Update::Progress(text, share, self.program.blame_form(session.report())));
        }
        for answer in answers {
            if let (Answer::Frame(frame), 0, true, Some(second)) =
                (&answer, side, self.second_follows, self.sides.get_mut(1))
            {
                second.session.seek(Target::Step(frame.step));
            }
            updates.push(Update::Answer(answer));
        }
        updates.into_iter().for_each(|update| self.send(side, update));
        has_changed
    }

    fn send(&mut self, side: usize, update: Update) {
        self.outbox.push(Response::Update { run: self.run, side, update: update.into() });
    }
}
