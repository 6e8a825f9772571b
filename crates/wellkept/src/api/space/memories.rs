//! Everyday work: writing, reading and reviewing memories, files and tasks.

use super::Space;
use crate::{
    domain::{Draft, Edit, FileEntry, Id, Memory, Result},
    features::{
        briefing::{self, Briefing, BriefingRequest},
        capture::{self, CaptureRequest, Captured},
        changes::{self, ChangeFilter, Changes},
        files::{self, ToolReply},
        hook::{self, Event, Injection},
        read::{self, FieldValues, Filter, Page},
        recall::{self, Recalled},
        remember::{self, Remembered},
        renew::{self, Renewal},
        review::{self, Answers, ReviewItem},
        revise,
        task::{self, TaskReply, TaskRequest},
        team,
    },
    language::render,
    policy::path,
    search::ranking::Query,
};
use serde_json::Value;

impl Space {
    /// Puts a draft through the gate. When this returns, the write is on disk.
    ///
    /// Under a key, the value that was said last is current: one with an earlier `at` goes into history.
    /// Without one, the judge is asked afterwards whether it ends or restates a stored memory.
    ///
    /// # Errors
    ///
    /// `invalid` or `too_large` past a limit, `sensitive` for a secret, `not_found` if `replaces`
    /// names nothing, and `forbidden` for a caller who may not write. Nothing is stored then.
    pub fn remember(&self, draft: Draft) -> Result<Remembered> {
        remember::remember(&self.0, draft)
    }

    /// Keeps what a later conversation will need from this one, and puts it into use at once. Give it a
    /// whole conversation, or each exchange as it happens under one `thread`.
    ///
    /// It finds what [`Space::capture`] finds. An instruction becomes a rule only through a person's
    /// handle, which is believed about what the user typed; otherwise it is kept as a fact.
    ///
    /// # Errors
    ///
    /// `forbidden` where an agent may not write. If a language model fails, the classifier stands in.
    pub fn learn(&self, request: &CaptureRequest) -> Result<Captured> {
        capture::learn(&self.0, request)
    }

    /// Proposes the facts, preferences, decisions and instructions that the user stated.
    ///
    /// Without a language model the user's own words go to review. With one, the facts that it
    /// extracts pass the gate as `inferred`. Tool output and Wellkept's own text are never read,
    /// secrets are masked first, and capturing the same conversation again adds nothing.
    ///
    /// # Errors
    ///
    /// `forbidden` where an agent may not write, and `unavailable` if the language model fails.
    /// What was stored until then stays, and another run goes on from there.
    pub fn capture(&self, request: &CaptureRequest) -> Result<Captured> {
        capture::capture(&self.0, request)
    }

    /// Makes a new version of a memory, through the gate. If the change has to wait for a person,
    /// the memory stays as it was and the pending proposal is returned.
    ///
    /// # Errors
    ///
    /// Those of [`Space::remember`], and `conflict` if `if_version` is out of date or another
    /// memory holds the new key.
    pub fn edit(&self, id: &str, edit: Edit) -> Result<Memory> {
        revise::edit(&self.0, id, edit)
    }

    /// Archives a memory; [`Space::restore`] undoes it.
    ///
    /// An agent cannot forget a rule, a pinned memory, or what a person wrote or approved. Its
    /// request goes to review, and the memory comes back still active.
    pub fn forget(&self, id: &str, reason: Option<&str>) -> Result<Memory> {
        revise::forget(&self.0, id, reason)
    }

    /// Brings an archived memory back and restarts its idle clock; with `version`, makes that
    /// earlier version the newest. Of a memory that the judge superseded, merged or marked as outdated,
    /// it says for good that the judge was wrong.
    ///
    /// # Errors
    ///
    /// `conflict` if an active memory has taken its key or its path, or says the same. `forbidden`
    /// if an agent asks for what a person archived.
    pub fn restore(&self, id: &str, version: Option<u32>) -> Result<Memory> {
        revise::restore(&self.0, id, version)
    }

    /// Puts off the expiry of records without making a version, and returns those that it moved. One
    /// that has expired, never does, or would do so later anyway is passed over.
    pub fn renew(&self, renewal: &Renewal) -> Result<Vec<Id>> {
        renew::renew(&self.0, renewal)
    }

    /// Searches this space and the tenant's shared one, as the current project sees them.
    ///
    /// Nothing that is held is returned, nor what has ended, unless the query asks about its time.
    /// The hits count as used, unless the query is
    /// a peek; recording that never waits for a writer. A model that is missing, changed or failing
    /// is not an error: words are still matched, and the result has a warning.
    ///
    /// # Errors
    ///
    /// `invalid` for a limit of 0, and whatever keeps the store from being read.
    pub fn recall(&self, query: &Query) -> Result<Recalled> {
        recall::recall(&self.0, query)
    }

    /// The rules, the profile, what is pinned, the open tasks and an index of the rest, within a
    /// token budget. Being listed does not count as use; being given for a prompt does.
    pub fn briefing(&self, request: &BriefingRequest) -> Result<Briefing> {
        team::catch_up(&self.0);
        briefing::briefing(&self.0, request)
    }

    /// Answers a host's event: the briefing at the start, and at each prompt the few memories that
    /// clearly apply and that the conversation has not been given.
    ///
    /// Whatever the caller's role, the answer holds only what an agent may see. But only a person's
    /// handle is believed about what the user typed, since that lets a rule skip review.
    pub fn on_event(&self, event: &Event) -> Result<Injection> {
        hook::on_event(&self.0, event)
    }

    /// One memory, by its id or a unique beginning of it; here and wherever an id is taken, a
    /// file's path will do. An agent's reading counts as use.
    pub fn show(&self, id: &str) -> Result<Memory> {
        read::show(&self.0, id)
    }

    /// The memory that is in force under a key, as the current project sees it.
    pub fn show_key(&self, key: &str) -> Result<Memory> {
        read::show_key(&self.0, key)
    }

    /// Every version of a memory, the oldest first and the current one last. Each says when it was true.
    pub fn history(&self, id: &str) -> Result<Vec<Memory>> {
        self.0.read(|tx| read::history(tx, &self.0.caller, id))
    }

    /// The memories of this space that pass a filter.
    pub fn list(&self, filter: &Filter) -> Result<Page> {
        self.0.read(|tx| read::list(tx, &self.0.caller, filter))
    }

    /// The distinct values of one field in the active memories, in the order of their arrival.
    pub fn field_values(&self, request: &FieldValues) -> Result<Vec<Value>> {
        self.0.read(|tx| read::field_values(tx, &self.0.caller, request))
    }

    /// What became true, changed or ended in this space, whether a key or the judge made the change.
    pub fn changes(&self, filter: &ChangeFilter) -> Result<Changes> {
        self.0.read(|tx| changes::changes(tx, &self.0.caller, filter))
    }

    /// Everything that awaits a person, the oldest first.
    pub fn review(&self) -> Result<Vec<ReviewItem>> {
        self.0.read(|tx| review::review(tx, &self.0.caller))
    }

    /// How many items await a person. Any role may ask.
    pub fn awaiting_review(&self) -> Result<usize> {
        self.0.read(|tx| tx.count_open_flags())
    }

    /// Accepts an item, named by its id or its memory's, and returns the memory that results.
    ///
    /// # Errors
    ///
    /// `conflict` if the item's memory is no longer at `if_version`. An agent can go on editing a
    /// pending file, so pass the version that the person saw.
    pub fn approve(&self, id: &str, if_version: Option<u32>) -> Result<Memory> {
        review::approve(&self.0, id, if_version)
    }

    /// Turns an item down. A held memory is archived, and a file that was in use before goes back
    /// to that version. Anything else stays as it is, and the same pair is not queued again.
    pub fn reject(&self, id: &str) -> Result<Memory> {
        review::reject(&self.0, id)
    }

    /// Answers several items at once, and returns the memories that result. An item that an earlier
    /// answer has settled is passed over.
    ///
    /// # Errors
    ///
    /// `not_found` if one names no item. Nothing is answered then.
    pub fn answer(&self, answers: &Answers) -> Result<Vec<Memory>> {
        review::answer(&self.0, answers)
    }

    /// Runs one command of the memory tool, given as the `input` of the model's `tool_use` block.
    ///
    /// Whoever holds this handle, the command has only an agent's powers. It is atomic, and on disk
    /// when this returns. Every failure comes back as a reply for the model.
    ///
    /// ```
    /// # use wellkept::{Engine, Role, SpaceId};
    /// # let home = tempfile::tempdir()?;
    /// # let space = Engine::builder().open(&home)?.space(SpaceId::default(), Role::Agent)?;
    /// let input = r#"{"command":"create","path":"/memories/plan.md","file_text":"Ship it"}"#;
    /// let reply = space.tool(serde_json::from_str(input)?);
    /// assert_eq!(reply.content, "File created successfully at: /memories/plan.md");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn tool(&self, input: Value) -> ToolReply {
        files::tool(&self.0, input)
    }

    /// The files that the memory tool sees, or with `archived` the deleted and idle ones, by path.
    pub fn files(&self, archived: bool) -> Result<Vec<FileEntry>> {
        self.0.read(|tx| tx.files_under(path::ROOT, archived))
    }

    /// Does anything that can be done to a task. A change is atomic, and on disk when this returns.
    ///
    /// ```
    /// # use wellkept::{Engine, Role, SpaceId};
    /// use wellkept::{TaskAction, TaskRequest};
    ///
    /// # let home = tempfile::tempdir()?;
    /// # let space = Engine::builder().open(&home)?.space(SpaceId::default(), Role::Agent)?;
    /// let start = TaskAction::Start {
    ///     goal: "Move billing to the new queue".into(),
    ///     setup: None,
    ///     items: vec!["Port the consumer".into()],
    ///     person_verifies: false,
    /// };
    /// space.task(TaskRequest::new("billing", start))?;
    ///
    /// let resumed = space.task(TaskRequest::new("billing", TaskAction::Resume { page: None }))?;
    /// assert!(resumed.text.contains("[item 1 todo] Port the consumer"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `not_found` for an unknown task, item or note; `conflict` for a name in use, a closed task or
    /// a step back that needs `reopen`; `forbidden` if only a person may verify; and `invalid` or
    /// `too_large` for a text that is blank or past a limit.
    pub fn task(&self, request: TaskRequest) -> Result<TaskReply> {
        task::task(&self.0, request)
    }
}

impl Memory {
    /// The whole memory as one entry for a language model.
    pub fn to_entry(&self) -> String {
        render::entry(self)
    }

    /// As [`Self::to_entry`], with a long text cut short.
    pub fn to_brief_entry(&self) -> String {
        render::brief_entry(self)
    }
}
