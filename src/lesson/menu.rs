//! The Lessons menu.

use yew::{Html, html};

use super::LessonAction;
use super::course::{LessonMark, tracks};
use super::storage::KeptLesson;
use crate::action::Dispatch;
use crate::document::menu::{menu_of_saved, open_item};
use crate::model::Model;
use crate::widgets::{cross_button, menu_item};

pub fn lessons(model: &Model, dispatch: &Dispatch) -> Html {
    let open = |folder: &str| dispatch.on(LessonAction::Open(folder.into()));
    let items = html! {
        <>
            <button class="item" onclick={dispatch.on(LessonAction::ShowCourse)}>
                <b>{"The whole course, and an index by question…"}</b>
            </button>
            for (track, lessons) in tracks() {
                <h2>{track}</h2>
                for lesson in lessons {
                    <button class="item" onclick={open(lesson.folder)}>
                        <span class="done">{model.mark(lesson.folder).map(LessonMark::text)}</span>
                        {lesson.numbered_title()}
                    </button>
                }
            }
            <hr />
            {for model.kept_lessons.iter().map(|lesson| kept_lesson(lesson, dispatch))}
            {open_item("Open a lesson…", ".md,.cu,.txt,.svg,.png,.jpg,.jpeg", dispatch)}
        </>
    };
    menu_of_saved("Lessons", "course", items, dispatch)
}

fn kept_lesson(KeptLesson { name, title }: &KeptLesson, dispatch: &Dispatch) -> Html {
    let forget = dispatch.on(LessonAction::Forget(name.clone()));
    html! {
        <div class="kept">
            {menu_item(title, dispatch.on(LessonAction::Open(name.clone())))}
            {cross_button(format!("Remove {title}"), forget)}
        </div>
    }
}
