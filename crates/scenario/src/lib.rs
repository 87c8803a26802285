//! A scenario is everything needed to show the same picture again. [`link`] puts one in a URL, and
//! [`stored`] is the versioned JSON inside links and drafts.

pub mod hand_in;
pub mod launch;
pub mod lesson;
pub mod link;
pub mod nvcc;
pub mod progress;
pub mod scale_down;
pub mod stored;

use serde::{Deserialize, Serialize};
use warpscope_lang::assist::LaunchForm;
use warpscope_sim::config::{Config, File};
use warpscope_sim::finding::WarpId;
use warpscope_watch::{Anchor, Looks};

use self::progress::LessonProgress;

/// A program, how to run it, and what to show of the run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Scenario {
    /// The first file has `main`, and may include the others. Or it is a lesson, and they are its
    /// programs.
    pub files: Vec<File>,
    /// The file in the editor.
    pub open_file: usize,
    /// The launch form of a kernel without `main`, once someone has changed it.
    pub form: Option<LaunchForm>,
    pub config: Config,
    /// A second run, shown beside the first.
    pub compare: Option<Config>,
    pub view: View,
    pub looks: Looks,
    pub watch: WarpId,
    pub lane: Option<u32>,
    /// The step to pause at. Without one, the run plays from the start.
    pub moment: Option<Anchor>,
    /// Compared runs may differ in length: the steps that the second goes on after `moment`.
    pub steps_beyond: u32,
    /// The moment, if the scrubber counts cycles.
    pub cycle: Option<u64>,
    pub note: String,
    pub lesson: Option<LessonVisit>,
}

/// The lesson that a scenario is shown in, as a learner takes it from an embed to the whole page.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LessonVisit {
    /// The lesson's files. There are none if the page's address names the lesson.
    pub files: Vec<File>,
    pub progress: LessonProgress,
}

/// The picture of a run that is on show.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::EnumString,
    strum::Display,
    strum::VariantArray,
)]
#[strum(serialize_all = "lowercase")]
pub enum View {
    #[default]
    Warp,
    Gpu,
    Memory,
    Profile,
    /// The visitor's own GPU. Opening it runs nothing there.
    Real,
    Data,
    Flow,
    /// Why the watched launch is as slow as it is.
    Speed,
    Timeline,
}

impl Scenario {
    pub fn of_source(text: &str) -> Self {
        Self { files: vec![File::main(text)], ..Self::default() }
    }
}

/// Why a link or a draft cannot be opened.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum OpenError {
    #[strum(serialize = "this link is cut off or damaged; ask for it again, or copy all of it")]
    Damaged,
    #[strum(
        serialize = "this link was made by a newer Warpscope; open it there, or update this one"
    )]
    Newer,
    #[strum(serialize = "a link can hold at most 2 MB of text, and this one is larger")]
    TooLarge,
}

/// Text with plain line ends and spaces. A non-breaking space looks like any other to its writer.
fn plain_prose(text: &str) -> String {
    warpscope_lang::source::plain(text).replace('\u{a0}', " ")
}
