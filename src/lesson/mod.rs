//! Lessons: opening one, moving through it, and its exercise.

pub mod authoring;
mod checking;
pub mod course;
pub mod course_page;
mod exercise;
pub mod hand_in;
pub mod menu;
mod opening;
pub mod panel;
mod state;
pub mod storage;
mod text;
mod update;

use warpscope_scenario::Scenario;

use self::authoring::AuthorAction;
pub use self::opening::WantedLesson;
pub use self::state::{LessonOrigin, OpenLesson, starter};

/// Something that a learner or an author does with a lesson.
#[derive(Clone)]
pub enum LessonAction {
    /// Opens a lesson of the course by its folder, a kept one by its name, or any by its address.
    Open(String),
    CancelOpening,
    /// Deletes the files of a lesson that was opened as files.
    Forget(String),
    Close,
    GoTo(usize),
    Predict(String),
    Hint,
    Check,
    Replay(Box<Scenario>),
    Restart,
    UseAnswer(String),
    Name(String),
    Download,
    ShowCourse,
    Author(AuthorAction),
    /// The helper with this number has loaded, or has failed.
    HelperReady(usize),
    HelperDied(usize),
}
