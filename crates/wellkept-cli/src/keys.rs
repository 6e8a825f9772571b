//! Where the master key and the vault are: in a variable, in a file, or with a command.

use std::process::{Command, Stdio};

use wellkept::{EngineBuilder, Error, MasterKey, Result, text};

use crate::{
    config::Config,
    context::{expand_tilde, variable},
};

const LARGEST_KEY_BYTES: usize = 16 << 10;

/// `builder` with the keys and the vault. The variables come before `config.toml`.
pub fn give(mut builder: EngineBuilder, config: &Config) -> Result<EngineBuilder> {
    for key in [master(config)?, new_key()?].into_iter().flatten() {
        builder = builder.key(key);
    }
    Ok(match variable("WELLKEPT_VAULT").or(config.vault.clone()) {
        Some(url) if url.contains("://") => builder.vault_database(url),
        Some(folder) => builder.vault(expand_tilde(&folder)),
        None => builder,
    })
}

/// The key that is about to take the master key's place, or has just done so.
pub fn new_key() -> Result<Option<MasterKey>> {
    variable("WELLKEPT_NEW_KEY").map(|text| parse("WELLKEPT_NEW_KEY", &text)).transpose()
}

fn master(config: &Config) -> Result<Option<MasterKey>> {
    let file = variable("WELLKEPT_KEY_FILE").or(config.key_file.clone());
    let (source, text) = match (variable("WELLKEPT_KEY"), file, &config.key_command[..]) {
        (Some(text), ..) => ("WELLKEPT_KEY".into(), text),
        (_, Some(file), _) => {
            let text = text::read_file(&expand_tilde(&file), LARGEST_KEY_BYTES);
            (file, text.map_err(|error| Error::unavailable(format!("the key's file: {error}")))?)
        }
        (_, _, [program, arguments @ ..]) => {
            ("the output of `key_command`".into(), output(program, arguments)?)
        }
        _ => return Ok(None),
    };
    parse(&source, &text).map(Some)
}

fn output(program: &str, arguments: &[String]) -> Result<String> {
    let mut command = Command::new(expand_tilde(program));
    let output = command.args(arguments).stdin(Stdio::null()).stderr(Stdio::inherit()).output();
    match output.map_err(|cause| Error::io("cannot run `key_command`", cause))? {
        output if output.status.success() => Ok(String::from_utf8_lossy(&output.stdout).into()),
        output => Err(Error::unavailable(format!(
            "`key_command` failed ({}); it must print the key",
            output.status
        ))),
    }
}

fn parse(source: &str, text: &str) -> Result<MasterKey> {
    text.parse().map_err(|error| Error::invalid(format!("{source}: {error}")))
}
