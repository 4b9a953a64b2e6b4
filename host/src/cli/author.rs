//! `host new` and `host build`.

use std::path::PathBuf;

use anyhow::Result;
use host_author::{Language, PythonOptions};
use host_core::domain::Kind;

#[derive(clap::Subcommand, Debug)]
pub enum AuthorCommand {
    /// Start a handler: write a small project that works as it is, or add a few files to yours
    New {
        /// The project's folder. No file in it is ever overwritten
        dir: PathBuf,
        /// The handler's language [default: that of the project in DIR, or else python]
        #[arg(long)]
        lang: Option<Language>,
        /// What the handler does
        #[arg(long, default_value_t = Kind::Detector)]
        kind: Kind,
    },
    /// Compile a handler to a WebAssembly component, or convert a Hugging Face classifier to ONNX
    ///
    /// Building runs the project's code, and its dependencies' code, outside the sandbox.
    /// Build only what you trust. Converting a model runs none of its folder's code.
    Build {
        /// A project's folder, its main source file, a core WebAssembly module, or a model's folder
        #[arg(value_name = "DIR_OR_FILE", default_value = ".")]
        source: PathBuf,
        /// The component to write [default: the source's name, with .wasm], or a new folder for a model
        #[arg(long, short, value_name = "FILE")]
        output: Option<PathBuf>,
        /// Bundle this file or folder, which the build would leave out; repeat for more
        #[arg(long, value_name = "PATH")]
        include: Vec<PathBuf>,
        /// The Python class to use as the handler, such as an elizaOS TrustHandler
        #[arg(long, value_name = "NAME")]
        class: Option<String>,
        /// A folder of Python wheels built for WASI, to use in place of compiling those packages
        #[arg(long, value_name = "DIR")]
        wheels: Option<PathBuf>,
    },
}

impl AuthorCommand {
    pub fn run(self) -> Result<()> {
        match self {
            Self::New { dir, lang, kind } => host_author::scaffold(&dir, lang, kind),
            Self::Build {
                source,
                output,
                include,
                class,
                wheels,
            } => {
                let (class, wheels) = (class.as_deref(), wheels.as_deref());
                host_author::build(&source, output, &include, PythonOptions { class, wheels })
            }
        }
    }
}
