//! `warpscope link`.

use std::path::PathBuf;
use std::process::ExitCode;

use warpscope_scenario::lesson::{self, Lesson};
use warpscope_scenario::{Scenario, link};
use warpscope_sim::config::File;
use warpscope_sim::gpu::Preset;

use crate::{print, source};

/// The arguments of `warpscope link`.
#[derive(clap::Args)]
pub struct LinkCommand {
    /// A CUDA source or a lesson. The headers or programs that it names go into the link too
    file: PathBuf,
    /// Where Warpscope is hosted
    #[arg(long, value_name = "URL")]
    base: String,
    /// The GPU to simulate
    #[arg(long, default_value_t, value_parser = crate::gpu_names())]
    gpu: Preset,
    /// Links to the compact page for iframes
    #[arg(long)]
    embed: bool,
    /// Another folder to look for headers in
    #[arg(short = 'I', value_name = "DIR")]
    include: Vec<PathBuf>,
}

impl LinkCommand {
    pub fn execute(self) -> Result<ExitCode, String> {
        let extension = self.file.extension().unwrap_or_default();
        let is_markdown = extension.eq_ignore_ascii_case("md");
        let scenario = if is_markdown || self.file.is_dir() {
            Scenario { files: self.lesson()?, ..Scenario::default() }
        } else {
            self.program()?
        };
        let link = link::make(&scenario, &self.base, if self.embed { "embed" } else { "" });
        print(link.map_err(|error| error.to_string())? + "\n");
        Ok(ExitCode::SUCCESS)
    }

    fn lesson(&self) -> Result<Vec<File>, String> {
        let files = source::open_lesson(&self.file)?;
        let problems = lesson::problems(&Lesson::prepare(&files)?, &files)?;
        if !problems.is_empty() {
            return Err(problems.join("\nerror: "));
        }
        crate::lesson::published(&files)
    }

    fn program(&self) -> Result<Scenario, String> {
        let mut scenario = source::open(&self.file)?;
        scenario.config.preset = self.gpu;
        // A program with errors is worth a link too, so only its headers matter here.
        let (_, headers) =
            source::build(&scenario.files, &self.include, &scenario.config.settings());
        scenario.files.extend(headers);

        // Where the files are on this computer is nobody else's business.
        for file in &mut scenario.files {
            file.name = source::file_name(&file.name);
        }

        let files = &scenario.files;
        let has_twin =
            |file: &&File| files.iter().filter(|other| other.name == file.name).count() > 1;
        if let Some(twin) = files.iter().find(has_twin) {
            return Err(format!(
                "two files are called {}, and a link has no folders; rename one",
                twin.name
            ));
        }
        Ok(scenario)
    }
}
