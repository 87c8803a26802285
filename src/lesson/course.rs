//! The course: its tracks, the learner's marks in them, and which lesson explains what.

use warpscope_scenario::progress::LessonProgress;
use warpscope_sim::finding::FindingKind;

/// Each line is `# TRACK`, or a lesson's folder and title.
const COURSE: &str = include_str!("../../static/lessons/course.txt");
/// Each line is a folder, and a question that its lesson answers.
const QUESTIONS: &str = include_str!("../../static/lessons/questions.txt");

/// A lesson as the course lists it.
#[derive(Clone, Copy)]
pub struct CourseEntry {
    pub folder: &'static str,
    pub title: &'static str,
}

impl CourseEntry {
    fn of_line(line: &'static str) -> Option<Self> {
        let (folder, title) = line.split_once(' ').filter(|(folder, _)| *folder != "#")?;
        Some(Self { folder, title })
    }

    /// Challenges come in no order, and have no number.
    pub fn numbered_title(self) -> String {
        match self.folder.split('-').next().and_then(|number| number.parse::<u32>().ok()) {
            Some(number) => format!("{number}. {}", self.title),
            None => self.title.into(),
        }
    }
}

pub fn course() -> impl Iterator<Item = CourseEntry> {
    COURSE.lines().filter_map(CourseEntry::of_line)
}

/// Each track's title and lessons.
pub fn tracks() -> impl Iterator<Item = (&'static str, Vec<CourseEntry>)> {
    COURSE.split("# ").filter_map(|track| {
        let (title, lessons) = track.split_once('\n')?;
        Some((title, lessons.lines().filter_map(CourseEntry::of_line).collect()))
    })
}

pub fn entry(folder: &str) -> Option<CourseEntry> {
    course().find(|entry| entry.folder == folder)
}

pub fn questions() -> impl Iterator<Item = (&'static str, CourseEntry)> {
    QUESTIONS.lines().filter_map(|line| {
        let (folder, question) = line.split_once(' ')?;
        Some((question, entry(folder)?))
    })
}

/// How far the learner is in a lesson that they have opened.
#[derive(Clone, PartialEq)]
pub enum LessonMark {
    Begun,
    Done,
    Ranked(String),
}

impl LessonMark {
    pub fn of(progress: LessonProgress) -> Self {
        match progress.ranks.into_values().next() {
            Some((_, rank)) => Self::Ranked(rank),
            None if progress.is_done => Self::Done,
            None => Self::Begun,
        }
    }

    pub fn text(&self) -> String {
        match self {
            Self::Begun => "begun".into(),
            Self::Done => "✓ done".into(),
            Self::Ranked(rank) => format!("✓ {rank}"),
        }
    }
}

/// The folder of the lesson that explains a kind of finding.
pub fn lesson_on(kind: FindingKind) -> &'static str {
    match kind {
        FindingKind::Race | FindingKind::SameValueRace => "08-races",
        FindingKind::BarrierDivergence | FindingKind::BarrierAfterExit => "07-barrier-in-a-branch",
        FindingKind::Deadlock => "09-blocks-cannot-wait",
        FindingKind::WarpMask => "14-lockstep",
        FindingKind::OutOfBounds | FindingKind::LostOutput | FindingKind::BadFormat => "01-threads",
        FindingKind::Uninitialized => "06-barriers",
        FindingKind::BadPointer
        | FindingKind::InvalidCall
        | FindingKind::Assert
        | FindingKind::MissingFile => "17-host-and-device",
        FindingKind::Misaligned => "13-coalescing",
        FindingKind::InvalidLaunch => "19-block-size",
        FindingKind::PastRow => "18-two-dimensions",
        FindingKind::DivisionByZero => "28-floating-point",
        FindingKind::Limit => "02-grid-stride",
    }
}
