//! Timing work on a file. Each run is a process of its own, so that the peak of memory is its alone.

use std::error::Error;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

const RUNS: usize = 5;
/// The first argument of such a process. The file and the settings follow.
pub const CHILD: &str = "--load";

pub fn arguments() -> Vec<String> {
    std::env::args().skip(1).filter(|argument| argument != "--bench").collect()
}

/// Prints the milliseconds that `work` took. Where the system tells them, those of all the process's threads together
/// and its peak of memory in MB follow.
pub fn measure<T>(work: impl FnOnce() -> Result<T, Box<dyn Error>>) -> Result<(), Box<dyn Error>> {
    let start = Instant::now();
    let _result = work()?;
    let milliseconds = start.elapsed().as_secs_f64() * 1e3;
    let [status, stat] =
        ["status", "stat"].map(|name| std::fs::read_to_string(format!("/proc/self/{name}")).unwrap_or_default());
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.trim_end_matches("kB").trim().parse().ok());
    // User and system time, in hundredths of a second.
    let ticks = stat.rsplit(") ").next().unwrap_or_default().split(' ').skip(11).take(2).flat_map(str::parse::<f64>);
    let busy = ticks.reduce(|user, system| user + system).unwrap_or(f64::NAN) * 10.0;
    println!("{milliseconds} {busy} {}", peak.unwrap_or(f64::NAN) * 1024.0 / 1e6);
    Ok(())
}

pub fn print_heading() {
    println!("{:<28} {:>9} {:>10} {:>9} {:>9}", "input", "file MB", "median ms", "CPU ms", "peak MB");
}

/// Prints the figures of the run with the median time.
pub fn report(name: &str, path: &Path, settings: &[&str]) -> Result<(), Box<dyn Error>> {
    let mut runs = Vec::new();
    for _ in 0..RUNS {
        let output = Command::new(std::env::current_exe()?).arg(CHILD).arg(path).args(settings).output()?;
        let figures = Vec::from_iter(String::from_utf8(output.stdout)?.split_whitespace().flat_map(str::parse));
        runs.push(<[f64; 3]>::try_from(figures).map_err(|_| String::from_utf8_lossy(&output.stderr))?);
    }
    runs.sort_by(|a, b| a[0].total_cmp(&b[0]));
    let ([time, busy, peak], size) = (runs[RUNS / 2], path.metadata()?.len() as f64 / 1e6);
    println!("{name:<28} {size:>9.2} {time:>10.0} {busy:>9.0} {peak:>9.0}");
    Ok(())
}
