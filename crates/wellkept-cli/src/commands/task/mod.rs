mod harness;

use std::{collections::BTreeMap, path::PathBuf};

use clap::{Args, Subcommand};
use wellkept::{ItemStatus, NoteKind, Origin, Result, TaskAction, TaskReply, TaskRequest};

use crate::{
    arguments::{free_text, one_of},
    context::Context,
    view,
};

const SETTABLE: &[ItemStatus] = &[
    ItemStatus::Todo,
    ItemStatus::Doing,
    ItemStatus::Blocked,
    ItemStatus::Done,
    ItemStatus::Verified,
];

/// Keep a long piece of work in a record that another worker can resume
#[derive(Args)]
pub struct Cmd {
    #[command(subcommand)]
    action: Option<Action>,
    /// The commit to record or compare with [default: the one checked out]
    #[arg(long, global = true)]
    commit: Option<String>,
}

#[derive(Subcommand)]
enum Action {
    /// Open a task
    Start {
        /// A short name for it
        name: String,
        /// What it is meant to achieve
        #[arg(long)]
        goal: String,
        /// The command that gets a new worker ready; Wellkept never runs it
        #[arg(long, value_name = "COMMAND")]
        setup: Option<String>,
        /// An item of the plan; may be repeated
        #[arg(long = "item", value_name = "TEXT")]
        items: Vec<String>,
        /// Let only a person mark items as verified
        #[arg(long)]
        person_verifies: bool,
    },
    /// Add items to the plan
    Add {
        name: String,
        /// What is to be done; each argument is one item
        #[arg(required = true, value_name = "TEXT")]
        items: Vec<String>,
    },
    /// Change an item's status
    Set {
        name: String,
        /// The item's number
        item: usize,
        /// `done` is a claim; `verified` needs evidence
        #[arg(value_parser = one_of(SETTABLE), ignore_case = true)]
        status: ItemStatus,
        /// What shows that it is finished
        #[arg(long)]
        evidence: Option<String>,
        /// What blocks it
        #[arg(long)]
        why: Option<String>,
    },
    /// Send a finished or removed item back to todo
    Reopen(Reasoned),
    /// Take an item out of the plan, on the record
    Remove(Reasoned),
    /// Write down progress, a decision, a question or the proposed next step
    Note {
        name: String,
        #[arg(allow_hyphen_values = true, value_parser = free_text)]
        text: String,
        /// What it records
        #[arg(long, default_value_t, value_parser = one_of(NoteKind::ALL), ignore_case = true)]
        kind: NoteKind,
        /// The reason behind a decision
        #[arg(long)]
        why: Option<String>,
        /// What it rests on: a path from the top of the repository, or a URL
        #[arg(long, value_name = "URI")]
        source: Option<String>,
        /// The source's revision; a file in the repository needs none
        #[arg(long, requires = "source")]
        revision: Option<String>,
    },
    /// Answer an open question
    Answer {
        name: String,
        /// The question's number
        note: usize,
        #[arg(allow_hyphen_values = true, value_parser = free_text)]
        text: String,
    },
    /// Print what a new worker needs, in at most 1,500 tokens
    Resume {
        name: String,
        /// Later pages hold what did not fit
        #[arg(long, value_name = "N")]
        page: Option<usize>,
        /// The current revision of a source that is not a file here; may be repeated
        #[arg(long = "revision", value_name = "URI=REVISION", value_parser = crate::arguments::revision)]
        revisions: Vec<(String, String)>,
    },
    /// Print the whole record, or one item or note in full
    Show {
        name: String,
        /// An item, with its steps and every change of its status
        #[arg(long, value_name = "N")]
        item: Option<usize>,
        /// A note
        #[arg(long, value_name = "N")]
        note: Option<usize>,
    },
    /// List the open tasks
    List {
        /// List the closed ones instead
        #[arg(long)]
        closed: bool,
    },
    /// Archive a task, leaving one episode that says how it stood
    Close { name: String },
    /// Read feature_list.json and claude-progress.txt into a task, starting it if need be
    Import {
        name: String,
        /// Either file, or the folder that holds them
        #[arg(default_value = ".", value_name = "PATH")]
        paths: Vec<PathBuf>,
        /// The goal, if the task is new
        #[arg(long)]
        goal: Option<String>,
    },
    /// Bring feature_list.json and claude-progress.txt up to date
    ///
    /// Only `passes` changes in the list, and the log is only added to.
    Export {
        name: String,
        /// Either file, or a folder for both [default: print the feature list]
        #[arg(value_name = "PATH")]
        paths: Vec<PathBuf>,
    },
}

#[derive(Args)]
struct Reasoned {
    name: String,
    /// The item's number
    item: usize,
    /// The reason, which stays on the record
    #[arg(long)]
    why: String,
}

impl Cmd {
    pub fn run(self, context: &Context) -> Result<()> {
        let (mut revisions, mut targets) = (BTreeMap::new(), None);
        let (name, action) = match self.action.unwrap_or(Action::List { closed: false }) {
            Action::Start { name, goal, setup, items, person_verifies } => {
                (name, TaskAction::Start { goal, setup, items, person_verifies })
            }
            Action::Add { name, items } => (name, TaskAction::Add { items }),
            Action::Set { name, item, status, evidence, why } => {
                (name, TaskAction::Set { item, status, evidence, why })
            }
            Action::Reopen(Reasoned { name, item, why }) => {
                (name, TaskAction::Reopen { item, why })
            }
            Action::Remove(Reasoned { name, item, why }) => {
                (name, TaskAction::Remove { item, why })
            }
            Action::Note { name, text, kind, why, source, revision } => {
                let source = source.map(|uri| Origin::new(uri, revision));
                (name, TaskAction::Note { text, kind, why, source })
            }
            Action::Answer { name, note, text } => (name, TaskAction::Answer { note, text }),
            Action::Resume { name, page, revisions: given } => {
                revisions.extend(given);
                (name, TaskAction::Resume { page })
            }
            Action::Show { name, item, note } => (name, TaskAction::Show { item, note }),
            Action::List { closed } => (String::new(), TaskAction::List { closed }),
            Action::Close { name } => (name, TaskAction::Close),
            Action::Import { name, paths, goal } => {
                (name, harness::Files::at(&paths)?.import(goal)?)
            }
            Action::Export { name, paths } => {
                (name, targets.insert(harness::Files::at(&paths)?).export()?)
            }
        };
        let mut request = TaskRequest::new(name, action);
        (request.commit, request.revisions) = (self.commit, revisions);
        let reply = context.space()?.task(request)?;
        context.output.warn(&reply.warnings);
        let printed = match targets {
            Some(files) if files.is_empty() => reply.features.clone(),
            Some(files) => files.write(&reply).map(|()| None)?,
            None => None,
        };
        let terminal = context.output.is_terminal();
        context.output.show(&reply, |reply| match printed {
            Some(list) if !terminal => list,
            Some(list) => view::safe(&list),
            None => describe(reply, terminal),
        })
    }
}

/// The reply's text. A pipe may lead to a model; a person has no use for the wrapper.
fn describe(reply: &TaskReply, for_terminal: bool) -> String {
    let wrapper = wellkept::wrap([]);
    let wanted = |line: &&str| !for_terminal || !wrapper.lines().any(|ours| ours == *line);
    view::safe(&reply.text.lines().filter(wanted).collect::<Vec<_>>().join("\n"))
}
