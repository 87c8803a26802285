//! One quiet line under the editor, when nvcc would refuse a program that runs here.

use warpscope_sim::explain::count;
use yew::{Html, html};

use super::code::diagnostic;
use crate::action::{Dispatch, DocumentAction};
use crate::model::Model;
use crate::widgets::button;

pub fn nvcc(model: &Model, dispatch: &Dispatch) -> Html {
    let warnings = &model.build.nvcc.warnings;
    if warnings.is_empty() || model.is_concealed() {
        return Html::default();
    }

    let fix = model.build.nvcc.fix_for(&model.first_file_with_main());
    let fixed = fix.and_then(|fix| fix.for_editor.as_deref()).filter(|_| !model.is_read_only());
    let summary = format!("{} to change for nvcc", count(warnings.len() as u64, "thing"));
    html! {
        <div class="nvcc">
            <details>
                <summary>{summary}</summary>
                <ul class="warnings">
                    {for warnings.iter().map(|warning| diagnostic(warning, dispatch))}
                </ul>
            </details>
            if let Some(text) = fixed {
                {button("Fix it", dispatch.on(DocumentAction::Rewrite(text.into())))}
            }
        </div>
    }
}
