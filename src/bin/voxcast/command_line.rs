//! The commands and their options, and running the one that is asked for.

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

#[cfg(feature = "viewer")]
use crate::viewer;
use crate::{commands, logging, signals, terminal, view_args};

/// Ray casts large, editable voxel worlds on the GPU. With no command it opens the viewer.
#[derive(Parser)]
#[command(name = "voxcast", version, args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    view: view_args::ViewArgs,
}

#[derive(Subcommand)]
enum Command {
    Render(Box<commands::render::Args>),
    Info(commands::info::Args),
    Bench(commands::bench::Args),
    Convert(commands::convert::Args),
    Generate(commands::generate::Args),
    Bake(commands::bake::Args),
    Catalog(commands::catalog::Args),
    /// Print a script that completes voxcast's options in a shell
    Completions {
        /// The shell to write it for
        shell: clap_complete::Shell,
    },
}

pub fn run() -> ExitCode {
    let cli = Cli::try_parse().unwrap_or_else(|error| misspelt_command().unwrap_or(error).exit());
    quiet_mesa();
    logging::start();
    if let Err(error) = signals::listen() {
        terminal::warn(format_args!("Ctrl-C may leave a temporary file behind: {error}"));
    }
    let result = match cli.command {
        #[cfg(feature = "viewer")]
        None => viewer::run(cli.view),
        #[cfg(not(feature = "viewer"))]
        None => cli.view.write_picture_instead("this build has no viewer"),
        Some(Command::Render(args)) => commands::render::run(*args),
        Some(Command::Info(args)) => commands::info::run(args),
        Some(Command::Bench(args)) => commands::bench::run(args),
        Some(Command::Convert(args)) => commands::convert::run(args),
        Some(Command::Generate(args)) => commands::generate::run(args),
        Some(Command::Bake(args)) => commands::bake::run(args),
        Some(Command::Catalog(args)) => commands::catalog::run(args),
        Some(Command::Completions { shell }) => print_completions(shell),
    };
    result.inspect_err(terminal::error).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

/// A misspelt command passes for the viewer's file, and clap then blames the word after it.
fn misspelt_command() -> Option<clap::Error> {
    std::env::args_os().nth(1).filter(|first| !std::path::Path::new(first).exists())?;
    let error = Command::augment_subcommands(clap::Command::new("voxcast")).try_get_matches().err()?;
    error.get(clap::error::ContextKind::SuggestedSubcommand).is_some().then_some(error)
}

/// With no desktop, Mesa's layer for choosing among GPUs prints "error: XDG_RUNTIME_DIR is invalid" on a good run.
#[expect(unsafe_code)]
fn quiet_mesa() {
    if cfg!(target_os = "linux") && std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        // SAFETY: no other thread has started.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
}

fn print_completions(shell: clap_complete::Shell) -> anyhow::Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "voxcast", &mut script);
    terminal::print(String::from_utf8_lossy(&script))
}
