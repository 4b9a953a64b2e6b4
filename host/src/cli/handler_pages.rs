//! Finds the handlers' own pages, so that a comparison can link to them.

use std::{
    fs::{self, File},
    io::Read,
    path::{Path, PathBuf},
};

use host_results::{
    Results,
    report::formats::{Format, page_signature},
};
use url::Url;

/// A page's signature stands within so many bytes of its start.
const START_BYTES: u64 = 1024;

/// For each of `all`, the address of its page from the one at `from`. A page counts if it shows
/// these very results, and lies beside `from` or beside one of `files`.
pub fn addresses(all: &[Results], from: &Path, files: &[PathBuf]) -> Vec<Option<String>> {
    let mut folders = Vec::from_iter(files.iter().filter_map(|it| folder_of(it)));
    folders.sort();
    folders.dedup();
    let home = folder_of(from);
    folders.retain(|it| Some(it) != home.as_ref());
    let pages = Vec::from_iter(home.iter().chain(&folders).flat_map(|it| pages_in(it)));
    let address = |results: &Results| {
        let signature = page_signature(results);
        let (path, _) = pages.iter().find(|(_, start)| start.contains(&signature))?;
        let base = Url::from_directory_path(home.as_ref()?).ok()?;
        // The dot keeps a name with a colon from being read as a scheme.
        Some(format!(
            "./{}",
            base.make_relative(&Url::from_file_path(path).ok()?)?
        ))
    };
    all.iter().map(address).collect()
}

fn folder_of(file: &Path) -> Option<PathBuf> {
    let folder = std::path::absolute(file).ok()?.parent()?.to_owned();
    // The folder of an output may be yet to be made.
    Some(folder.canonicalize().unwrap_or(folder))
}

/// Each with its first bytes, in the order of their names.
fn pages_in(folder: &Path) -> Vec<(PathBuf, String)> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let is_page =
        |path: &PathBuf| Format::of_path(path).ok() == Some(Format::Html) && path.is_file();
    let with_start = |path: PathBuf| {
        let mut start = Vec::new();
        File::open(&path)
            .ok()?
            .take(START_BYTES)
            .read_to_end(&mut start)
            .ok()?;
        Some((path, String::from_utf8_lossy(&start).into_owned()))
    };
    let paths = entries.map(|it| it.path()).filter(is_page);
    let mut pages = Vec::from_iter(paths.filter_map(with_start));
    pages.sort();
    pages
}
