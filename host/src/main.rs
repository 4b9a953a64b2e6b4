fn main() -> std::process::ExitCode {
    handler_host::cli::main()
}
