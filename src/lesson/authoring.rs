//! Editing a lesson in the page. The edits go to a copy, which the browser keeps.

use js_sys::Date;
use warpscope_scenario::lesson::{Lesson, LessonStep, MarkdownNode, is_figure};
use warpscope_scenario::progress::LessonProgress;
use warpscope_sim::config::File;
use warpscope_sim::explain::capitalized;
use warpscope_workers::protocol::{Errand, LessonSource, LoadedLesson};
use yew::{Html, html};

use super::checking::ExerciseAttempt;
use super::storage::{self, ProgressRecord};
use super::{LessonAction, LessonOrigin};
use crate::action::Dispatch;
use crate::app::App;
use crate::browser::{self, files};
use crate::model::Model;
use crate::widgets::{button, prose, select, styled_button};

const TYPING_PAUSE_MS: f64 = 300.0;
const CANNOT_KEEP: &str = "This browser cannot keep your lesson. Download it before you leave.";

/// Something that an author does in the lesson's editor.
#[derive(Clone)]
pub enum AuthorAction {
    Start,
    Stop,
    Choose(usize),
    Type(String),
    AddFile,
    /// The typing has paused.
    Preview,
    Download,
}

/// The files of a lesson as they are being edited.
#[derive(Default)]
pub struct Authoring {
    pub files: Vec<File>,
    /// The index of the file on show.
    pub file: usize,
    /// What the browser keeps the copy under, once there is one.
    pub name: Option<String>,
    /// Why the files are no lesson at the moment. The last one that was stays on show.
    pub error: Option<String>,
}

/// What stands for an edited lesson that was left with an error.
pub fn unfinished_lesson() -> Lesson {
    let text = vec![MarkdownNode::Text("Mend the error below, and the lesson shows here.".into())];
    let step =
        LessonStep { title: "This lesson has an error".into(), text, ..LessonStep::default() };
    Lesson {
        title: "Unfinished".into(),
        steps: vec![step],
        doubts: Vec::new(),
        warnings: Vec::new(),
    }
}

/// The step in which two versions of a lesson's Markdown first differ, if they do.
fn step_of_edit(before: &str, after: &str) -> Option<usize> {
    let same_lines = before.lines().zip(after.lines()).take_while(|(old, new)| old == new).count();
    let headings = after.lines().take(same_lines + 1).filter(|line| line.starts_with("## "));
    (before != after).then(|| headings.count().saturating_sub(1))
}

impl App {
    pub(super) fn author(&mut self, action: AuthorAction) {
        let Some(open) = &mut self.model.lesson else { return };
        let authoring = open.authoring.get_or_insert_with(|| Authoring {
            files: open.files.clone(),
            name: browser::lesson().filter(|name| storage::is_edited_name(name)),
            ..Authoring::default()
        });
        match action {
            AuthorAction::Start => open.is_authoring = true,
            AuthorAction::Stop => open.is_authoring = false,
            AuthorAction::Choose(file) => authoring.file = file,
            AuthorAction::Type(text) => {
                authoring.files[authoring.file].text = text;
                self.keep_edited_lesson();
                self.preview_timer =
                    self.after(TYPING_PAUSE_MS, LessonAction::Author(AuthorAction::Preview));
            }
            AuthorAction::AddFile => {
                let Some(name) = browser::prompt("The new file's name, such as task.cu") else {
                    return;
                };
                let known = authoring.files.iter().position(|file| file.name == name);
                authoring.file = known.unwrap_or(authoring.files.len());
                if known.is_none() {
                    authoring.files.push(File { name, text: String::new() });
                }
            }
            AuthorAction::Preview => {
                self.errand_number += 1;
                open.attempt.check = None;
                let source = LessonSource::Files(authoring.files.clone());
                self.send_errand(&Errand::OpenLesson(self.errand_number, source));
            }
            AuthorAction::Download => {
                for file in &authoring.files {
                    files::download_as_it_is(file);
                }
            }
        }
    }

    /// The first edit makes the copy, with a record of its own.
    fn keep_edited_lesson(&mut self) {
        let Some(open) = &mut self.model.lesson else { return };
        let Some(authoring) = &mut open.authoring else { return };
        let name = authoring.name.get_or_insert_with(|| {
            let name = storage::edited_name(Date::now() as u64);
            open.record = ProgressRecord::new(&name, &open.lesson.title);
            let LessonProgress { step, predictions, .. } = std::mem::take(&mut open.progress);
            open.progress = LessonProgress { step, predictions, ..LessonProgress::default() };
            name
        });
        if storage::keep(name, &format!("{} (edited)", open.lesson.title), &authoring.files) {
            browser::set_lesson(Some(name));
        } else {
            self.model.notice = Some(CANNOT_KEEP.into());
        }
    }

    pub fn receive_preview(&mut self, loaded: Result<LoadedLesson, String>) {
        let Some(open) = &mut self.model.lesson else { return };
        let Some(authoring) = &mut open.authoring else { return };
        authoring.error = loaded.as_ref().err().cloned();
        let Ok(LoadedLesson { lesson, files, published }) = loaded else { return };

        let edited_step = step_of_edit(&open.files[0].text, &files[0].text);
        let index = edited_step.unwrap_or(open.index).min(lesson.steps.len() - 1);
        open.index = index;
        open.lesson = lesson.into();
        open.files = files;
        open.origin = LessonOrigin::Files(published.unwrap_or(Ok(Vec::new())));
        open.attempt = ExerciseAttempt::default();
        self.keep_edited_lesson();
        self.show_step(index);
    }
}

/// The lesson's editor, which takes the place of the code while it is open.
pub fn editor(model: &Model, dispatch: &Dispatch) -> Option<Html> {
    let open = model.lesson.as_ref().filter(|open| open.is_authoring)?;
    let authoring = open.authoring.as_ref()?;
    let file = &authoring.files[authoring.file];

    let on = |action| dispatch.on(LessonAction::Author(action));
    let choice = |(index, file): (usize, &File)| {
        (file.name.clone(), LessonAction::Author(AuthorAction::Choose(index)))
    };
    let choices = authoring.files.iter().enumerate().map(choice).collect();

    let is_bitmap = is_figure(&file.name) && file.text.starts_with("data:");
    let value = if is_bitmap { "This file is a picture.".into() } else { file.text.clone() };
    let oninput = dispatch.on_value(|text| Some(LessonAction::Author(AuthorAction::Type(text))));

    let problems: Vec<_> = match &authoring.error {
        Some(error) => vec![error],
        None => open.lesson.doubts.iter().chain(&open.lesson.warnings).collect(),
    };
    // A problem that starts with a file's name keeps the case of that name.
    let sentence = |problem: &String| {
        if problem.contains(", line ") { problem.clone() } else { capitalized(problem) }
    };
    Some(html! {
        <section class="panel authoring" aria-label="Lesson editor">
            <div class="file-actions">
                {select("File of the lesson", choices, authoring.file, dispatch)}
                {button("Add a file", on(AuthorAction::AddFile))}
                {button("Download", on(AuthorAction::Download))}
                <span class="spacer" />
                {styled_button("primary", "Done", on(AuthorAction::Stop))}
            </div>
            <textarea
                key={file.name.clone()}
                aria-label="Text of the file"
                spellcheck="false"
                readonly={is_bitmap}
                {value}
                {oninput}
            />
            <div class="problems" role="status">
                for problem in problems {
                    <p>{prose(&sentence(problem))}</p>
                }
            </div>
        </section>
    })
}
