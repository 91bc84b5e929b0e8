//! The `paintwar` binary: one file for each subcommand, and what they share.

mod allocator;
mod commands {
    pub mod backup;
    pub mod check;
    pub mod health;
    pub mod load;
    pub mod replay;
    pub mod score;
    pub mod serve;
    pub mod simulate;
    pub mod tournament;
}
mod failure;
mod files;
mod page;
mod picture;
mod presets;
mod scenario;

use std::{
    io::{BufWriter, Write},
    process::ExitCode,
};

use clap::{CommandFactory, Parser, Subcommand};
use commands::{backup, check, health, load, replay, score, serve, simulate, tournament};
use failure::Failure;

/// A headless, authoritative territory game server.
#[derive(Parser)]
#[command(version, after_help = "Example:\n  paintwar serve --demo")]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Serve(serve::Arguments),
    Simulate(simulate::Arguments),
    Score(score::Arguments),
    Check(check::Arguments),
    #[command(subcommand)]
    Replay(replay::Command),
    Tournament(tournament::Arguments),
    Load(Box<load::Arguments>),
    Health(health::Arguments),
    Backup(backup::Arguments),
    /// Print a shell's completion script
    #[command(after_help = "Example:\n  source <(paintwar completions bash)")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

fn main() -> ExitCode {
    let out = &mut BufWriter::new(std::io::stdout());
    let outcome = match Arguments::parse().command {
        Command::Serve(arguments) => serve::run(arguments, out),
        Command::Simulate(arguments) => simulate::run(arguments, out),
        Command::Score(arguments) => score::run(arguments, out),
        Command::Check(arguments) => check::run(arguments, out),
        Command::Replay(command) => replay::run(command, out),
        Command::Tournament(arguments) => tournament::run(arguments, out),
        Command::Load(arguments) => load::run(*arguments, out),
        Command::Health(arguments) => health::run(arguments, out),
        Command::Backup(arguments) => backup::run(arguments, out),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "paintwar", &mut script);
            out.write_all(&script).map_err(Failure::from)
        }
    };
    let (status, message) = match outcome.and(out.flush().map_err(Failure::from)) {
        Ok(()) | Err(Failure::ReaderGone) => return ExitCode::SUCCESS,
        Err(Failure::Runtime(message)) => (1, message),
        Err(Failure::Input(message)) => (2, message),
    };
    eprintln!("error: {message}");
    ExitCode::from(status)
}

#[test]
fn every_help_has_an_example() {
    fn visit(command: &clap::Command) {
        assert!(command.get_after_help().is_some_and(|help| help.to_string().contains("paintwar ")), "{command}");
        command.get_subcommands().for_each(visit);
    }
    visit(&Arguments::command());
}
