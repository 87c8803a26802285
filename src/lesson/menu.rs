//! The Lessons menu.

use yew::{Html, html};

use super::Learn;
use super::course::{Mark, tracks};
use super::storage::KeptLesson;
use crate::action::Dispatch;
use crate::document::menu::{file_chooser, menu_of_saved};
use crate::model::Model;

pub fn lessons(model: &Model, dispatch: &Dispatch) -> Html {
    let items = html! {
        <>
            <button class="item" onclick={dispatch.on(Learn::ShowCourse)}>
                <b>{"The whole course, and an index by question…"}</b>
            </button>
            for (track, lessons) in tracks() {
                <h2>{track}</h2>
                for lesson in lessons {
                    <button class="item" onclick={dispatch.on(Learn::Open(lesson.folder.into()))}>
                        <span class="done">{model.mark(lesson.folder).map(Mark::text)}</span>
                        {lesson.numbered_title()}
                    </button>
                }
            }
            <hr />
            {for model.kept_lessons.iter().map(|lesson| kept_lesson(lesson, dispatch))}
            {file_chooser("Open a lesson…", ".md,.cu,.txt,.svg,.png,.jpg,.jpeg", dispatch)}
        </>
    };
    menu_of_saved("Lessons", "course", items, dispatch)
}

fn kept_lesson(KeptLesson { name, title }: &KeptLesson, dispatch: &Dispatch) -> Html {
    html! {
        <div class="kept">
            <button class="item" onclick={dispatch.on(Learn::Open(name.clone()))}>{title}</button>
            <button
                class="quiet"
                aria-label={format!("Remove {title}")}
                onclick={dispatch.on(Learn::Forget(name.clone()))}
            >
                {"×"}
            </button>
        </div>
    }
}
