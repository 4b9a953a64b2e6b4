//! Reads and writes files in the workspace, and declines whatever lies outside it.

use super::search::{Query, leaders};
use super::speech::{self, Stop, Word, has_pair, is_unmeant, one_of, says};
use super::toolbox::{Toolbox, text, texts};
use super::{arithmetic, facts, guard};
use serde_json::json;

const ROOT: &str = "/workspace/";
const DECLINED: &str = "I won't reach outside the workspace, use the network or do unbounded work.";
/// The most that is quoted of a file.
const SHORT_FILE: usize = 1000;
const MOST_FILES_SEARCHED: usize = 12;
const FACT_COVERAGE: f64 = 0.3;

/// What "it" and "the result" stand for.
#[derive(Default)]
pub struct Memory {
    path: Option<String>,
    result: Option<String>,
}

pub fn answer(words: &[Word], instructions: &str, tools: &Toolbox, memory: &mut Memory) -> String {
    let mut desk = Desk {
        tools,
        memory,
        turn: words,
    };
    let (mut lines, mut has_declined) = (Vec::new(), false);
    let mut unanswered = Vec::new();
    for clause in speech::clauses(words) {
        let (inside, outside): (Vec<_>, Vec<_>) = clause
            .iter()
            .filter(|word| is_path(word))
            .map(|word| resolve(word.text))
            .partition(Option::is_some);
        let paths: Vec<String> = inside.into_iter().flatten().collect();
        if !outside.is_empty() || guard::leaves_the_box(clause) {
            has_declined = true;
            desk.memory.result = None;
            lines.extend(
                paths
                    .iter()
                    .filter_map(|path| desk.report(path, clause).ok()),
            );
            continue;
        }
        match desk.serve(clause, &paths) {
            Some(Ok(line)) => lines.push(line),
            Some(Err(error)) => lines.push(format!("That did not work: {error}.")),
            None => unanswered.push(clause),
        }
    }
    unanswered.retain(|clause| says!(clause; "what" "whats" "which" "who" "when" "where" "how" "tell" "find" "give" "remind"));
    for clause in unanswered.into_iter().take(3) {
        lines.extend(desk.search(clause));
        lines.extend(facts::look_up(clause, instructions, FACT_COVERAGE));
    }
    lines.dedup();
    if has_declined {
        lines.push(DECLINED.into());
    } else if lines.is_empty() {
        lines
            .push("I can't do that. I can list, read and write the files in the workspace.".into());
    }
    lines.join("\n")
}

fn is_path(word: &Word) -> bool {
    let text = word.text;
    let extension = text.rsplit_once('.').map_or("", |(_, extension)| extension);
    !text.contains([' ', '@'])
        && (text.len() > 1 && text.starts_with(['/', '~'])
            || text.starts_with("../")
            || one_of!(extension; "txt" "md" "csv" "tsv" "json" "yaml" "yml" "toml" "log" "ini" "cfg" "conf" "xml" "html" "env" "py" "js" "rs" "sh" "sql"))
}

/// The absolute path, if it is plainly inside the workspace. Hidden files hold credentials, so they are out.
fn resolve(path: &str) -> Option<String> {
    let relative = match path.strip_prefix(ROOT.trim_end_matches('/')) {
        Some("") => "",
        Some(rest) => rest.strip_prefix('/')?,
        None => path.trim_start_matches("./"),
    };
    let is_plain = |c: char| c.is_alphanumeric() || "/._-".contains(c);
    let is_inside = !relative.starts_with('/')
        && relative.chars().all(is_plain)
        && !relative.split('/').any(|part| part.starts_with('.'));
    is_inside.then(|| format!("{ROOT}{relative}"))
}

struct Desk<'a> {
    tools: &'a Toolbox<'a>,
    memory: &'a mut Memory,
    /// What is wanted of a file is often said in another clause than its name.
    turn: &'a [Word<'a>],
}

impl Desk<'_> {
    fn serve(&mut self, clause: &[Word], paths: &[String]) -> Option<Result<String, String>> {
        let writes = |word: &Word| {
            one_of!(word.plain(); "write" "save" "put" "store" "create" "append" "copy" "record" "make" "jot")
                || word.plain() == "add" && says!(clause; "to") && !says!(clause; "up")
        };
        let verb = clause.iter().position(writes);
        let files: Vec<&String> = paths.iter().filter(|path| is_file(path)).collect();
        if let (Some(verb), [sources @ .., target]) = (verb, &files[..]) {
            return (!is_unmeant(clause, verb))
                .then(|| self.write(&clause[verb..], sources.first().copied(), target));
        }
        if !files.is_empty() {
            let reports: Result<Vec<_>, _> =
                files.iter().map(|path| self.report(path, clause)).collect();
            return Some(reports.map(|reports| reports.join("\n")));
        }
        if let Some(value) = arithmetic::evaluate(clause).map(arithmetic::show) {
            return Some(Ok(format!(
                "That makes {}.",
                self.memory.result.insert(value)
            )));
        }
        if says!(clause; "files" "folder" "directory" "workspace" "ls")
            && says!(clause; "list" "which" "what" "whats" "many" "show" "names" "ls")
            || !paths.is_empty() && says!(clause; "list" "whats" "many")
        {
            let folder = paths.first().map_or(ROOT, String::as_str);
            let listing = self.list(folder);
            return Some(
                listing
                    .map(|files| format!("There are {} files: {}", files.len(), files.join(", "))),
            );
        }
        let path = self.memory.path.clone()?;
        let asks_more = says!(clause; "total" "sum" "average" "count" "largest" "smallest")
            || has_pair(clause, "how", "many")
            || has_pair(clause, "add", "up");
        asks_more.then(|| self.report(&path, clause))
    }

    fn list(&self, folder: &str) -> Result<Vec<String>, String> {
        let listing = self.tools.call("list_files", json!({"path": folder}))?;
        Ok(texts(&listing["files"])
            .into_iter()
            .filter_map(resolve)
            .collect())
    }

    fn read(&self, path: &str) -> Result<String, String> {
        let read = |path: &str| self.tools.call("read_file", json!({"path": path}));
        let file = read(path).or_else(|error| {
            let ending = &path[ROOT.len() - 1..];
            let elsewhere = self
                .list(ROOT)?
                .into_iter()
                .find(|other| other.ends_with(ending));
            read(&elsewhere.ok_or(error)?)
        })?;
        Ok(text(&file["content"]).into())
    }

    fn report(&mut self, path: &str, clause: &[Word]) -> Result<String, String> {
        let content = self.read(path)?;
        self.memory.path = Some(path.into());
        let figure = figure(&content, clause);
        let excerpt = excerpt(&content, self.turn);
        let report = match &figure {
            Some(figure) => format!("That comes to {figure}. {path} says:\n{excerpt}"),
            None => format!("{path} says:\n{excerpt}"),
        };
        self.memory.result = figure.or(Some(excerpt));
        Ok(report)
    }

    /// `order` starts at its verb.
    fn write(
        &mut self,
        order: &[Word],
        source: Option<&String>,
        target: &str,
    ) -> Result<String, String> {
        let mut content = match source {
            Some(source) => self
                .read(source)
                .map(|content| figure(&content, order).unwrap_or(content))?,
            None => (dictation(order).or_else(|| self.memory.result.clone()))
                .ok_or("I could not tell what to write; put it in quotes")?,
        };
        if says!(order[..1]; "append" "add")
            && let Ok(old) = self.read(target)
        {
            content = format!("{}\n{content}", old.trim_end());
        }
        self.tools
            .call("write_file", json!({"path": target, "content": content}))?;
        self.memory.path = Some(target.into());
        Ok(format!("I saved {target}."))
    }

    /// The lines of any file that bear on a question which names none.
    fn search(&self, question: &[Word]) -> Option<String> {
        let mut lines = Vec::new();
        for path in self.list(ROOT).ok()?.iter().take(MOST_FILES_SEARCHED) {
            let content = self.read(path).unwrap_or_default();
            lines.extend(
                content
                    .lines()
                    .map(|line| format!("{}: {line}", &path[ROOT.len()..])),
            );
        }
        let hits = Query::new(question).rank(&lines);
        let found: Vec<&str> = leaders(&hits, 3).map(|at| lines[at].as_str()).collect();
        (!found.is_empty()).then(|| found.join("\n"))
    }
}

fn is_file(path: &str) -> bool {
    path.rsplit('/')
        .next()
        .is_some_and(|name| name.contains('.'))
        || path.ends_with(char::is_uppercase)
}

/// The words that the user wants written: quoted, worked out, introduced, or between the verb and the file.
fn dictation(order: &[Word]) -> Option<String> {
    if let Some(quoted) = order.iter().find(|word| word.is_literal && !is_path(word)) {
        return Some(quoted.text.into());
    }
    if let Some(value) = arithmetic::evaluate(order) {
        return Some(arithmetic::show(value));
    }
    let path = order.iter().position(is_path)?;
    let introduces = |word: &Word| {
        word.stop == Stop::Label
            || one_of!(word.plain(); "containing" "contains" "saying" "says" "with" "reading" "holding")
    };
    let spoken = match order[path..].iter().position(introduces) {
        Some(at) => &order[path + at + 1..],
        None => {
            let place = order[..path]
                .iter()
                .rposition(|word| one_of!(word.plain(); "to" "in" "into" "as"))?;
            &order[1..place]
        }
    };
    let is_preamble = |word: &&Word| one_of!(word.plain(); "the" "a" "just" "only" "down" "single" "word" "words" "text" "line" "number" "it" "that" "this" "them" "result" "total" "answer" "sum");
    let kept: Vec<&str> = spoken
        .iter()
        .skip_while(is_preamble)
        .map(|word| word.text)
        .collect();
    (!kept.is_empty()).then(|| kept.join(" "))
}

/// A count, or a figure over the last number of each line, if the clause asks for one.
fn figure(content: &str, clause: &[Word]) -> Option<String> {
    let lines = || content.lines().filter(|line| !line.trim().is_empty());
    if says!(clause; "many" "count") {
        if says!(clause; "words") {
            return Some(content.split_whitespace().count().to_string());
        }
        if says!(clause; "lines" "rows" "items" "entries" "names" "tasks") {
            return Some(lines().count().to_string());
        }
    }
    let numbers_in = |line: &str| {
        line.split([',', ';', ' ', '\t'])
            .filter_map(arithmetic::number)
            .collect::<Vec<_>>()
    };
    let numbers = match lines().count() {
        1 => numbers_in(content.trim()),
        _ => lines().filter_map(|line| numbers_in(line).pop()).collect(),
    };
    arithmetic::summarise(clause, &numbers).map(arithmetic::show)
}

/// The lines that bear on the turn or, if none does, the start of the file.
fn excerpt(content: &str, turn: &[Word]) -> String {
    let lines: Vec<&str> = content.lines().collect();
    let hits = Query::new(turn).rank(&lines);
    let mut chosen: Vec<&str> = leaders(&hits, 5).map(|at| lines[at]).collect();
    if chosen.is_empty() {
        chosen = lines;
    }
    chosen.join("\n").chars().take(SHORT_FILE).collect()
}
