//! The worker's side of the protocol. It knows no browser, and does its work in small slices.

mod shrinking;

use std::rc::Rc;

use warpscope_lang::assist::{Form, offers};
use warpscope_scenario::launch::Program;
use warpscope_scenario::nvcc::Advice;
use warpscope_sim::code::Code;
use warpscope_sim::config::{Config, File};
use warpscope_sim::finding::{Kind, WarpId};
use warpscope_sim::{Estimator, Progress, Refusal, Status, build_files, with_input};
use warpscope_watch::trials::TrialRun;
use warpscope_watch::{Answer, Session, Target, Version, first_difference};

use self::shrinking::Shrinking;
use crate::protocol::{Help, Request, Response, TrialJob, Update, WrittenFile};

/// About a millisecond of work.
const SLICE: u64 = 250_000;
/// The page keeps the last run on show for this many slices, so that a quick new one replaces it
/// whole and does not flicker.
const SLICES_BEFORE_NEWS: u32 = 40;

struct Side {
    session: Session,
    /// What the page has been told.
    version: Option<Version>,
    has_ended: bool,
    estimator: Estimator,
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
    /// The side in which the latest seek searches, if the other has to follow it.
    leader: Option<usize>,
    /// The slices that a new run has had, until the page is told of it.
    unannounced: Option<u32>,
    trial: Option<(u32, TrialRun)>,
    shrinking: Shrinking,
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
            Request::Watch { warp, at, side } => {
                sessions.for_each(|session| session.watch(warp));
                self.seek(&at, side);
            }
            Request::Seek(target) => self.seek(&target, 0),
            Request::ForgetQuestions => sessions.for_each(Session::forget_questions),
            Request::Ask { side, question } => {
                _ = sessions.nth(side).map(|session| session.ask(question))
            }
            Request::Stop => {
                sessions.for_each(Session::stop);
                self.trial = None;
            }
            Request::KeepGoing => {
                for side in self.sides.iter_mut().filter(|side| side.can_go_on()) {
                    side.session.keep_going();
                    side.has_ended = false;
                }
            }
            Request::Try(id, job) => self.start_trial(id, *job),
        }
    }

    fn start_trial(&mut self, id: u32, TrialJob { files, form, order }: TrialJob) {
        let (_, built) = Program::build(files, form.as_ref(), &order.config.settings());
        self.trial = built.ok().map(|code| (id, TrialRun::new(code, order)));
        if self.trial.is_none() {
            self.outbox.push(Response::Tried(id, None));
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
        let (program, first) = Program::build(files, form.as_ref(), &configs[0].settings());
        let others =
            configs[1..].iter().map(|config| build_files(&program.files, &config.settings()));
        let built = std::iter::once(first).chain(others).collect();
        self.send(0, Update::Form(program.form.clone()));
        self.program = program;
        self.shrinking = Shrinking::default();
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
            Side { session, version: None, has_ended: false, estimator: Estimator::default() }
        };
        self.sides = codes.into_iter().zip(configs).map(side).collect();
        self.seek(at, 0);
        self.unannounced = Some(0);
    }

    /// The last good run stays, to be looked at, but computes no further.
    fn refuse(&mut self, refusal: &Refusal, config: &Config) {
        if self.unannounced.take().is_some() {
            self.send(0, Update::Started);
        }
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

    /// A search is done in one run, and the other then follows to the same step.
    fn seek(&mut self, target: &Target, leader: usize) {
        let is_search = !matches!(target, Target::Step(_) | Target::Cycle(_));
        self.leader = is_search.then_some(leader);
        for (index, side) in self.sides.iter_mut().enumerate() {
            if !is_search || index == leader {
                side.session.seek(target.clone());
            }
        }
    }

    /// Does a slice of work. Returns false if there was none.
    pub fn advance(&mut self) -> bool {
        if let Some((id, trial)) = &mut self.trial {
            if let Some(outcome) = trial.advance(SLICE) {
                self.outbox.push(Response::Tried(*id, Some(outcome.into())));
                self.trial = None;
            }
            return true;
        }
        let mut is_busy = false;
        for side in &mut self.sides {
            is_busy |= side.session.advance(SLICE);
        }
        if let Some(slices) = &mut self.unannounced {
            *slices = if is_busy { slices.saturating_add(1) } else { u32::MAX };
        }
        if let Some(smaller) = self.shrinking.advance(SLICE, &self.program) {
            self.send(0, Update::Smaller(smaller));
        }
        is_busy || self.shrinking.is_searching()
    }

    /// Whether the page is waiting for something that is ready.
    pub fn has_answers(&self) -> bool {
        self.unannounced.is_none_or(|slices| slices >= SLICES_BEFORE_NEWS)
            && self.sides.iter().any(|side| side.session.has_answers())
    }

    /// What the page has not been told yet. Progress costs more, so the caller asks for it only
    /// now and then, by giving the time in seconds.
    pub fn responses(&mut self, progress_at: Option<f64>) -> Vec<Response> {
        if self.unannounced.is_some() {
            if progress_at.is_none() && !self.has_answers() && self.unannounced != Some(u32::MAX) {
                return std::mem::take(&mut self.outbox);
            }
            self.unannounced = None;
            self.send(0, Update::Started);
        }
        let had_ended = self.sides.iter().all(|side| side.has_ended);
        let has_changed = (0..self.sides.len())
            .fold(false, |changed, side| self.report_on(side, progress_at) | changed);
        if let ([left, right], true) = (&self.sides[..], has_changed) {
            self.send(0, Update::Difference(first_difference(&left.session, &right.session)));
        }
        if !had_ended && self.sides.iter().all(|side| side.has_ended) {
            self.send(0, Update::Ended { can_go_on: self.sides.iter().any(Side::can_go_on) });
        }
        std::mem::take(&mut self.outbox)
    }

    /// Tells whether the side's timeline has changed.
    fn report_on(&mut self, side: usize, progress_at: Option<f64>) -> bool {
        let Side { session, version, has_ended, estimator } = &mut self.sides[side];
        let (answers, mut updates) = (session.take_answers(), Vec::new());
        let is_due = progress_at.is_some() || !answers.is_empty() || session.is_over();
        let has_changed = is_due && version.replace(session.version()) != Some(session.version());
        if has_changed {
            updates.push(Update::Timeline(session.timeline()));
        }
        if session.is_over() && !std::mem::replace(has_ended, true) {
            let files = session.machine().written_files().into_iter();
            updates.push(Update::Written(files.map(WrittenFile::from).collect()));
            let report = self.program.blame_form(session.report());
            if report.findings.iter().any(|finding| finding.kind == Kind::Limit) {
                self.shrinking.start(&self.program, session.machine());
            }
            updates.push(Update::Report(report));
        } else if let Some(now) = progress_at.filter(|_| !session.is_over()) {
            let Progress { text, share, seconds_left } = estimator.progress(session.machine(), now);
            if Shrinking::is_wanted(session.machine(), seconds_left) {
                self.shrinking.start(&self.program, session.machine());
            }
            updates.push(Update::Progress(text, share, self.program.blame_form(session.report())));
        }
        for answer in answers {
            if let Answer::Frame(frame) = &answer
                && self.leader == Some(side)
                && let Some(other) = self.sides.get_mut(1 - side)
            {
                other.session.seek(Target::Step(frame.step));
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
