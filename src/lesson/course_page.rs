//! The course page: the tracks with the learner's progress, and an index by question.

use web_sys::HtmlInputElement;
use yew::{
    Callback, Html, InputEvent, MouseEvent, Properties, TargetCast, component, html, use_state,
};

use super::LessonAction;
use super::course::{CourseEntry, LessonMark, entry, questions, tracks};
use crate::action::Dispatch;
use crate::model::Model;

pub fn course_page(model: &Model, dispatch: &Dispatch) -> Html {
    html! {
        <div class="course-page">
            <QuestionIndex dispatch={dispatch.clone()} />
            <div class="tracks">
                for (title, lessons) in tracks() {
                    {track(title, &lessons, model, dispatch)}
                }
            </div>
        </div>
    }
}

fn track(title: &'static str, lessons: &[CourseEntry], model: &Model, dispatch: &Dispatch) -> Html {
    let is_done = |lesson: &&CourseEntry| {
        model.mark(lesson.folder).is_some_and(|mark| *mark != LessonMark::Begun)
    };
    let done = lessons.iter().filter(is_done).count();
    html! {
        <section aria-label={title}>
            <h3>{title}<span class="hint">{format!("{done} of {}", lessons.len())}</span></h3>
            <progress aria-label="Done" value={done.to_string()} max={lessons.len().to_string()} />
            <ul>
                for lesson in lessons {
                    <li>
                        {link(lesson.folder, lesson.numbered_title().into(), Some(dispatch))}
                        <span class="done">{model.mark(lesson.folder).map(LessonMark::text)}</span>
                    </li>
                }
            </ul>
        </section>
    }
}

/// A link to a lesson of the course. Without `dispatch`, as in an embed, it opens another tab.
pub fn link(folder: &str, label: Html, dispatch: Option<&Dispatch>) -> Html {
    let address = format!("?lesson={folder}");
    let Some(dispatch) = dispatch.cloned() else {
        return html! { <a href={address} target="_blank" rel="noopener">{label}</a> };
    };
    let folder = folder.to_string();
    let open_here = Callback::from(move |click: MouseEvent| {
        if !(click.ctrl_key() || click.meta_key() || click.shift_key()) {
            click.prevent_default();
            dispatch.send(LessonAction::Open(folder.clone()));
        }
    });
    html! { <a href={address} onclick={open_here}>{label}</a> }
}

/// "Lesson: TITLE", unless that is open already, or an embed may not link out.
pub fn further_reading(folder: &str, model: &Model, dispatch: &Dispatch) -> Html {
    let is_open = model.lesson.as_ref().is_some_and(|open| open.is_named(folder));
    let may_link = model.embed.as_ref().is_none_or(|embed| embed.links_out);
    let Some(lesson) = entry(folder).filter(|_| may_link && !is_open) else {
        return Html::default();
    };
    let label = format!("Lesson: {}", lesson.title);
    link(folder, label.into(), model.embed.is_none().then_some(dispatch))
}

#[derive(PartialEq, Properties)]
struct QuestionIndexProps {
    dispatch: Dispatch,
}

/// A search among the questions that the lessons answer.
#[component]
fn QuestionIndex(props: &QuestionIndexProps) -> Html {
    let query = use_state(String::new);
    let setter = query.setter();
    let search = move |event: InputEvent| {
        setter.set(event.target_unchecked_into::<HtmlInputElement>().value());
    };

    let found = best_matches(&query);
    let list = html! {
        <ul class="questions">
            for (question, lesson) in &found {
                <li>
                    {link(lesson.folder, (*question).into(), Some(&props.dispatch))}
                    <span class="hint">{lesson.numbered_title()}</span>
                </li>
            }
        </ul>
    };
    html! {
        <section aria-label="Index by question">
            <input
                type="search"
                aria-label="Search the questions"
                placeholder="What do you want to know? Try “syncthreads after an if”"
                oninput={search}
            />
            if query.trim().is_empty() {
                <details>
                    <summary>{format!("All {} questions", found.len())}</summary>
                    {list}
                </details>
            } else if found.is_empty() {
                <p class="hint" role="status">{"No question has those words."}</p>
            } else {
                {list}
            }
        </section>
    }
}

/// The questions that have the most of a query's words. A rare word counts for more than "the".
fn best_matches(query: &str) -> Vec<(&'static str, CourseEntry)> {
    /// Lets "coalescing" find "coalesced", and "synchronize" find "synchronise".
    const STEM_LETTERS: usize = 6;

    let all: Vec<_> = questions().collect();
    let texts: Vec<_> = all
        .iter()
        .map(|(question, lesson)| words_of(&format!("{question} {}", lesson.title)))
        .collect();

    let mut scores = vec![0.0; all.len()];
    let wanted = words_of(query);
    for word in &wanted {
        let stem = word.get(..STEM_LETTERS).unwrap_or(word);
        let has_word = |text: &Vec<String>| text.iter().any(|known| known.starts_with(stem));
        let weight = 1.0 / texts.iter().filter(|text| has_word(text)).count() as f32;
        for (score, text) in scores.iter_mut().zip(&texts) {
            if has_word(text) {
                *score += weight;
            }
        }
    }

    let best = scores.iter().copied().fold(0.0, f32::max);
    let is_good = |score: f32| wanted.is_empty() || score > best / 2.0;
    let good = all.into_iter().zip(scores).filter(|(_, score)| is_good(*score));
    let (top, others): (Vec<_>, Vec<_>) = good.partition(|(_, score)| *score == best);
    top.into_iter().chain(others).map(|(question, _)| question).collect()
}

fn words_of(text: &str) -> Vec<String> {
    let words = text.split(|letter: char| !letter.is_ascii_alphanumeric());
    words.filter(|word| !word.is_empty()).map(str::to_ascii_lowercase).collect()
}
