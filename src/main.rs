//! The `rastrum` command.

fn main() -> std::process::ExitCode {
    rastrum::cli::run(std::env::args_os()).into()
}
