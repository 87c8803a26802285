//! The launch form, under a kernel that has no `main`.

use warpscope_lang::assist::LaunchForm;
use yew::{Html, html};

use crate::action::{Dispatch, DocumentAction};
use crate::model::Model;
use crate::widgets::{button, select, text_field};

/// Puts what was typed in a field into its part of the form.
type FieldSetter = Box<dyn Fn(&mut LaunchForm, String)>;

pub fn launch_form(model: &Model, dispatch: &Dispatch) -> Html {
    let Some(form) = &model.program.form else { return Html::default() };
    let Some(file) = model.file().filter(|_| model.scenario.open_file == 0) else {
        return Html::default();
    };

    let has_arrays = form.arguments.iter().any(|argument| argument.length.is_some());
    let write_main = || dispatch.on(DocumentAction::Rewrite(form.complete(&file.text).into()));
    html! {
        <fieldset class="launch" disabled={model.is_read_only()}>
            <legend>
                {"There is no "}<code>{"main()"}</code>{", so this form launches "}
                if form.kernels.len() > 1 && !model.is_read_only() {
                    {kernel_list(form, dispatch)}
                } else {
                    <code>{&form.kernel}</code>
                }
            </legend>
            {shape_fields(form, dispatch)}
            for index in 0..form.arguments.len() {
                {argument_fields(form, index, dispatch)}
            }
            if has_arrays {
                <small>
                    {"Arrays are name[length] = the value of element "}<code>{"i"}</code>{"."}
                </small>
            }
            if !model.is_read_only() {
                {button("Write it as main()", write_main())}
            }
        </fieldset>
    }
}

fn kernel_list(form: &LaunchForm, dispatch: &Dispatch) -> Html {
    let option = |name: &String| {
        (
            name.clone(),
            DocumentAction::Launch(LaunchForm { kernel: name.clone(), ..LaunchForm::default() }),
        )
    };
    let chosen = form.kernels.iter().position(|name| *name == form.kernel).unwrap_or(0);
    select("Kernel", form.kernels.iter().map(option).collect(), chosen, dispatch)
}

/// The fields for what stands between a launch's angle brackets.
fn shape_fields(form: &LaunchForm, dispatch: &Dispatch) -> Html {
    let labelled = |label: &str, name: &str, value: &str, set: FieldSetter| {
        html! { <label>{label}{field(form, name.into(), value, set, dispatch)}</label> }
    };
    let set_blocks: FieldSetter = Box::new(|form, text| form.blocks = text);
    let set_threads: FieldSetter = Box::new(|form, text| form.threads = text);
    let set_shared_bytes: FieldSetter = Box::new(|form, text| form.shared_bytes = Some(text));
    let set_template: FieldSetter = Box::new(|form, text| form.template = Some(text));
    html! {
        <>
            {labelled("blocks", "Blocks", &form.blocks, set_blocks)}
            {labelled("threads", "Threads", &form.threads, set_threads)}
            if let Some(bytes) = &form.shared_bytes {
                {labelled("shared bytes", "Shared bytes", bytes, set_shared_bytes)}
            }
            if let Some(template) = &form.template {
                {labelled("template", "Template arguments", template, set_template)}
            }
        </>
    }
}

fn argument_fields(form: &LaunchForm, index: usize, dispatch: &Dispatch) -> Html {
    let argument = &form.arguments[index];
    let name = &argument.name;
    let set_length: FieldSetter =
        Box::new(move |form, text| form.arguments[index].length = Some(text));
    let set_value: FieldSetter = Box::new(move |form, text| form.arguments[index].value = text);
    html! {
        <span>
            <code>{name}</code>
            if let Some(length) = &argument.length {
                {"["}{field(form, format!("Length of {name}"), length, set_length, dispatch)}{"]"}
            }
            {" ="}{field(form, format!("Value of {name}"), &argument.value, set_value, dispatch)}
        </span>
    }
}

fn field(
    form: &LaunchForm,
    name: String,
    value: &str,
    set: FieldSetter,
    dispatch: &Dispatch,
) -> Html {
    let form = form.clone();
    let onchange = dispatch.on_value(move |text| {
        let mut form = form.clone();
        set(&mut form, text);
        Some(DocumentAction::Launch(form))
    });
    text_field(name, value, onchange)
}
