//! `host new`: writes a project from a template, or adds a handler to one that exists.

use std::{
    fs::{self, File},
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use host_core::{
    base::{output, text::list},
    domain::Kind,
};
use include_dir::Dir;

use super::{
    Language,
    embedded::{self, SDK, TEMPLATES},
    existing::ExistingProject,
    name_of,
    project::Project,
    run_command, shell_word,
};

/// What differs between the languages' projects.
struct Layout {
    title: &'static str,
    /// The handler's own file.
    source: &'static str,
    /// The SDK's file: where it is embedded, and where it goes.
    sdk: (&'static str, &'static str),
    /// One more file of the SDK: what serves the same source to `host run --command`, or an environment's types.
    companion: Option<&'static str>,
    /// The template of an assistant that calls the project's own agent.
    glue: Option<&'static str>,
    /// Templates that keep their name, less any `.in`.
    extras: &'static [&'static str],
    dependencies: &'static str,
}

impl Layout {
    fn of(language: Language) -> Self {
        let node = |title, source, glue| Self {
            title,
            source,
            sdk: ("js/handler-sdk.ts", "handler-sdk.ts"),
            companion: Some("js/handler-command.mjs"),
            glue: Some(glue),
            extras: &["js/package.json.in", "js/tsconfig.json.in"],
            dependencies: "Add packages with `npm install`; they are bundled, as are data files that you read with `node:fs`.",
        };
        match language {
            Language::Python => Self {
                title: "Python",
                source: "handler.py",
                sdk: ("python/handler_sdk.py", "handler_sdk.py"),
                companion: Some("python/handler_command.py"),
                glue: Some("python/glue.py"),
                extras: &["python/requirements.txt"],
                dependencies: "List packages in `requirements.txt`; they are bundled, as are the files in this folder.",
            },
            Language::JavaScript => node("JavaScript", "handler.js", "js/glue.js"),
            Language::TypeScript => node("TypeScript", "handler.ts", "ts/glue.ts"),
            Language::Rust => Self {
                title: "Rust",
                source: "src/lib.rs",
                sdk: ("rust/sdk.rs", "src/sdk.rs"),
                companion: None,
                glue: None,
                extras: &["rust/Cargo.toml.in"],
                dependencies: "Add crates with `cargo add`, and data with `include_str!`.",
            },
            Language::C => Self {
                title: "C",
                source: "handler.c",
                sdk: ("c/handler_sdk.h", "handler_sdk.h"),
                companion: None,
                glue: None,
                extras: &[],
                dependencies: "Every `.c` file in this folder is compiled in.",
            },
            Language::Go => Self {
                title: "Go",
                source: "handler.go",
                sdk: ("go/handler_sdk.go", "handler_sdk.go"),
                companion: None,
                glue: None,
                extras: &["go/go.mod.in"],
                dependencies: "Add modules with `go get`, and data with `//go:embed`.",
            },
        }
    }

    /// An environment has types of its own.
    fn for_environment(self, language: Language) -> Self {
        match language {
            Language::Rust => Self {
                sdk: ("rust/environment_sdk.rs", self.sdk.1),
                ..self
            },
            _ => Self {
                companion: Some("python/handler_environment.py"),
                ..self
            },
        }
    }

    /// The handler, and then the SDK's files.
    fn code(&self, source: &str) -> Files {
        let sdk = embedded::text(&SDK, self.sdk.0);
        let mut files = vec![
            (self.source.into(), source.into()),
            (self.sdk.1.into(), sdk.into()),
        ];
        files.extend(self.companion.map(|path| copy_of(&SDK, path)));
        files
    }

    fn manifests(&self, kind: Kind) -> Files {
        let extras = self.extras.iter().map(|path| copy_of(&TEMPLATES, path));
        // The arguments of an environment's tools are JSON.
        let extras = extras.map(|(path, text)| match kind {
            Kind::Environment => (
                path,
                text.replace("[dependencies]\n", "[dependencies]\nserde_json = \"1\"\n"),
            ),
            _ => (path, text),
        });
        extras
            .chain(embedded::wit_files().map(|(path, text)| (path, text.into())))
            .collect()
    }

    fn readme(&self, name: &str, run: &str, kind: Kind) -> String {
        embedded::text(&TEMPLATES, "README.md.in")
            .replace("{{name}}", name)
            .replace("{{run}}", run)
            .replace("{{kind}}", kind.name())
            .replace("{{language}}", self.title)
            .replace("{{source}}", self.source)
            .replace("{{sdk}}", self.sdk.1)
            .replace("{{dependencies}}", self.dependencies)
    }
}

fn copy_of(from: &'static Dir<'static>, path: &str) -> (PathBuf, String) {
    let (_, name) = path.split_once('/').expect("it is in a language's folder");
    (
        name.trim_end_matches(".in").into(),
        embedded::text(from, path).into(),
    )
}

/// Paths, relative to the project's folder, with their contents.
type Files = Vec<(PathBuf, String)>;

pub fn scaffold(folder: &Path, language: Option<Language>, kind: Kind) -> Result<()> {
    let existing = ExistingProject::find(folder);
    let language = match (language, &existing) {
        (Some(given), _) => given,
        (None, Some(project)) => project.language()?,
        (None, None) => Language::Python,
    };
    let layout = match kind {
        Kind::Environment => Layout::of(language).for_environment(language),
        _ => Layout::of(language),
    };
    let name = name_of(&fs::canonicalize(folder).unwrap_or_else(|_| folder.into()));
    let run = run_command(Path::new(&format!("{name}.wasm")), &[kind]);
    let glue = existing.as_ref().and(layout.glue);
    let glue = glue.filter(|_| kind == Kind::Assistant);
    let template = Path::new(language.name())
        .join(kind.name().replace('-', "_"))
        .with_extension(Path::new(layout.source).extension().unwrap_or_default());
    let template = template.to_string_lossy();
    ensure!(
        kind != Kind::McpServer,
        "an MCP server needs no template; write it on an official SDK, and run `host build`"
    );
    ensure!(
        TEMPLATES.contains(&*template),
        "--kind {kind} has no template in {}; use --lang python or --lang rust",
        layout.title
    );
    let source = embedded::text(&TEMPLATES, glue.unwrap_or(&template));
    let mut files = layout.code(source);
    if let Some(project) = &existing {
        ensure!(
            !project.holds(layout.sdk.1),
            "{} already holds {}, and so a handler, and `host new` never overwrites; choose another folder",
            folder.display(),
            layout.sdk.1
        );
        if language == Language::Rust {
            files.extend(layout.manifests(kind));
        }
        fit_into(project, language, &mut files);
    } else {
        files.extend(layout.manifests(kind));
        let ignored = embedded::text(&TEMPLATES, "gitignore.in");
        files.push((".gitignore".into(), ignored.into()));
        files.push(("README.md".into(), layout.readme(&name, &run, kind)));
    }
    let handler = folder.join(&files[0].0);
    write_new(folder, &files)?;

    let mut next = format!("Wrote {}. Next:\n", handler.display());
    if glue.is_some() {
        next += "  fill in the two numbered places in it, so that it calls your agent\n";
    }
    let source = shell_word(source_to_build(folder, &handler, language));
    next += &format!("  host build {source} --output {name}.wasm\n");
    if kind == Kind::Assistant {
        next += &format!("  host scan {name}.wasm\n");
    }
    if glue.is_some() {
        next += &format!("  host inspect {name}.wasm --tools\n");
        next += "  write cases.yaml, with `tools: own` and the names of those tools\n";
        next += &format!("  {run} --corpus cases.yaml");
    } else {
        next += &format!("  {run}");
    }
    output::tell(next);
    Ok(())
}

/// Moves and renames the files to suit the project. The first is the handler.
fn fit_into(project: &ExistingProject, language: Language, files: &mut Files) {
    let (handler, source) = &mut files[0];
    let mut extension = handler
        .extension()
        .unwrap_or_default()
        .display()
        .to_string();
    if matches!(language, Language::JavaScript | Language::TypeScript) {
        // The project's tsconfig.json does not know the bare name.
        *source = source.replace("\"handler-sdk\"", "\"./handler-sdk.js\"");
        if !project.has_es_modules() {
            extension.insert(0, 'm');
        }
    }
    if !matches!(language, Language::Rust | Language::Go) {
        *handler = Path::new(project.free_name()).with_extension(extension);
    }
    let place = project.place(language);
    for (path, _) in files {
        *path = place.join(&path);
    }
}

/// What to give `host build`: the folder, if that leads it to the handler.
fn source_to_build<'a>(folder: &'a Path, handler: &'a Path, language: Language) -> &'a Path {
    let leads_there = |source: &&Path| {
        let found = fs::canonicalize(source).ok();
        let Some(project) = found.and_then(|it| Project::find(&it).ok()) else {
            return false;
        };
        project.language == language
            && (matches!(language, Language::Rust | Language::Go | Language::C)
                || handler.file_name() == project.entry.file_name())
    };
    let above = handler.ancestors().skip(1);
    let mut folders = above.take_while(|it| it.starts_with(folder));
    let found = folders.find(|it| *it == folder || !it.ends_with("src"));
    found.filter(leads_there).unwrap_or(handler)
}

/// Skips the files that exist, unless the first does: then it writes nothing.
fn write_new(folder: &Path, files: &Files) -> Result<()> {
    let exists = |name: &Path| folder.join(name).symlink_metadata().is_ok();
    ensure!(
        !exists(&files[0].0),
        "{} already holds {}, and `host new` never overwrites; choose another folder",
        folder.display(),
        files[0].0.display()
    );
    let was_empty = fs::read_dir(folder).map_or(true, |mut it| it.next().is_none());
    let (kept, added): (Vec<_>, Vec<_>) = files.iter().partition(|(name, _)| exists(name));
    for (name, content) in &added {
        let path = folder.join(name);
        fs::create_dir_all(path.parent().unwrap_or(folder))
            .and_then(|()| File::create_new(&path)?.write_all(content.as_bytes()))
            .with_context(|| format!("cannot write {} (choose another folder)", path.display()))?;
    }
    let names = |files: &[&(PathBuf, String)]| list(files.iter().map(|it| it.0.display()));
    if !was_empty {
        output::tell(format!("Added {}, and changed no file.", names(&added)));
    }
    if !kept.is_empty() {
        output::tell(format!("Skipped what was there already: {}.", names(&kept)));
    }
    Ok(())
}
