//! The dialog for handing in an answer.

use warpscope_scenario::{Scenario, hand_in};
use yew::{Html, html};

use super::Learn;
use crate::action::Dispatch;
use crate::model::Model;
use crate::share::copyable::Copyable;
use crate::share::dialogs::refusal;
use crate::share::links;

pub fn hand_in(model: &Model, dispatch: &Dispatch) -> Html {
    let Some(open) = &model.lesson else { return Html::default() };
    let answer = Scenario::of_source(&hand_in::write(&open.progress.name, open.answer()));
    html! {
        <>
            <p>{"Give your instructor the link or the file. Both hold your name and your code, and nothing is uploaded."}</p>
            <label class="options">{"Your name"}
                <input type="text" maxlength="200" value={open.progress.name.clone()} oninput={dispatch.on_value(|name| Some(Learn::Name(name)))} />
            </label>
            {links::to_scenario(&answer, "").map_or_else(refusal, |text| html! { <Copyable name="Link" {text} /> })}
            <p><button onclick={dispatch.on(Learn::Download)}>{"Download the file"}</button></p>
        </>
    }
}
