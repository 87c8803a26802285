//! The Lessons menu.

use yew::{Html, html};

use super::storage::KeptLesson;
use super::{Learn, course};
use crate::action::Dispatch;
use crate::document::menu::{file_chooser, menu_of_saved};
use crate::model::Model;

pub fn lessons(model: &Model, dispatch: &Dispatch) -> Html {
    let items = html! {
        <>
            for (index, ((folder, title), state)) in course().zip(&model.course).enumerate() {
                <button class="item" onclick={dispatch.on(Learn::Open(folder.into()))}>
                    <span class="done">{state.map(|is_done| if is_done { "✓ done" } else { "begun" })}</span>
                    {format!("{}. {title}", index + 1)}
                </button>
            }
            <hr />
            {for model.kept_lessons.iter().map(|lesson| kept_lesson(lesson, dispatch))}
            {file_chooser("Open a lesson…", ".md,.cu,.txt", dispatch)}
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
