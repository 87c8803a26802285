//! Loading a lesson, finding the learner's place in it, and closing it.

use warpscope_scenario::progress::LessonProgress;
use warpscope_scenario::{LessonVisit, Scenario};
use warpscope_sim::config::File;
use warpscope_workers::protocol::{Errand, LessonSource, LoadedLesson};

use super::authoring::{Authoring, unfinished_lesson};
use super::checking::ExerciseAttempt;
use super::course::{CourseEntry, LessonMark, course};
use super::storage::{self, ProgressRecord};
use crate::app::App;
use crate::browser;
use crate::lesson::{LessonOrigin, OpenLesson, starter};

const CANNOT_KEEP: &str = "This browser cannot keep the lesson, so open it again after a reload.";
const REPLACED: &str =
    "This is your answer from the embed. The one that you had here is kept under Other answers.";

/// What is to be done with the lesson that is loading.
#[derive(Default)]
pub struct WantedLesson {
    /// What the page's address is to call it.
    pub name: Option<String>,
    /// The browser is to keep the lesson's files, which a reload could get from nowhere else.
    pub keeps_files: bool,
    /// The progress and the program that a learner brings along from an embed.
    pub brought: Option<(LessonProgress, Scenario)>,
}

/// The folder of a lesson of the course, given by that or by its path in the site.
fn course_folder(name: &str) -> Option<&'static str> {
    let address = browser::web_address(name);
    let is_at =
        |folder: &str| address == browser::web_address(&format!("lessons/{folder}/lesson.md"));
    course().map(|entry| entry.folder).find(|folder| *folder == name || is_at(folder))
}

impl App {
    /// `name` is a lesson of the course, one that was opened as files, or the address of any other.
    pub fn open_named_lesson(&mut self, name: String, wanted: WantedLesson) {
        let name = course_folder(&name).map_or(name, String::from);
        let source = if storage::is_kept_name(&name) {
            let files = storage::kept_files(&name);
            files.map(LessonSource::Files).ok_or("it was opened from files, in another browser")
        } else {
            // The site has no Markdown files, which a site generator would turn into web pages.
            let path = course_folder(&name).map(|folder| format!("lessons/{folder}/lesson.txt"));
            let address = browser::web_address(path.as_ref().unwrap_or(&name));
            address.map(LessonSource::Address).ok_or("its address must start with http or https")
        };
        match source {
            Ok(source) => self.load_lesson(source, WantedLesson { name: Some(name), ..wanted }),
            Err(why) => self.refuse_lesson(why.into()),
        }
    }

    pub fn open_lesson_files(&mut self, files: Vec<File>, wanted: WantedLesson) {
        self.load_lesson(LessonSource::Files(files), wanted);
    }

    pub fn continue_lesson(&mut self, visit: LessonVisit, shown: Scenario) {
        let wanted =
            WantedLesson { brought: Some((visit.progress, shown)), ..WantedLesson::default() };
        match browser::lesson().filter(|_| visit.files.is_empty()) {
            Some(name) => self.open_named_lesson(name, wanted),
            None => {
                self.open_lesson_files(visit.files, WantedLesson { keeps_files: true, ..wanted })
            }
        }
    }

    fn load_lesson(&mut self, source: LessonSource, wanted: WantedLesson) {
        self.errand_number += 1;
        self.wanted_lesson = wanted;
        self.preview_timer = None;
        self.model.is_loading_lesson = true;
        if let Some(open) = &mut self.model.lesson {
            open.attempt.check = None;
        }
        self.send_errand(&Errand::OpenLesson(self.errand_number, source));
    }

    pub fn cancel_lesson(&mut self) {
        // Ending the worker ends its requests and its runs.
        self.errands = None;
        self.errand_number += 1;
        self.model.program.real.is_running = false;
        if self.model.scenario.files.is_empty() {
            browser::set_lesson(None);
        }
        self.go_on_without_lesson();
    }

    fn go_on_without_lesson(&mut self) {
        self.model.is_loading_lesson = false;
        match std::mem::take(&mut self.wanted_lesson).brought {
            Some((_, shown)) => self.visit(shown),
            None if self.model.scenario.files.is_empty() => self.open_own_scenario(),
            None => {}
        }
    }

    pub fn receive_lesson(&mut self, loaded: Result<LoadedLesson, String>) {
        let is_edited = self.model.lesson.as_ref().is_some_and(|open| open.authoring.is_some());
        if is_edited && !self.model.is_loading_lesson {
            return self.receive_preview(loaded);
        }

        match loaded {
            Ok(loaded) => self.open_loaded_lesson(loaded),
            Err(why) => self.refuse_lesson(why),
        }
    }

    /// Says why a lesson cannot be opened. One that was edited here opens all the same, in its
    /// editor, since its files are nowhere else.
    pub fn refuse_lesson(&mut self, why: String) {
        let name = self.wanted_lesson.name.clone().filter(|name| storage::is_edited_name(name));
        let Some(files) = name.as_deref().and_then(storage::kept_files) else {
            self.go_on_without_lesson();
            self.model.notice = Some(format!("The lesson cannot be opened: {why}."));
            return;
        };

        let published = Some(Err(why.clone()));
        self.open_loaded_lesson(LoadedLesson {
            lesson: unfinished_lesson(),
            files: files.clone(),
            published,
        });
        if let Some(open) = &mut self.model.lesson {
            open.authoring =
                Some(Authoring { files, name, error: Some(why), ..Authoring::default() });
            open.is_authoring = true;
        }
    }

    fn open_loaded_lesson(&mut self, LoadedLesson { lesson, files, published }: LoadedLesson) {
        let WantedLesson { mut name, keeps_files, brought } =
            std::mem::take(&mut self.wanted_lesson);
        self.model.is_loading_lesson = false;
        self.model.notice = None;

        let (identity, origin) = match published {
            Some(published) => {
                let markdown = &published.as_ref().unwrap_or(&files)[0].text;
                let identity = storage::name_by_content(markdown, starter(&lesson));
                (identity, LessonOrigin::Files(published))
            }
            None => {
                let name = name.clone().unwrap_or_default();
                let address =
                    browser::web_address(&name).filter(|_| course_folder(&name).is_none());
                (address.unwrap_or(name.clone()), LessonOrigin::Named(name))
            }
        };
        if keeps_files {
            if storage::keep(&identity, &lesson.title, &files) {
                name = Some(identity.clone());
            } else {
                self.model.notice = Some(CANNOT_KEEP.into());
            }
        }
        if name.is_some() {
            browser::set_lesson(name.as_deref());
        }

        let mut record = ProgressRecord::new(&identity, &lesson.title);
        let mut progress = record.open();
        if let Some((theirs, _)) = &brought
            && progress.merge(&LessonProgress::default(), theirs)
        {
            self.model.notice = Some(REPLACED.into());
        }

        let index = lesson.steps.iter().position(|step| step.key == progress.step).unwrap_or(0);
        let open = OpenLesson {
            lesson: lesson.into(),
            files,
            origin,
            namesake_answers: record.namesake_answers(),
            record,
            index,
            progress,
            attempt: ExerciseAttempt::default(),
            authoring: None,
            is_authoring: false,
            is_replaying: false,
        };
        self.enter(open, brought.map(|(_, shown)| shown));
    }

    /// Shows a lesson's current step, with the program as it was in an embed or before a reload.
    fn enter(&mut self, open: OpenLesson, brought: Option<Scenario>) {
        let is_in_exercise = open.is_in_exercise();
        let was_edited =
            self.drafts.as_ref().is_some_and(|drafts| drafts.was_edited_in(&open.step_id()));
        let index = open.index;
        self.model.lesson = Some(open);
        self.show_step(index);
        if is_in_exercise {
            return;
        }

        let edited = || self.drafts.as_mut().filter(|_| was_edited)?.reopen();
        if let Some(shown) = brought.or_else(edited) {
            let is_edited = shown.files != self.model.scenario.files;
            self.open(shown);
            self.model.playback.is_playing &= !self.model.is_concealed();
            if is_edited {
                self.save();
            }
        }
    }

    pub fn list_lessons(&mut self) {
        if self.model.embed.is_none() {
            let mark = |CourseEntry { folder, title }| {
                let progress = ProgressRecord::new(folder, title).stored()?;
                Some((folder, LessonMark::of(progress)))
            };
            self.model.lesson_marks = course().filter_map(mark).collect();
            self.model.kept_lessons = storage::list_kept();
        }
    }

    /// Leaves the lesson, or stops waiting for one.
    pub fn drop_lesson(&mut self) {
        self.errand_number += 1;
        self.helpers.clear();
        self.preview_timer = None;
        self.model.lesson = None;
        self.model.is_loading_lesson = false;
    }

    /// Leaves the lesson, and takes it, or a link, out of the page's address.
    pub fn close_lesson(&mut self) {
        self.drop_lesson();
        browser::set_lesson(None);
    }
}
