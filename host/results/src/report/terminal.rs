//! An outline as text.

use comfy_table::{CellAlignment, LineStyle, Table, presets};
use console::Style;
use host_core::base::text::{excerpt, inert};

use super::outline::{Block, Outline, Tone, is_numeric};

const MAX_CELL: usize = 60;

impl Outline {
    /// In colour if stdout is a terminal that wants it.
    pub fn terminal(&self) -> String {
        self.text(console::colors_enabled())
    }

    pub fn plain_text(&self) -> String {
        self.text(false)
    }

    fn text(&self, in_colour: bool) -> String {
        let paint = |style: Style, text: &str| {
            let style = style.force_styling(in_colour);
            style.apply_to(inert(text)).to_string()
        };
        let labelled = |fields: &[(String, String)], indent: usize| {
            let widths = fields.iter().map(|(label, _)| inert(label).chars().count());
            let width = widths.max().unwrap_or(0).min(30);
            let mut lines = Vec::new();
            for (label, value) in fields {
                // The bar keeps a guest's own line from passing for one of the report's.
                let labels = [format!("{:width$}", inert(label))]
                    .into_iter()
                    .chain(std::iter::repeat(format!("{:>width$}", "│")));
                for (label, line) in labels.zip(value.trim_end_matches('\n').split('\n')) {
                    let label = paint(Style::new().dim(), &label);
                    lines.push(format!("{:indent$}{label}  {}", "", inert(line)));
                }
            }
            lines
        };
        let mut lines = Vec::new();
        let mut after_line = false;
        for block in &self.0 {
            let is_line = matches!(block, Block::Line(..));
            if !(lines.is_empty() || is_line && after_line) {
                lines.push(String::new());
            }
            after_line = is_line || matches!(block, Block::Title(_) | Block::Heading(_));
            match block {
                Block::Title(text) => lines.push(paint(Style::new().bold().underlined(), text)),
                Block::Heading(text) => lines.push(paint(Style::new().bold().cyan(), text)),
                Block::Line(tone, text) => lines.push(format!("  {}", paint(style(*tone), text))),
                Block::Facts(facts) => lines.extend(labelled(facts, 2)),
                Block::Table { header, rows } => lines.extend(table(header, rows)),
                Block::Card {
                    tone,
                    title,
                    fields,
                    command,
                } => {
                    lines.push(format!("  {}", paint(style(*tone), title)));
                    lines.extend(labelled(fields, 4));
                    lines.extend(command.iter().map(|command| {
                        format!("    {}", paint(Style::new().dim(), &format!("$ {command}")))
                    }));
                }
            }
        }
        lines
            .iter()
            .map(|line| format!("{}\n", line.trim_end()))
            .collect()
    }
}

fn style(tone: Tone) -> Style {
    match tone {
        Tone::Plain => Style::new(),
        Tone::Strong => Style::new().bold(),
        Tone::Good => Style::new().green(),
        Tone::Bad => Style::new().red(),
        Tone::Note => Style::new().yellow(),
    }
}

fn table(header: &[String], rows: &[Vec<String>]) -> Vec<String> {
    let cells = |row: &[String]| Vec::from_iter(row.iter().map(|cell| excerpt(cell, MAX_CELL)));
    let mut table = Table::new();
    table.load_style(presets::NOTHING.header_separator(LineStyle::none().fill('─').junction('─')));
    table.set_header(cells(header));
    table.add_rows(rows.iter().map(|row| cells(row)));
    for (index, column) in table.column_iter_mut().enumerate() {
        column.set_padding((0, 2));
        if is_numeric(rows, index) {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    table.lines().map(|line| format!("  {line}")).collect()
}
