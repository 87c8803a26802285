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

use self::marks::CellMarker;
use self::shape::SizeCandidates;
use self::subject::subjects;
use self::survey::LaunchSurvey;
use self::view::{CellLayout, DataView};
use super::{JobProgress, SlicedJob};
use crate::Session;
use crate::arrays::NamedArray;
use crate::frame::Scene;
use crate::looks::{Colouring, Looks};
use crate::session::{LaunchInstant, Replay};

/// Answers what the Data view draws.
#[derive(Default)]
pub struct DataJob {
    /// The machine that the survey observes, which is dropped once that has ended.
    surveying: Option<Machine>,
    survey: Option<LaunchSurvey>,
    /// The inferred shape of each array.
    grids: Vec<CellLayout>,
    /// The marks of the moment on show and of the launch's end, and what they take note of.
    marks: [Option<Replay<CellMarker>>; 2],
    marked: Option<(Looks, CellMarker)>,
}

impl SlicedJob for DataJob {
    type JobQuestion = Looks;
    type JobAnswer = Box<DataView>;

    fn advance(
        &mut self,
        looks: &Looks,
        session: &Session,
        work: u64,
    ) -> JobProgress<Option<Box<DataView>>> {
        let Some(scene) = session.scene() else { return JobProgress::Done(None) };
        if !session.has_run_launch(scene.watch.launch) {
            return JobProgress::Waiting;
        }
        if !self.advance_survey(session, &scene, work) {
            return JobProgress::Working;
        }
        let Some(survey) = &self.survey else { return JobProgress::Done(None) };

        let is_by_mark =
            matches!(looks.colouring, Colouring::Block | Colouring::Thread | Colouring::Reads);
        if is_by_mark && self.marked.as_ref().is_none_or(|(known, _)| known != looks) {
            let (subjects, _) = subjects(survey, &self.grids, looks, &scene);
            let shown: Vec<_> =
                subjects.iter().map(|subject| (&subject.record.array, subject.window)).collect();
            let blank = CellMarker::new(looks.colouring, scene.watch, &shown);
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
                Replay::new(runner, marks, LaunchInstant::END_OF_LAUNCH)
            });
            let has_ended = at_end.advance(work) || session.is_beyond_run(at_end.machine());
            if !has_ended || !now.advance(work) {
                return JobProgress::Working;
            }
            marks = Some([now.observer(), at_end.observer()]);
        }
        JobProgress::Done(Some(Box::new(pictures::view(survey, &self.grids, looks, &scene, marks))))
    }
}

impl DataJob {
    /// Finds a global array by name, even one that only the survey has found.
    pub fn array(&self, name: &str) -> Option<&NamedArray> {
        let records = self.survey.iter().flat_map(|survey| &survey.records);
        records.map(|record| &record.array).find(|array| array.name == name && !array.is_shared())
    }

    /// Runs the survey on, and tells whether it had already ended.
    fn advance_survey(&mut self, session: &Session, scene: &Scene, work: u64) -> bool {
        let survey = self.survey.get_or_insert_with(|| {
            LaunchSurvey::new(scene, self.surveying.insert(session.before_watched_launch().machine))
        });
        let Some(machine) = &mut self.surveying else { return true };
        machine.run(work, survey);
        if survey.has_ended || session.is_beyond_run(machine) {
            survey.finish(machine);
            let sizes = SizeCandidates::of(scene);
            let infer = |record| shape::infer(record, &sizes, &survey.launch);
            self.grids = survey.records.iter().map(infer).collect();
            self.surveying = None;
        }
        false
    }
}
