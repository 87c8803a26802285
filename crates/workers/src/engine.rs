//! The worker's side of the protocol. It knows no browser, and does its work in small slices.

mod shrinking;

use std::rc::Rc;

use warpscope_lang::assist::{LaunchForm, offers};
use warpscope_scenario::launch::ProgramFiles;
use warpscope_scenario::nvcc::NvccAdvice;
use warpscope_sim::code::Code;
use warpscope_sim::config::{Config, File};
use warpscope_sim::finding::{FindingKind, WarpId};
use warpscope_sim::{
    MachineStatus, ProgressEstimator, Refusal, RunProgress, build_files, with_input,
};
use warpscope_watch::trials::TrialRun;
use warpscope_watch::{Answer, Session, StepTarget, TimelineVersion, first_difference};

use self::shrinking::SizeSearchState;
use crate::protocol::{BuiltinHelp, Request, Response, RunUpdate, TrialJob, WrittenFile};

/// About a millisecond of work.
const SLICE: u64 = 250_000;
/// The page keeps the last run on show for this many slices, so that a quick new one replaces it
/// whole and does not flicker.
const SLICES_BEFORE_NEWS: u32 = 40;

/// The only run, or one of two that are compared.
struct EngineSide {
    session: Session,
    /// What the page has been told.
    version: Option<TimelineVersion>,
    /// The page has had the last report.
    has_ended: bool,
    estimator: ProgressEstimator,
}

impl EngineSide {
    fn can_go_on(&self) -> bool {
        matches!(
            self.session.machine().status(),
            MachineStatus::OverBudget | MachineStatus::Running | MachineStatus::Paused
        )
    }
}

/// How far the page is from hearing of a new run.
#[derive(Clone, Copy, Default, PartialEq)]
enum Announcement {
    #[default]
    Made,
    /// The run has had this many slices, and is still busy.
    Waiting(u32),
    /// The run has nothing more to do.
    Due,
}

/// All that a simulator's worker holds: the run on show, or else one trial.
#[derive(Default)]
pub struct Engine {
    /// The number that the page gave the run.
    run: u32,
    program: ProgramFiles,
    sides: Vec<EngineSide>,
    /// The side in which the latest seek searches, if the other has to follow it.
    leader: Option<usize>,
    announcement: Announcement,
    /// A trial, with the number for its answer.
    trial: Option<(u32, TrialRun)>,
    shrinking: SizeSearchState,
    outbox: Vec<Response>,
}

impl Engine {
    pub fn ready() -> Response {
        let helps = warpscope_lang::help::builtins().into_iter().map(|builtin| BuiltinHelp {
            name: builtin.name,
            declaration: builtin.declaration,
            summary: builtin.summary,
        });
        Response::Ready(helps.collect())
    }

    pub fn handle(&mut self, request: Request) {
        match request {
            Request::Run { id, files, configs, watch, at, form } => {
                self.run = id;
                self.load(files, configs, form.map(|form| *form), watch, &at)
            }
            Request::Watch { warp, at, side } => {
                for side in &mut self.sides {
                    side.session.watch(warp);
                }
                self.seek(&at, side);
            }
            Request::Seek(target) => self.seek(&target, 0),
            Request::ForgetQuestions => {
                for side in &mut self.sides {
                    side.session.forget_questions();
                }
            }
            Request::Ask { side, question } => {
                if let Some(side) = self.sides.get_mut(side) {
                    side.session.ask(question);
                }
            }
            Request::Stop => {
                for side in &mut self.sides {
                    side.session.stop();
                }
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
        let (_, built) = ProgramFiles::build(files, form.as_ref(), &order.config.settings());
        self.trial = built.ok().map(|code| (id, TrialRun::new(code, order)));
        if self.trial.is_none() {
            self.outbox.push(Response::Tried(id, None));
        }
    }

    fn load(
        &mut self,
        files: Vec<File>,
        configs: Vec<Config>,
        form: Option<LaunchForm>,
        watch: WarpId,
        at: &StepTarget,
    ) {
        let (program, first) = ProgramFiles::build(files, form.as_ref(), &configs[0].settings());
        let others =
            configs[1..].iter().map(|config| build_files(&program.files, &config.settings()));
        let built = std::iter::once(first).chain(others).collect();

        self.send(0, RunUpdate::Form(program.form.clone()));
        self.program = program;
        self.shrinking = SizeSearchState::default();
        match built {
            Ok(codes) => self.start(codes, configs, watch, at),
            Err(refusal) => self.refuse(&refusal, &configs[0]),
        }
    }

    fn start(
        &mut self,
        codes: Vec<Rc<Code>>,
        configs: Vec<Config>,
        watch: WarpId,
        at: &StepTarget,
    ) {
        let advice = NvccAdvice::new(&self.program, &codes[0], &configs[0].settings());
        self.send(0, RunUpdate::Nvcc(advice));

        let is_compared = configs.len() > 1;
        let side = |(code, config): (_, Config)| {
            let session = Session::new(code, config.settings(), watch, is_compared);
            EngineSide {
                session,
                version: None,
                has_ended: false,
                estimator: ProgressEstimator::default(),
            }
        };
        self.sides = codes.into_iter().zip(configs).map(side).collect();
        self.seek(at, 0);
        self.announcement = Announcement::Waiting(0);
    }

    /// The last good run stays, to be looked at, but computes no further.
    fn refuse(&mut self, refusal: &Refusal, config: &Config) {
        self.announce();
        for side in &mut self.sides {
            side.session.stop();
            side.has_ended = true;
        }

        let offers = if self.program.has_added_main() {
            Vec::new()
        } else {
            with_input(&self.program.files, &config.settings(), |input| {
                offers(input, &refusal.diagnostics)
            })
        };
        self.send(0, RunUpdate::Refused(self.program.blame_form(refusal.report()), offers));
    }

    /// A search is done in one run, and the other then follows to the same step.
    fn seek(&mut self, target: &StepTarget, leader: usize) {
        let is_search = !matches!(target, StepTarget::Step(_) | StepTarget::Cycle(_));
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
        if let Announcement::Waiting(slices) = self.announcement {
            self.announcement = if is_busy {
                Announcement::Waiting(slices.saturating_add(1))
            } else {
                Announcement::Due
            };
        }

        if let Some(smaller) = self.shrinking.advance(SLICE, &self.program) {
            self.send(0, RunUpdate::Smaller(smaller));
        }
        is_busy || self.shrinking.is_searching()
    }

    /// Whether the page is waiting for something that is ready.
    pub fn has_answers(&self) -> bool {
        let is_held_back = matches!(self.announcement, Announcement::Waiting(..SLICES_BEFORE_NEWS));
        !is_held_back && self.sides.iter().any(|side| side.session.has_answers())
    }

    /// What the page has not been told yet. Progress costs more, so the caller asks for it only
    /// now and then, by giving the time in seconds.
    pub fn responses(&mut self, progress_at: Option<f64>) -> Vec<Response> {
        let is_waiting = matches!(self.announcement, Announcement::Waiting(_));
        if !is_waiting || progress_at.is_some() || self.has_answers() {
            self.announce();
            self.report(progress_at);
        }
        std::mem::take(&mut self.outbox)
    }

    /// Tells the page of a new run, unless it knows of it.
    fn announce(&mut self) {
        if self.announcement != Announcement::Made {
            self.announcement = Announcement::Made;
            self.send(0, RunUpdate::Started);
        }
    }

    fn has_ended(&self) -> bool {
        self.sides.iter().all(|side| side.has_ended)
    }

    fn report(&mut self, progress_at: Option<f64>) {
        let had_ended = self.has_ended();
        let mut has_new_timeline = false;
        for side in 0..self.sides.len() {
            let answers = self.sides[side].session.take_answers();
            let is_over = self.sides[side].session.is_over();
            if is_over || progress_at.is_some() || !answers.is_empty() {
                has_new_timeline |= self.report_timeline(side);
            }
            if is_over {
                self.report_end(side);
            } else if let Some(now) = progress_at {
                self.report_progress(side, now);
            }
            for answer in answers {
                self.pass_on(side, answer);
            }
        }

        if has_new_timeline && let [left, right] = &self.sides[..] {
            self.send(0, RunUpdate::Difference(first_difference(&left.session, &right.session)));
        }
        if !had_ended && self.has_ended() {
            self.send(
                0,
                RunUpdate::Ended { can_go_on: self.sides.iter().any(EngineSide::can_go_on) },
            );
        }
    }

    /// Sends a side's timeline if it has changed, and tells whether it has.
    fn report_timeline(&mut self, side: usize) -> bool {
        let EngineSide { session, version, .. } = &mut self.sides[side];
        let has_changed = version.replace(session.version()) != Some(session.version());
        if has_changed {
            let timeline = session.timeline();
            self.send(side, RunUpdate::Timeline(timeline));
        }
        has_changed
    }

    /// Sends a side's files and its last report, once.
    fn report_end(&mut self, side: usize) {
        let EngineSide { session, has_ended, .. } = &mut self.sides[side];
        if *has_ended {
            return;
        }
        *has_ended = true;

        let files = session.machine().written_files().into_iter().map(WrittenFile::from).collect();
        let report = self.program.blame_form(session.report());
        if report.findings.iter().any(|finding| finding.kind == FindingKind::Limit) {
            self.shrinking.start(&self.program, session.machine());
        }
        self.send(side, RunUpdate::Written(files));
        self.send(side, RunUpdate::Report(report));
    }

    fn report_progress(&mut self, side: usize, now: f64) {
        let EngineSide { session, estimator, .. } = &mut self.sides[side];
        let RunProgress { text, share, seconds_left } = estimator.progress(session.machine(), now);
        if SizeSearchState::is_wanted(session.machine(), seconds_left) {
            self.shrinking.start(&self.program, session.machine());
        }
        let report = self.program.blame_form(session.report());
        self.send(side, RunUpdate::Progress { text, share, report });
    }

    /// Sends an answer. A frame of the leading side also takes the other side to its step.
    fn pass_on(&mut self, side: usize, answer: Answer) {
        if let Answer::Frame(frame) = &answer
            && self.leader == Some(side)
            && let Some(other) = self.sides.get_mut(1 - side)
        {
            other.session.seek(StepTarget::Step(frame.step));
        }
        self.send(side, RunUpdate::Answer(answer));
    }

    fn send(&mut self, side: usize, update: RunUpdate) {
        self.outbox.push(Response::Update { run: self.run, side, update: update.into() });
    }
}
