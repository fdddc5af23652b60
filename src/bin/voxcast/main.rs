//! The `voxcast` command.

mod commands;
mod terminal;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Ray casts large, editable voxel worlds on the GPU.
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Convert(commands::convert::Args),
    Generate(commands::generate::Args),
    Bake(commands::bake::Args),
    Catalog(commands::catalog::Args),
}

fn main() -> ExitCode {
    let result = match Cli::parse().command {
        Command::Convert(args) => commands::convert::run(args),
        Command::Generate(args) => commands::generate::run(args),
        Command::Bake(args) => commands::bake::run(args),
        Command::Catalog(args) => commands::catalog::run(args),
    };
    result.inspect_err(terminal::error).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
