//! The launch form: how to launch a kernel, and the `main` that does so.

use serde::{Deserialize, Serialize};

/// Every field is an expression in C.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Form {
    pub kernels: Vec<String>,
    pub kernel: String,
    /// Each is `None` if the kernel has no use for it.
    pub template: Option<String>,
    pub shared_bytes: Option<String>,
    pub blocks: String,
    pub threads: String,
    pub arguments: Vec<Argument>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Argument {
    pub name: String,
    /// For an array, the type of an element.
    pub ty: String,
    pub length: Option<String>,
    /// For an array, that of element `i`. It is empty for what is no number, which is all zeros.
    pub value: String,
    /// The kernel may write it, so it is printed afterwards.
    pub is_result: bool,
}

impl Form {
    /// Takes over what someone has changed in an earlier form, where it still applies. A form that
    /// only names a kernel has nothing to take.
    pub fn with_edits(mut self, edited: &Self) -> Self {
        if edited.kernel != self.kernel || edited.kernels.is_empty() {
            return self;
        }
        (self.blocks, self.threads) = (edited.blocks.clone(), edited.threads.clone());
        self.template = self.template.map(|guess| edited.template.clone().unwrap_or(guess));
        self.shared_bytes =
            self.shared_bytes.map(|guess| edited.shared_bytes.clone().unwrap_or(guess));
        for argument in &mut self.arguments {
            let is_same = |old: &&Argument| {
                (&old.name, &old.ty, old.length.is_some())
                    == (&argument.name, &argument.ty, argument.length.is_some())
            };
            if let Some(old) = edited.arguments.iter().find(is_same) {
                (argument.length, argument.value) = (old.length.clone(), old.value.clone());
            }
        }
        self
    }

    /// The kernel's text with a `main` after it.
    pub fn complete(&self, text: &str) -> String {
        // An array's length or values may use a scalar.
        let (arrays, scalars): (Vec<_>, Vec<_>) =
            self.arguments.iter().partition(|it| it.length.is_some());
        let setup: String = scalars.iter().chain(&arrays).map(|it| it.setup()).collect();
        let results: String = arrays.iter().filter_map(|it| it.printing()).collect();
        let size =
            |size: &str| if size.contains(',') { format!("dim3({size})") } else { size.into() };
        let template = self.template.as_ref().map_or(String::new(), |it| format!("<{it}>"));
        let shape = [size(&self.blocks), size(&self.threads)].into_iter();
        let shape = shape.chain(self.shared_bytes.clone()).collect::<Vec<_>>().join(", ");
        let names: Vec<_> = self.arguments.iter().map(|argument| &*argument.name).collect();
        let launch = format!("{}{template}<<<{shape}>>>({});", self.kernel, names.join(", "));
        let body = format!("{setup}    {launch}\n    cudaDeviceSynchronize();\n{results}");
        format!("{}\n\nint main() {{\n{body}}}\n", text.trim_end())
    }
}

impl Argument {
    /// An array's length, as a factor.
    fn count(&self) -> Option<String> {
        let length = self.length.as_ref()?;
        let is_simple = length.chars().all(char::is_alphanumeric);
        Some(if is_simple { length.clone() } else { format!("({length})") })
    }

    /// The lines that declare it and give it its value.
    fn setup(&self) -> String {
        let Self { name, ty, value, .. } = self;
        let Some(count) = self.count() else {
            return format!("    {ty} {name} = {};\n", if value.is_empty() { "{}" } else { value });
        };
        let declaration = match ty.split_once('[') {
            None => format!("{ty} *{name};"),
            Some((element, rows)) => format!("{element} (*{name})[{rows};"),
        };
        let bytes = format!("{count} * sizeof *{name}");
        let filling = match &**value {
            "" => format!("memset({name}, 0, {bytes});"),
            _ => format!("for (int i = 0; i < {count}; i++) {name}[i] = {value};"),
        };
        format!("    {declaration}\n    cudaMallocManaged(&{name}, {bytes});\n    {filling}\n")
    }

    /// The lines that print the first elements, if it is an array of results that are numbers.
    fn printing(&self) -> Option<String> {
        let count = self.count().filter(|_| self.is_result && !self.value.is_empty())?;
        let print = format!("printf(\"{0}[%d] = %g\\n\", i, (double){0}[i]);", self.name);
        Some(format!("    for (int i = 0; i < {count} && i < 8; i++)\n        {print}\n"))
    }
}
