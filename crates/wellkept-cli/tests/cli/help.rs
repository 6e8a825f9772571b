//! `wellkept --help`. That it lists every command is checked in `released`.

use crate::support::Sandbox;

#[test]
fn help_opens_with_the_six_everyday_commands_however_it_is_asked_for() {
    let sandbox = Sandbox::without_model();
    for arguments in [&["--help"][..], &["-h"], &["help"], &[]] {
        // Clap takes a variable for an argument, and then only says that the command is missing.
        let output = sandbox.command(arguments).env_clear().output().unwrap();
        let help = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        let (heading, rows) = help.split("\n\n").nth(2).unwrap().split_once('\n').unwrap();
        let names: Vec<_> = rows.lines().filter_map(|row| row.split_whitespace().next()).collect();
        assert_eq!(heading, "Everyday commands:", "{help}");
        assert_eq!(names, ["connect", "remember", "recall", "list", "forget", "review"]);
        assert_eq!(help.matches("\n  recall ").count(), 1, "{help}");
    }
}
