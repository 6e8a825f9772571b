//! The list of commands in `wellkept --help`, under headings. Clap itself has only one.

use clap::Command;

use crate::commands::GROUPS;

/// The most columns that help takes.
pub const WIDTH: usize = 100;

/// `program` with its commands listed in [`GROUPS`].
pub fn grouped(program: Command) -> Command {
    let names = GROUPS.iter().flat_map(|(_, names)| *names);
    let width = names.map(|name| name.len()).max().unwrap_or_default();
    let style = program.get_styles().get_header();
    let mut groups = String::new();
    for (heading, names) in GROUPS {
        let row = |name: &&str| {
            let about = program.find_subcommand(name)?.get_about()?;
            Some(Command::new(format!("{name:width$}")).about(about.clone()))
        };
        let rows = Command::new("group")
            .subcommands(names.iter().filter_map(row))
            .disable_help_subcommand(true)
            .max_term_width(WIDTH)
            .help_template("{subcommands}")
            .render_help();
        groups += &format!("{style}{heading}:{style:#}\n{}\n", rows.ansi());
    }
    program
        .mut_subcommands(|command| command.hide(true))
        .override_usage("wellkept [OPTIONS] <COMMAND>")
        .help_template(format!(
            "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{groups}{{all-args}}{{after-help}}"
        ))
}
