//! What commands print: results, warnings, errors and progress.

use std::fmt::Display;
use std::io::Write;
use std::path::Path;

use indicatif::{ProgressBar, ProgressStyle};

/// Escapes control characters, so that a name inside a file cannot drive the terminal.
pub fn plain_text(text: impl Display) -> String {
    let is_control = |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.to_string().chars().map(|c| if is_control(c) { c.escape_default().to_string() } else { c.into() }).collect()
}

/// The user has been shown the message, so to a browser's console it is no error.
#[cfg(all(web, feature = "viewer"))]
fn report(label: &str, message: impl Display) {
    web_sys::console::warn_1(&format!("{label}: {}", plain_text(message)).into());
}

#[cfg(not(all(web, feature = "viewer")))]
fn report(label: &str, message: impl Display) {
    // With standard error closed there is nobody left to tell.
    writeln!(std::io::stderr(), "{label}: {}", plain_text(message)).ok();
}

pub fn warn(message: impl Display) {
    report("warning", message);
}

/// Reports the warnings of reading or writing one file.
pub fn warn_about(file: &Path, warnings: &[String]) {
    for warning in warnings {
        warn(format_args!("{}: {warning}", file.display()));
    }
}

pub fn error(error: &anyhow::Error) {
    report("error", format_args!("{error:#}"));
}

/// A bar that shows only on a terminal, and vanishes when dropped.
pub fn progress_bar(label: impl Display, length: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {percent:>3}% {eta:>4}").expect("the template is valid");
    ProgressBar::new(length).with_style(style).with_message(plain_text(label))
}

/// Writes a result to standard output. A reader that has stopped listening, such as `head`, is no failure.
pub fn print(text: impl Display) -> anyhow::Result<()> {
    match writeln!(std::io::stdout(), "{text}") {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => anyhow::bail!("standard output: {error}"),
        _ => Ok(()),
    }
}

/// Says what a command wrote to `output`: on standard output, unless the output itself may have gone there.
pub fn summarise(output: &Path, summary: impl Display) {
    let line = plain_text(format_args!("{}: {summary}", output.display()));
    // The output is written, so a closed pipe is no failure.
    if voxcast::is_stream(output) {
        writeln!(std::io::stderr(), "{line}")
    } else {
        writeln!(std::io::stdout(), "{line}")
    }
    .ok();
}

/// A count with commas between its thousands.
pub fn grouped(count: u64) -> String {
    indicatif::HumanCount(count).to_string()
}

/// A size in kB, MB or GB.
pub fn bytes(count: u64) -> String {
    indicatif::DecimalBytes(count).to_string()
}
