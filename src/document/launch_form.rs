//! The launch form, under a kernel that has no `main`.

use warpscope_lang::assist::Form;
use yew::{Html, html};

use crate::action::{Dispatch, Document};
use crate::model::Model;
use crate::widgets::{select, text_field};

type Setter = Box<dyn Fn(&mut Form, String)>;

pub fn launch_form(model: &Model, dispatch: &Dispatch) -> Html {
    let (Some(form), Some(file)) = (
        &model.program.form,
        model.scenario.files.first().filter(|_| model.scenario.open_file == 0),
    ) else {
        return Html::default();
    };
    let field = |name: String, value: &str, set: Setter| {
        let form = form.clone();
        text_field(name, value, dispatch, move |text| {
            let mut form = form.clone();
            set(&mut form, text);
            Document::Launch(form)
        })
    };
    let kernel = |name: &String| {
        (name.clone(), Document::Launch(Form { kernel: name.clone(), ..Form::default() }))
    };
    let chosen = form.kernels.iter().position(|name| *name == form.kernel).unwrap_or(0);
    html! {
        <fieldset class="launch" disabled={model.is_read_only()}>
            <legend>{"There is no "}<code>{"main()"}</code>{", so this form launches "}
                if form.kernels.len() > 1 && !model.is_read_only() { {select("Kernel", form.kernels.iter().map(kernel).collect(), chosen, dispatch)} } else { <code>{&form.kernel}</code> }
            </legend>
            <label>{"blocks"}{field("Blocks".into(), &form.blocks, Box::new(|form, text| form.blocks = text))}</label>
            <label>{"threads"}{field("Threads".into(), &form.threads, Box::new(|form, text| form.threads = text))}</label>
            if let Some(bytes) = &form.shared_bytes {
                <label>{"shared bytes"}{field("Shared bytes".into(), bytes, Box::new(|form, text| form.shared_bytes = Some(text)))}</label>
            }
            if let Some(template) = &form.template {
                <label>{"template"}{field("Template arguments".into(), template, Box::new(|form, text| form.template = Some(text)))}</label>
            }
            for (index, argument) in form.arguments.iter().enumerate() {
                <span>
                    <code>{&argument.name}</code>
                    if let Some(length) = &argument.length {
                        {"["}{field(format!("Length of {}", argument.name), length, Box::new(move |form, text| form.arguments[index].length = Some(text)))}{"]"}
                    }
                    {" ="}{field(format!("Value of {}", argument.name), &argument.value, Box::new(move |form, text| form.arguments[index].value = text))}
                </span>
            }
            if form.arguments.iter().any(|it| it.length.is_some()) {
                <small>{"Arrays are name[length] = the value of element "}<code>{"i"}</code>{"."}</small>
            }
            if !model.is_read_only() {
                <button onclick={dispatch.on(Document::Rewrite(form.complete(&file.text).into()))}>
                    {"Write it as main()"}
                </button>
            }
        </fieldset>
    }
}
