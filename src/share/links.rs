//! The addresses that lead to what is on screen.

use js_sys::encode_uri_component;
use warpscope_scenario::{LessonVisit, Scenario, link};
use warpscope_sim::config::File;

use crate::browser;
use crate::browser::embed::EmbedOptions;
use crate::lesson::LessonOrigin;
use crate::model::Model;

pub fn to_scenario(scenario: &Scenario, query: &str) -> Result<String, String> {
    link::make(scenario, &browser::address(), query).map_err(|error| error.to_string())
}

fn lesson_query(name: &str) -> String {
    format!("lesson={}", String::from(encode_uri_component(name)))
}

pub fn to_embed(model: &Model, options: &EmbedOptions) -> Result<String, String> {
    let query = options.query();
    match model.lesson.as_ref().filter(|_| options.has_lesson).map(|open| &open.origin) {
        Some(LessonOrigin::Named(name)) => {
            let address = browser::address();
            let page = address.split(['?', '#']).next().unwrap_or_default();
            Ok(format!("{page}?{query}&{}", lesson_query(name)))
        }
        Some(LessonOrigin::Files(published)) => {
            to_scenario(&Scenario { files: published.clone()?, ..Scenario::default() }, &query)
        }
        None if options.starts_here => to_scenario(&model.as_shown(), &query),
        None => {
            let from_start =
                Scenario { moment: None, cycle: None, steps_beyond: 0, ..model.as_shown() };
            to_scenario(&from_start, &query)
        }
    }
}

/// The link from an embed to the whole page. Browsers keep an embed's storage apart, so a lesson's
/// progress goes in the link.
pub fn to_whole_page(model: &Model) -> Result<String, String> {
    let mut scenario = Scenario { note: model.program.received_note.clone(), ..model.as_shown() };
    let Some(open) = &model.lesson else { return to_scenario(&scenario, "") };
    let (files, query): (Vec<File>, _) = match &open.origin {
        LessonOrigin::Named(name) => (Vec::new(), lesson_query(name)),
        LessonOrigin::Files(published) => (published.clone()?, String::new()),
    };
    scenario.lesson = Some(LessonVisit { files, progress: open.progress.clone() });
    to_scenario(&scenario, &query)
}
