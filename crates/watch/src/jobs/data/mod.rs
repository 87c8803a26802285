//! The Data view: each array whole and in its real shape, with the grid laid over it.
//!
//! A [`survey`] replays the launch once. Values are then read from the machine at the moment on
//! show, and only for the samples that are drawn, so the size of an array hardly matters.

mod cell_set;
mod footprint;
mod marks;
mod pictures;
mod sentence;
mod shading;
mod shape;
mod strides;
mod subject;
mod survey;
pub mod view;

use warpscope_sim::Machine;

use self::marks::Marks;
pub use self::sentence::listed;
use self::shape::Sizes;
use self::subject::subjects;
use self::survey::Survey;
use self::view::{DataView, Grid};
use super::{Job, Progress};
use crate::Session;
use crate::arrays::Array;
use crate::frame::Scene;
use crate::looks::{Colouring, Looks};
use crate::session::{Instant, Replay};

#[derive(Default)]
pub struct DataJob {
    /// The machine goes once the survey has ended.
    surveying: Option<Machine>,
    survey: Option<Survey>,
    /// By array, as inferred.
    grids: Vec<Grid>,
    /// The marks of the moment on show and of the launch's end, and what they take note of.
    marks: [Option<Replay<Marks>>; 2],
    marked: Option<(Looks, Marks)>,
}

impl Job for DataJob {
    type Question = Looks;
    type Answer = Box<DataView>;

    fn advance(
        &mut self,
        looks: &Looks,
        session: &Session,
        work: u64,
    ) -> Progress<Option<Box<DataView>>> {
        let Some(scene) = session.scene() else { return Progress::Done(None) };
        if !session.has_run_launch(scene.watch.launch) {
            return Progress::Waiting;
        }
        if !self.advance_survey(session, &scene, work) {
            return Progress::Working;
        }
        let Some(survey) = &self.survey else { return Progress::Done(None) };

        let is_by_mark =
            matches!(looks.colouring, Colouring::Block | Colouring::Thread | Colouring::Reads);
        if is_by_mark && self.marked.as_ref().is_none_or(|(known, _)| known != looks) {
            let (subjects, _) = subjects(survey, &self.grids, looks, &scene);
            let shown: Vec<_> =
                subjects.iter().map(|subject| (&subject.record.array, subject.window)).collect();
            let blank = Marks::new(looks.colouring, scene.watch, &shown);
            if self.marked.as_ref().is_none_or(|(_, earlier)| !earlier.is_like(&blank)) {
                self.marks = [None, None];
            }
            self.marked = Some((looks.clone(), blank));
        }

        let mut marks = None;
        if let Some((_, blank)) = self.marked.as_ref().filter(|_| is_by_mark) {
            let [now, at_end] = &mut self.marks;
            let start = || (session.before_watched_launch(), blank.clone());
            let now = session.follow(now, start);
            let at_end = at_end.get_or_insert_with(|| {
                let (runner, marks) = start();
                Replay::new(runner, marks, Instant::END_OF_LAUNCH)
            });
            let has_ended = at_end.advance(work) || session.is_beyond_run(at_end.machine());
            if !has_ended || !now.advance(work) {
                return Progress::Working;
            }
            marks = Some([now.observer(), at_end.observer()]);
        }
        Progress::Done(Some(Box::new(pictures::view(survey, &self.grids, looks, &scene, marks))))
    }
}

impl DataJob {
    /// Also those that only the survey has found.
    pub fn array(&self, name: &str) -> Option<&Array> {
        let records = self.survey.iter().flat_map(|survey| &survey.records);
        records.map(|record| &record.array).find(|array| array.name == name && !array.is_shared())
    }

    /// Tells whether it has ended.
    fn advance_survey(&mut self, session: &Session, scene: &Scene, work: u64) -> bool {
        let survey = self.survey.get_or_insert_with(|| {
            Survey::new(scene, self.surveying.insert(session.before_watched_launch().machine))
        });
        let Some(machine) = &mut self.surveying else { return true };
        machine.run(work, survey);
        if survey.has_ended || session.is_beyond_run(machine) {
            survey.finish(machine);
            let sizes = Sizes::of(scene);
            let infer = |record| shape::infer(record, &sizes, &survey.launch);
            self.grids = survey.records.iter().map(infer).collect();
            self.surveying = None;
        }
        false
    }
}
