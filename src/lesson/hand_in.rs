//! The dialog for handing in the answers to a lesson.

use warpscope_scenario::{Scenario, hand_in};
use warpscope_sim::config::File;
use yew::{Html, html};

use super::{LessonAction, OpenLesson};
use crate::action::Dispatch;
use crate::model::Model;
use crate::share::copyable::copyable_link;
use crate::share::links;
use crate::widgets::button;

impl OpenLesson {
    /// A file for each exercise, under the learner's name.
    fn answers_to_hand_in(&self) -> Vec<File> {
        let name = &self.progress.name;
        let steps: Vec<_> = self.exercise_steps().collect();
        if let [only] = steps[..] {
            return vec![File::main(&hand_in::write(name, self.answer_at(only)))];
        }
        let file = |(number, &step): (usize, &usize)| {
            let title = &self.lesson.steps[step].title;
            let text = hand_in::write_one_of_several(name, title, self.answer_at(step));
            File { name: format!("answer-{number}.cu"), text }
        };
        (1..).zip(&steps).map(file).collect()
    }

    pub(super) fn file_to_hand_in(&self) -> File {
        let text = self.answers_to_hand_in().into_iter().map(|file| file.text).collect();
        File { name: hand_in::file_name(&self.progress.name), text }
    }
}

pub fn hand_in(model: &Model, dispatch: &Dispatch) -> Html {
    let Some(open) = &model.lesson else { return Html::default() };
    let answers = Scenario { files: open.answers_to_hand_in(), ..Scenario::default() };
    let code = match answers.files.len() {
        1 => "your code".into(),
        several => format!("your answers to all {several} exercises"),
    };
    let advice =
        format!("Give your instructor the link or the file. Both hold your name and {code}, ");
    html! {
        <>
            <label class="options">
                {"Your name"}
                <input
                    type="text"
                    maxlength="200"
                    autocomplete="name"
                    autofocus=true
                    value={open.progress.name.clone()}
                    oninput={dispatch.on_value(|name| Some(LessonAction::Name(name)))}
                />
            </label>
            if open.progress.name.trim().is_empty() {
                <p>{"Type your name, so that your instructor knows whose answer this is."}</p>
            } else {
                <p>{advice}{"and nothing is uploaded."}</p>
                {copyable_link(links::to_scenario(&answers, ""))}
                <p>
                    {button("Download the file", dispatch.on(LessonAction::Download))}
                    {" "}<code>{hand_in::file_name(&open.progress.name)}</code>
                </p>
            }
        </>
    }
}
