//! The fixed vocabularies that describe a memory.

use super::named_enum;

named_enum! {
    /// What a memory holds, which decides how it reaches the agent and how it ages.
    #[derive(Default)]
    pub enum Kind {
        /// A stable fact about the user. Always briefed in full; has no project.
        Profile = "profile",
        /// A standing instruction. Always briefed in full, once a person approves it.
        Rule = "rule",
        /// A preference, decision or convention. Briefed by title.
        #[default]
        Fact = "fact",
        /// How to do something. Briefed by title.
        Procedure = "procedure",
        /// Something that happened: a log entry or a chat turn. Found by search only.
        Episode = "episode",
        /// Older episodes, condensed. Found by search only.
        Summary = "summary",
        /// A file of Anthropic's memory tool. Found by search, a passage at a time.
        File = "file",
        /// A program's own data, kept exactly as it was given. Found by key, filter or search; never
        /// judged, merged or archived for lack of use.
        Record = "record",
    }
}

impl Kind {
    /// Whether this kind states what is true, so that two of them can repeat or contradict each other.
    pub(crate) fn is_claim(self) -> bool {
        matches!(self, Self::Profile | Self::Rule | Self::Fact | Self::Procedure)
    }
}

named_enum! {
    /// Where the writer says that the knowledge came from, the most trusted first.
    pub enum Source {
        /// The user said it.
        User = "user",
        /// A tool reported it.
        Tool = "tool",
        /// An agent concluded it.
        Inferred = "inferred",
        /// A web page, mail or other untrusted content.
        External = "external",
    }
}

named_enum! {
    /// Who made a write. The surface decides this, never the caller's arguments.
    pub enum Writer {
        /// A human, or an application that speaks for one.
        Person = "person",
        /// A language model.
        Agent = "agent",
    }
}

named_enum! {
    /// Whether a memory is in use.
    pub enum Status {
        /// Recalled and briefed.
        Active = "active",
        /// Awaits a person; no agent sees it.
        Pending = "pending",
        /// Forgotten, but restorable.
        Archived = "archived",
    }
}

named_enum! {
    /// What made a memory worth saving.
    pub enum Trigger {
        /// The user asked for it to be remembered.
        Told = "told",
        /// The user corrected the agent.
        Corrected = "corrected",
        /// The user confirmed an approach.
        Confirmed = "confirmed",
    }
}

named_enum! {
    /// Why a memory needs a person's approval before any agent sees it.
    pub enum Hold {
        /// It came from untrusted content.
        External = "external",
        /// Its text tries to steer an agent.
        Steering = "steering",
        /// An agent wrote a rule.
        Rule = "rule",
        /// An agent pinned it.
        Pin = "pin",
        /// It disagrees with what the user said or a person approved.
        Dispute = "dispute",
        /// The settings or the writer ask for a person's review.
        Policy = "policy",
    }
}

named_enum! {
    /// Why a memory should be read with care.
    pub enum WarningCode {
        /// Something that it names has changed or gone.
        Stale = "stale",
        /// Something that it names has left its file, and there was no time to look everywhere.
        Unverified = "unverified",
        /// An agent has proposed another value, which awaits review.
        Disputed = "disputed",
        /// A newer or more trusted memory repeats or contradicts it.
        Outdated = "outdated",
        /// It came from untrusted content, or tries to steer an agent.
        Untrusted = "untrusted",
    }
}

named_enum! {
    /// What became of a write.
    pub enum Outcome {
        /// It is a new memory.
        Added = "added",
        /// It replaced an older value, which is now in history only.
        Updated = "updated",
        /// It was already known.
        Unchanged = "unchanged",
        /// The stored value stays. Either the write disagrees with what the user said and goes to
        /// review, or it was said earlier and goes into history.
        Kept = "kept",
        /// It waits for a person's approval; no agent sees it until then.
        Held = "held",
    }
}

named_enum! {
    /// Why an item awaits a person.
    pub enum Reason {
        /// The gate held the memory. Approving puts it into use.
        Held = "held",
        /// A tool or an agent disagrees with what the user said. Approving takes the new value.
        Disagreement = "disagreement",
        /// An agent wants to change what a person wrote or approved. Approving takes the new value.
        Disputed = "disputed",
        /// An agent wants to forget what a person wrote or approved. Approving archives it.
        Forget = "forget",
        /// Two memories seem to say the same. Approving archives the other one. Only an earlier
        /// release asks this.
        Duplicate = "duplicate",
        /// Two memories seem to disagree. Approving archives the other one. Only an earlier release
        /// asks this.
        Contradiction = "contradiction",
        /// Something that it names has changed or gone. Approving archives it, or takes the new path
        /// of a renamed file; rejecting says that it still holds.
        Stale = "stale",
        /// It was changed in two stores. Approving takes the value that lost, which is in history or
        /// in the archive until then.
        Conflict = "conflict",
        /// An agent proposes to share it with the team. Approving writes its file in the repository.
        Share = "share",
    }
}

impl Reason {
    /// Whether the item's memory is pending.
    pub(crate) fn is_hold(self) -> bool {
        matches!(self, Self::Held | Self::Disagreement | Self::Disputed)
    }
}
