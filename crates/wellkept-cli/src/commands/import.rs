use std::{collections::BTreeMap, path::PathBuf, process::ExitCode};

use clap::Args;
use console::style;
use wellkept::{
    Error, ImportReport, Result,
    formats::{DateOrder, Format, Item, Reader},
};
use wellkept_server::{Handle, Importing};

use crate::{arguments::one_of, background, context::Context, inputs::Inputs, progress, view};

/// How many of an input's users an error names.
const USERS_NAMED: usize = 10;

/// Bring memories in from files and folders
///
/// Reads Wellkept's own exports, Claude Code's memory, mem0, the MCP memory server, basic-memory,
/// Letta, Hermes, OpenClaw, Cursor's rules, Markdown, CSV and pasted lines. A bad entry is reported and
/// the rest is kept. Importing the same again adds nothing, and an edited note updates its memories.
#[derive(Args, Default)]
pub struct Cmd {
    /// The files and folders; `-` reads standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The format [default: told from each file]
    #[arg(long, value_parser = one_of(Format::ALL), ignore_case = true)]
    format: Option<Format>,
    /// The column or key that holds the text [default: text, memory, content and the like]
    #[arg(long, value_name = "NAME")]
    text_field: Option<String>,
    /// How to read a date such as 03/04/2026
    #[arg(long, value_parser = one_of(DateOrder::ALL), value_name = "ORDER")]
    date_order: Option<DateOrder>,
    /// Of several users' memories, take only this one's
    #[arg(long, group = "users", value_name = "NAME")]
    only_user: Option<String>,
    /// Put several users' memories into this one space, each under its user's name
    #[arg(long, group = "users")]
    merge_users: bool,
    /// Put each user's memories into that user's own space
    #[arg(long, group = "users")]
    split_users: bool,
    /// Report what would happen, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Return as soon as words find the memories, and go on encoding them in the background
    #[arg(long)]
    background: bool,
}

impl Cmd {
    pub fn run(self, context: &Context) -> Result<ExitCode> {
        let report = self.import_into(&context.space()?, context)?;
        context.output.warn(&report.warnings);
        context.output.show(&report, |report| describe(report, self.dry_run))?;
        if report.unencoded > 0 && context.url().is_none() {
            context.output.hint("`wellkept reindex --missing` shows how the encoding goes.");
        }
        if report.unjudged > 0 && report.added + report.updated > 0 {
            background::fetch_judge(context);
            context.output.hint("`wellkept upkeep` finds out which of these replace one another.");
        }
        Ok(if report.failed.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }

    /// The command as it is with no other flag.
    pub fn of(path: PathBuf, dry_run: bool) -> Self {
        Self { paths: vec![path], dry_run, ..Self::default() }
    }

    pub fn import_into(&self, space: &Handle, context: &Context) -> Result<ImportReport> {
        let mut reader = Reader::default();
        reader.format = self.format;
        reader.text_field.clone_from(&self.text_field);
        reader.date_order = self.date_order;
        reader.text_bytes = context.config()?.settings.limits.text_bytes;
        let mut inputs = Inputs::open(reader, &self.paths)?;

        // A first reading finds whose memories these are, before any is written.
        let (mut total, mut users) = (0, BTreeMap::<String, usize>::new());
        inputs.read(&mut |item| {
            total += 1;
            if let Some(user) = item.user {
                *users.entry(user).or_default() += 1;
            }
            Ok(())
        })?;
        self.check_users(&users)?;

        let own_spaces = users.keys().filter(|_| self.split_users);
        let own_spaces = own_spaces.map(|user| Ok((user, context.for_user(user).space()?)));
        let own_spaces: Vec<_> = own_spaces.collect::<Result<_>>()?;
        let imports =
            own_spaces.iter().map(|(user, space)| Ok((*user, space.import(self.dry_run)?)));
        let mut imports: BTreeMap<_, _> = imports.collect::<Result<_>>()?;
        let mut import = space.import(self.dry_run)?;
        let (mut done, bar) = (0, progress::counter("Importing"));
        inputs.read(&mut |mut item| {
            done += 1;
            bar(done, total);
            if self.merge_users && users.len() > 1 {
                item.attribute();
            }
            match item.user.as_ref().and_then(|user| imports.get_mut(user)) {
                Some(own) => own.take(item),
                None if self.is_anothers(&item) => Ok(()),
                None => import.take(item),
            }
        })?;
        drop(bar);

        let mut report = self.finish(import, context)?;
        for (user, import) in imports {
            report.absorb(self.finish(import, &context.for_user(user))?);
        }
        if let Some(wanted) = &self.only_user {
            users.remove(wanted);
            let others = format!("passed over the memories of {}", list(&users));
            report.warnings.extend((!users.is_empty()).then_some(others));
        }
        Ok(report)
    }

    fn finish(&self, import: Importing<'_>, context: &Context) -> Result<ImportReport> {
        if !self.background {
            return import.finish(&progress::counter("Encoding"));
        }
        let report = import.finish_unencoded()?;
        if report.unencoded > 0 {
            background::encode_afterwards(context);
        }
        Ok(report)
    }

    fn check_users(&self, users: &BTreeMap<String, usize>) -> Result<()> {
        match &self.only_user {
            Some(wanted) if !users.contains_key(wanted) => Err(Error::invalid(format!(
                "nothing was imported: there are no memories of `{wanted}`; the input names {}",
                if users.is_empty() { "no user".to_owned() } else { list(users) }
            ))),
            None if users.len() > 1 && !self.merge_users && !self.split_users => {
                Err(Error::invalid(format!(
                    "nothing was imported: these are the memories of several users, {}; take one \
                     with --only-user NAME, give each a space with --split-users, or put them all \
                     here with --merge-users",
                    list(users)
                )))
            }
            _ => Ok(()),
        }
    }

    fn is_anothers(&self, item: &Item) -> bool {
        self.only_user.is_some() && item.user.is_some() && item.user != self.only_user
    }
}

/// Users, each with the number of their entries.
fn list(users: &BTreeMap<String, usize>) -> String {
    let named = users.iter().take(USERS_NAMED).map(|(user, count)| format!("{user} ({count})"));
    let more = users.len().checked_sub(USERS_NAMED).filter(|more| *more > 0);
    named.chain(more.map(|more| format!("and {more} more"))).collect::<Vec<_>>().join(", ")
}

pub fn describe(report: &ImportReport, dry_run: bool) -> String {
    let mut lines: Vec<_> = (report.failed.iter())
        .map(|failure| {
            format!("{}: {}", style(view::safe(&failure.at)).red(), view::safe(&failure.message))
        })
        .collect();
    let counts = [
        (report.updated, "updated"),
        (report.removed, "archived as no longer in their notes"),
        (report.unchanged, "unchanged"),
        (report.kept, "kept as the user said"),
        (report.held, "held for review"),
        (report.masked, "with a secret masked"),
        (report.failed.len() + report.more_failed, "failed"),
    ];
    let mut summary = format!("{}{} added", if dry_run { "dry run: " } else { "" }, report.added);
    summary.extend(view::tally(&counts).iter().map(|count| format!(", {count}")));
    if report.unencoded > 0 {
        summary +=
            &format!("; {} to encode", view::counted(report.unencoded, "passage", "passages"));
    }
    lines.push(summary);
    lines.join("\n")
}
