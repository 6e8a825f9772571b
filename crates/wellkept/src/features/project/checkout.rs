//! Finds the git repository around a folder, and what identifies it.
//!
//! Every hook call does this, so git's files are read in this process: starting `git` would cost more than the
//! rest of the call. Only questions about history run the program.

use std::{
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use gix_config::File as Config;

/// Git sets these for its own hooks, and they would point it at another repository.
const REPOSITORY_VARIABLES: [&str; 4] =
    ["GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"];

/// A working tree of a git repository.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Checkout {
    /// The top of this working tree.
    pub(crate) root: PathBuf,
    /// The canonical path of the main checkout, which is the same from every worktree. Where git does
    /// not record one, as in a bare repository, it is the git folder.
    pub(crate) main: PathBuf,
    /// The address of `origin`, or else of the first remote, as `host/owner/name`. A path has none.
    pub(crate) remote: Option<String>,
    /// An identity of the git folder that survives a move, but not making a new one in its place.
    pub(crate) folder: Option<String>,
}

impl Checkout {
    /// The innermost working tree that holds `start`, which need not exist.
    pub(crate) fn discover(start: &Path) -> Option<Self> {
        let start = std::path::absolute(start).ok()?;
        let existing = start.ancestors().find_map(|folder| folder.canonicalize().ok())?;
        let (root, own) = existing.ancestors().find_map(|root| Some((root, git_folder(root)?)))?;
        let named = gix_discover::path::from_plain_file(&own.join("commondir"));
        let common = named.and_then(|path| resolve(&own, path.ok()?)).unwrap_or(own);
        let config =
            Config::from_path_no_includes(common.join("config"), gix_config::Source::Local);
        let config = config.unwrap_or_default();
        Some(Self {
            root: root.to_owned(),
            main: main_checkout(&common, &config),
            remote: remote_address(&config).as_deref().and_then(normalise_remote),
            folder: folder_identity(&common),
        })
    }

    /// The commit with which the history begins, unless a shallow clone has cut it off.
    ///
    /// Only first parents are followed, so merging in an unrelated history does not change the answer.
    pub(crate) fn first_commit(&self) -> Option<String> {
        if self.git(&["rev-parse", "--is-shallow-repository"])? != "false" {
            return None;
        }
        self.git(&["rev-list", "--first-parent", "--max-parents=0", "HEAD", "--"])
    }

    /// The working tree that this one is a submodule of. That keeps its submodules' git folders in its own.
    pub(crate) fn parent(&self) -> Option<Self> {
        let outer =
            Self::discover(self.root.parent().filter(|_| self.root.join(".git").is_file())?)?;
        git_folder(&self.root)?
            .starts_with(git_folder(&outer.root)?.join("modules"))
            .then_some(outer)
    }

    /// [`Self::remote`] as git and SSH would reach it: after `insteadOf`, and without a host's alias.
    pub(crate) fn canonical_remote(&self) -> Option<String> {
        self.remote.as_ref()?;
        let names = [&["ls-remote", "--get-url", "origin"][..], &["ls-remote", "--get-url"]];
        let (address, remote) = names.into_iter().find_map(|arguments| {
            let address = self.git(arguments)?;
            normalise_remote(&address).map(|remote| (address, remote))
        })?;
        let (host, path) = remote.split_once('/')?;
        let is_ssh = address.starts_with("ssh") || !address.contains("://");
        let host = is_ssh.then(|| ssh_host_name(host)).flatten().unwrap_or_else(|| host.to_owned());
        // Azure DevOps spells one repository in three ways, and GitHub has a second name for SSH.
        Some(match (host.as_str(), host.strip_suffix(".visualstudio.com")) {
            ("ssh.dev.azure.com" | "vs-ssh.visualstudio.com", _) => {
                format!("dev.azure.com/{}", path.trim_start_matches("v3/"))
            }
            ("dev.azure.com", _) => format!("{host}/{}", path.replace("/_git/", "/")),
            (_, Some(owner)) => format!(
                "dev.azure.com/{owner}/{}",
                path.trim_start_matches("defaultcollection/").replace("/_git/", "/")
            ),
            _ => format!("{}/{path}", host.trim_start_matches("ssh.")),
        })
    }

    /// The commit that is checked out.
    pub(crate) fn head(&self) -> Option<String> {
        self.git(&["rev-parse", "--verify", "HEAD"])
    }

    fn git(&self, arguments: &[&str]) -> Option<String> {
        let output = git_command(&self.root).args(arguments).output().ok()?;
        let answer = String::from_utf8(output.stdout).ok()?;
        answer.lines().next().filter(|_| output.status.success()).map(str::to_owned)
    }
}

pub(crate) fn git_command(folder: &Path) -> Command {
    let mut command = Command::new("git");
    command.arg("--no-replace-objects").current_dir(folder).stdin(Stdio::null());
    for variable in REPOSITORY_VARIABLES {
        command.env_remove(variable);
    }
    command
}

/// The host that the user's SSH settings give for `alias`. Nothing is connected to.
fn ssh_host_name(alias: &str) -> Option<String> {
    let settings = std::env::home_dir()?.join(".ssh/config");
    let mut ssh = Command::new("ssh");
    ssh.args(["-G", "-F"]).arg(settings.is_file().then_some(&settings)?).args(["--", alias]);
    let answer = String::from_utf8(ssh.stdin(Stdio::null()).output().ok()?.stdout).ok()?;
    answer.lines().find_map(|line| line.strip_prefix("hostname ")).map(str::to_lowercase)
}

/// The git folder of the working tree at `root`. In a worktree or a submodule, `.git` is a file that
/// names it.
fn git_folder(root: &Path) -> Option<PathBuf> {
    let entry = root.join(".git");
    gix_discover::is_git(&entry).ok()?;
    gix_discover::path::from_gitdir_file(&entry).unwrap_or(entry).canonicalize().ok()
}

fn main_checkout(common: &Path, config: &Config) -> PathBuf {
    // A submodule's git folder lies inside its parent's, and records where its working tree is.
    let recorded =
        config.string("core.worktree").and_then(|path| resolve(common, path.to_string()));
    recorded.unwrap_or_else(|| gix_discover::path::without_dot_git_dir(common.to_owned()))
}

fn resolve(base: &Path, path: impl AsRef<Path>) -> Option<PathBuf> {
    base.join(path).canonicalize().ok()
}

/// Of several addresses for one remote, git fetches from the first.
fn remote_address(config: &Config) -> Option<String> {
    let of_origin = config.strings("remote.origin.url").into_iter().flatten();
    let remotes = config.sections_by_name("remote").into_iter().flatten();
    let mut addresses = of_origin.chain(remotes.flat_map(|remote| remote.values("url")));
    addresses.next().map(|address| address.to_string())
}

/// The part of an address that is the same whichever way the repository is reached. Projects are
/// stored under it, so it must never change.
pub(crate) fn normalise_remote(address: &str) -> Option<String> {
    let address = address.to_lowercase();
    let (host, path) = match address.split_once("://") {
        Some(("file", _)) => return None,
        Some((_, rest)) => {
            // A password may hold a slash, so the credentials go before the path is looked for.
            let (authority, path) = without_credentials(rest).split_once('/')?;
            let port = authority.rsplit_once(':').filter(|(_, port)| !port.ends_with(']'));
            (port.map_or(authority, |(host, _)| host), path)
        }
        None => {
            // To git, a slash before the colon makes a path; one letter before it is a Windows drive.
            let is_host = |host: &str| host.len() > 1 && !host.contains(['/', '\\']);
            address.split_once(':').filter(|(host, _)| is_host(host))?;
            without_credentials(&address).split_once(':')?
        }
    };
    let path = path.split(['?', '#']).next()?.trim_matches('/');
    let path = path.strip_suffix(".git").unwrap_or(path).trim_end_matches('/');
    (!host.is_empty() && !path.is_empty()).then(|| format!("{host}/{path}"))
}

fn without_credentials(address: &str) -> &str {
    address.rsplit_once('@').map_or(address, |(_, rest)| rest)
}

/// File systems reuse the inode of a deleted folder at once, so it needs the time of birth beside it.
#[cfg(unix)]
pub(super) fn folder_identity(folder: &Path) -> Option<String> {
    use std::os::unix::fs::MetadataExt;

    let metadata = folder.metadata().ok()?;
    let birth = metadata.created().ok()?.duration_since(std::time::UNIX_EPOCH).ok()?;
    (!birth.is_zero()).then(|| format!("{}-{}", metadata.ino(), birth.as_nanos()))
}

#[cfg(not(unix))]
pub(super) fn folder_identity(_folder: &Path) -> Option<String> {
    None
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    /// A scratch folder in which git runs without the developer's own settings.
    struct Scratch(tempfile::TempDir);

    impl Scratch {
        fn new() -> Self {
            Self(tempfile::tempdir().unwrap())
        }

        fn path(&self, name: &str) -> PathBuf {
            self.0.path().canonicalize().unwrap().join(name)
        }

        fn git(&self, folder: &str, arguments: &str) {
            let output = git_command(&self.path(folder))
                .env("GIT_CONFIG_GLOBAL", self.path("no-config"))
                .env("GIT_CONFIG_NOSYSTEM", "1")
                .args("-c user.name=Test -c user.email=test@example.com -c protocol.file.allow=always".split(' '))
                .args(arguments.split(' '))
                .output()
                .unwrap();
            assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        }

        fn repository(&self, name: &str) -> Checkout {
            self.git("", &format!("init -b main {name}"));
            self.git(name, &format!("commit --allow-empty -m {name}"));
            self.discover(name)
        }

        fn discover(&self, name: &str) -> Checkout {
            Checkout::discover(&self.path(name)).unwrap()
        }
    }

    #[test]
    fn every_form_of_an_address_gives_one_name() {
        for address in [
            "git@Forge.example:Team/App.git",
            "forge.example:/team/app",
            "ssh://git@forge.example:2222/team/app.git/",
            "https://ana:a/b@c@forge.example/team/app.git?ref=main",
            "git://forge.example/team/app",
            "gcrypt::https://forge.example/team/app",
        ] {
            assert_eq!(
                normalise_remote(address).as_deref(),
                Some("forge.example/team/app"),
                "{address}"
            );
        }
        for path in [
            "/srv/app.git",
            "../app",
            "./a:b",
            "C:\\code\\app",
            "file:///srv/app",
            "https://host/",
            "",
        ] {
            assert_eq!(normalise_remote(path), None, "{path}");
        }
    }

    #[test]
    fn origin_is_preferred_to_the_first_remote() {
        let scratch = Scratch::new();
        assert_eq!(scratch.repository("app").remote, None);
        for name in ["upstream", "origin"] {
            scratch.git("app", &format!("remote add {name} git@forge.example:{name}/app.git"));
            scratch.git("app", &format!("remote add after-{name} git@forge.example:fork/app.git"));
            assert_eq!(scratch.discover("app").remote, Some(format!("forge.example/{name}/app")));
        }
    }

    #[test]
    fn a_shorthand_and_azures_spellings_give_one_remote() {
        let scratch = Scratch::new();
        scratch.repository("app");
        scratch.git("app", "config url.https://dev.azure.com/acme/.insteadOf work:");
        for address in [
            "work:shop/_git/app",
            "git@ssh.dev.azure.com:v3/acme/shop/app",
            "https://acme.visualstudio.com/DefaultCollection/shop/_git/app",
        ] {
            scratch.git("app", &format!("config remote.origin.url {address}"));
            assert_eq!(
                scratch.discover("app").canonical_remote().unwrap(),
                "dev.azure.com/acme/shop/app"
            );
        }
    }

    #[test]
    fn a_worktree_belongs_to_its_main_checkout() {
        let scratch = Scratch::new();
        let main = scratch.repository("app");
        assert_eq!(main.main, scratch.path("app"));
        scratch.git("app", "worktree add ../linked");
        assert_eq!(
            scratch.discover("linked/not/there"),
            Checkout { root: scratch.path("linked"), ..main }
        );
    }

    #[test]
    fn a_submodule_is_a_repository_of_its_own() {
        let scratch = Scratch::new();
        let (app, library) = (scratch.repository("app"), scratch.repository("library"));
        scratch.git("app", "submodule add ../library vendor");
        let submodule = scratch.discover("app/vendor");
        assert_eq!(submodule.main, scratch.path("app/vendor"));
        assert_eq!((submodule.parent(), app.parent()), (Some(app.clone()), None));
        assert_eq!(submodule.first_commit(), library.head());
        assert_ne!(submodule.first_commit(), app.first_commit());
    }

    #[test]
    fn a_moved_repository_is_told_from_a_new_one_in_its_place() {
        let scratch = Scratch::new();
        let before = scratch.repository("orchard").folder;
        let knows_birth = scratch.path("orchard").metadata().unwrap().created().is_ok();
        assert_eq!(before.is_some(), cfg!(unix) && knows_birth);
        fs::rename(scratch.path("orchard"), scratch.path("grove")).unwrap();
        assert_eq!(scratch.discover("grove").folder, before);
        assert!(scratch.repository("orchard").folder.is_none_or(|after| Some(after) != before));
    }

    #[test]
    fn the_first_commit_survives_a_merge_and_is_unknown_in_a_shallow_clone() {
        let scratch = Scratch::new();
        let app = scratch.repository("app");
        let first = app.head().unwrap();
        scratch.repository("other");
        scratch.git("app", "pull --no-rebase --no-edit --allow-unrelated-histories ../other main");
        assert_ne!(app.head().unwrap(), first);
        assert_eq!(app.first_commit(), Some(first));

        scratch.git("", "clone --no-local --depth 1 app shallow");
        assert_eq!(scratch.discover("shallow").head(), app.head());
        assert_eq!(scratch.discover("shallow").first_commit(), None);
    }

    #[test]
    fn a_stray_git_folder_is_passed_over_and_a_new_repository_has_no_commits() {
        let scratch = Scratch::new();
        scratch.git("", "init app");
        fs::create_dir_all(scratch.path("app/stray/.git")).unwrap();
        let app = scratch.discover("app/stray");
        assert_eq!((app.head(), app.first_commit(), app.root), (None, None, scratch.path("app")));
    }
}
