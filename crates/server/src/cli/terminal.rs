//! Text for a terminal.

use std::io::{self, Write};

/// A reader that stops early, as `head` does, is no failure.
fn write(mut out: impl Write, text: &str) -> io::Result<()> {
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome,
    }
}

pub fn print(text: &str) -> io::Result<()> {
    write(io::stdout(), text)
}

pub fn print_json(value: &impl serde::Serialize) -> io::Result<()> {
    print(&(serde_json::to_string(value)? + "\n"))
}

pub fn warn(warnings: impl IntoIterator<Item: std::fmt::Display>) -> io::Result<()> {
    write(
        io::stderr(),
        &warnings.into_iter().map(|warning| format!("warning: {warning}\n")).collect::<String>(),
    )
}

/// Users' text must not steer the terminal.
pub fn printable(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}

/// The first column to the left and the others to the right.
pub fn aligned(rows: &[Vec<String>]) -> String {
    let mut widths = vec![0; rows.iter().map(Vec::len).max().unwrap_or(0)];
    for (column, cell) in rows.iter().flat_map(|row| row.iter().enumerate()) {
        widths[column] = cell.chars().count().clamp(widths[column], 80);
    }
    let mut text = String::new();
    for row in rows {
        for (column, (cell, &width)) in row.iter().zip(&widths).enumerate() {
            text += &if column == 0 { format!("{cell:<width$}") } else { format!("  {cell:>width$}") };
        }
        text.push('\n');
    }
    text
}
