//! `host new`: writes a project from a template.

use std::{
    fs::{self, File},
    io::Write,
    path::Path,
};

use anyhow::{Context, Result, ensure};
use host_core::{
    base::{output, text::list},
    domain::Kind,
};

use super::{
    Language,
    embedded::{self, SDK, TEMPLATES, WIT},
    name_of, run_command, shell_word,
};

/// What differs between the languages' projects.
struct Layout {
    title: &'static str,
    /// The handler's own file.
    source: &'static str,
    /// The SDK's file: where it is embedded, and where it goes.
    sdk: (&'static str, &'static str),
    /// Templates that keep their name, less any `.in`.
    extras: &'static [&'static str],
    dependencies: &'static str,
}

impl Layout {
    fn of(language: Language) -> Self {
        let node = |title, source| Self {
            title,
            source,
            sdk: ("js/handler-sdk.ts", "handler-sdk.ts"),
            extras: &["js/package.json.in", "js/tsconfig.json.in"],
            dependencies: "Add packages with `npm install`; they are bundled, as are data files that you read with `node:fs`.",
        };
        match language {
            Language::Python => Self {
                title: "Python",
                source: "handler.py",
                sdk: ("python/handler_sdk.py", "handler_sdk.py"),
                extras: &["python/requirements.txt"],
                dependencies: "List packages in `requirements.txt`; they are bundled, as are the files in this folder.",
            },
            Language::JavaScript => node("JavaScript", "handler.js"),
            Language::TypeScript => node("TypeScript", "handler.ts"),
            Language::Rust => Self {
                title: "Rust",
                source: "src/lib.rs",
                sdk: ("rust/sdk.rs", "src/sdk.rs"),
                extras: &["rust/Cargo.toml.in"],
                dependencies: "Add crates with `cargo add`, and data with `include_str!`.",
            },
            Language::C => Self {
                title: "C",
                source: "handler.c",
                sdk: ("c/handler_sdk.h", "handler_sdk.h"),
                extras: &[],
                dependencies: "Every `.c` file in this folder is compiled in.",
            },
            Language::Go => Self {
                title: "Go",
                source: "handler.go",
                sdk: ("go/handler_sdk.go", "handler_sdk.go"),
                extras: &["go/go.mod.in"],
                dependencies: "Add modules with `go get`, and data with `//go:embed`.",
            },
        }
    }
}

pub fn scaffold(folder: &Path, language: Language, kind: Kind) -> Result<()> {
    let name = name_of(&fs::canonicalize(folder).unwrap_or_else(|_| folder.into()));
    let layout = Layout::of(language);
    let run = run_command(Path::new(&format!("{name}.wasm")), &[kind]);
    let readme = embedded::text(&TEMPLATES, "README.md.in")
        .replace("{{name}}", &name)
        .replace("{{run}}", &run)
        .replace("{{kind}}", kind.name())
        .replace("{{language}}", layout.title)
        .replace("{{source}}", layout.source)
        .replace("{{sdk}}", layout.sdk.1)
        .replace("{{dependencies}}", layout.dependencies);
    let template = Path::new(language.name())
        .join(kind.name().replace('-', "_"))
        .with_extension(Path::new(layout.source).extension().unwrap_or_default());
    let source = embedded::text(&TEMPLATES, &template.to_string_lossy());
    let mut files = vec![
        (layout.source, source),
        (layout.sdk.1, embedded::text(&SDK, layout.sdk.0)),
        ("wit/handler.wit", WIT),
        ("README.md", &readme),
        (".gitignore", embedded::text(&TEMPLATES, "gitignore.in")),
    ];
    // What serves the same source to `host run --command`.
    let server = match language {
        Language::Python => Some("python/handler_command.py"),
        Language::JavaScript | Language::TypeScript => Some("js/handler-command.mjs"),
        _ => None,
    };
    files.extend(
        server.and_then(|path| Some((path.split_once('/')?.1, embedded::text(&SDK, path)))),
    );
    for extra in layout.extras {
        let (_, name) = extra
            .split_once('/')
            .expect("an extra is in a language's folder");
        let content = embedded::text(&TEMPLATES, extra);
        files.push((name.trim_end_matches(".in"), content));
    }
    write_new(folder, &files)?;
    output::tell(format!(
        "Wrote {}. Next:\n  host build {} --output {name}.wasm\n  {run}",
        folder.join(layout.source).display(),
        shell_word(folder),
    ));
    Ok(())
}

/// Writes nothing if any of the files exists.
fn write_new(folder: &Path, files: &[(&str, &str)]) -> Result<()> {
    let names = files.iter().map(|(name, _)| name);
    let taken: Vec<_> = names
        .filter(|name| folder.join(name).symlink_metadata().is_ok())
        .collect();
    ensure!(
        taken.is_empty(),
        "{} already holds {}, and `host new` never overwrites; choose another folder",
        folder.display(),
        list(taken)
    );
    for (name, content) in files {
        let path = folder.join(name);
        fs::create_dir_all(path.parent().unwrap_or(folder))
            .and_then(|()| File::create_new(&path)?.write_all(content.as_bytes()))
            .with_context(|| format!("cannot write {} (choose another folder)", path.display()))?;
    }
    Ok(())
}
