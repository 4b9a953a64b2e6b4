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
    /// Compile a handler or an MCP server to a WebAssembly component, or convert a Hugging Face classifier to ONNX
    ///
    /// Building a project runs its code, and its dependencies' code, outside the sandbox, so build only
    /// one that you trust. Building a package by name does not, and nor does converting a model.
    Build {
        /// A project's folder, its main source file, a core WebAssembly module, a model's folder, an
        /// MCP server as pypi:NAME[==VERSION] or npm:NAME[@VERSION], or `agentdojo`
        #[arg(value_name = "SOURCE", default_value = ".")]
        source: PathBuf,
        /// The component to write, or a new folder for a model [default: the source's name, with
        /// .wasm]
        #[arg(long, short, value_name = "FILE")]
        output: Option<PathBuf>,
        /// Bundle this file or folder, which the build would leave out; repeat for more
        #[arg(long, value_name = "PATH")]
        include: Vec<PathBuf>,
        /// The Python class to use as the handler, such as an elizaOS TrustHandler
        #[arg(long, value_name = "NAME")]
        class: Option<String>,
        /// A folder of Python wheels built for WASI, which then need no compiling
        #[arg(long, value_name = "DIR")]
        wheels: Option<PathBuf>,
        /// Build this Python package from its source, which runs its code outside the sandbox; repeat for more
        #[arg(long, value_name = "PACKAGE")]
        compile: Vec<String>,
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
                compile,
            } => {
                let python = PythonOptions {
                    class: class.as_deref(),
                    wheels: wheels.as_deref(),
                    compile: &compile,
                    lists_every_package: false,
                };
                host_author::build(&source, output, &include, python)
            }
        }
    }
}
