//! The `wellkept` command.

fn main() {}
